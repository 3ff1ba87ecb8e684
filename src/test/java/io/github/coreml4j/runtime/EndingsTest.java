package io.github.coreml4j.runtime;

import static io.github.coreml4j.testing.Fixtures.await;
import static io.github.coreml4j.testing.Fixtures.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.ModelOverloadedException;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.threads.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that end at the worst moment, or find no thread. Each test forces one interleaving. */
@Timeout(120)
class EndingsTest {
  private final AtomicInteger threadsLeft = new AtomicInteger(Integer.MAX_VALUE);
  private final Scheduler scheduler =
      new Scheduler("Test", 2, ModelOptions.defaults(), this::newThread);
  private final AtomicBoolean stateLost = new AtomicBoolean();
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();

  private Thread newThread(Runnable task) {
    if (threadsLeft.getAndDecrement() <= 0) {
      throw new OutOfMemoryError("unable to create native thread");
    }
    return Threads.daemon("test", task);
  }

  @AfterEach
  void stop() {
    released.complete(true);
    scheduler.shutdown();
  }

  private Work<Boolean> held(Lifetime lifetime) {
    Call<Boolean> call = () -> begun.complete(true) && await(released);
    return new Work<>(call, lifetime, null, () -> stateLost.set(true));
  }

  private void closeAndRelease(Lifetime lifetime) {
    await(begun);
    lifetime.close();
    released.complete(true);
  }

  /** A closed lifetime is freed after the turn has ended and before the future completes. */
  @ParameterizedTest
  @ValueSource(strings = {"cancel", "complete", "completeExceptionally"})
  void aCallWhoseTurnHasEndedCanNoLongerBeGivenUp(String way) {
    CompletableFuture<CompletableFuture<Boolean>> call = new CompletableFuture<>();
    CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
    Lifetime lifetime = new Lifetime("closed", () -> givenUp.complete(end(call.join(), way)));
    call.complete(scheduler.submit(held(lifetime), 0, value -> value));

    closeAndRelease(lifetime);

    assertThat(await(givenUp)).isFalse();
    assertThat(await(call.join())).isTrue();
    assertThat(stateLost).isFalse();
  }

  private static boolean end(CompletableFuture<Boolean> future, String way) {
    return switch (way) {
      case "cancel" -> future.cancel(false);
      case "complete" -> future.complete(false);
      default -> future.completeExceptionally(new TimeoutException());
    };
  }

  @Test
  void aTypedCallWhosePredictionHasEndedCanNoLongerBeGivenUp() {
    CompletableFuture<Integer> prediction = new CompletableFuture<>();
    CompletableFuture<Integer> typed = MappedFuture.of(prediction, value -> value + 1);
    // The stage that was added last runs first.
    CompletableFuture<Boolean> givenUp = prediction.thenApply(value -> typed.cancel(false));

    prediction.complete(1);

    assertThat(await(givenUp)).isFalse();
    assertThat(await(typed)).isEqualTo(2);
  }

  @Test
  void aCallGivenUpAtTheLastMomentLosesItsStateBeforeItsTurnEnds() {
    CompletableFuture<CompletableFuture<Boolean>> call = new CompletableFuture<>();
    CompletableFuture<Boolean> lostByThen = new CompletableFuture<>();
    Lifetime lifetime = new Lifetime("closed", () -> lostByThen.complete(stateLost.get()));
    call.complete(scheduler.submit(held(lifetime), 0, value -> call.join().cancel(false)));

    closeAndRelease(lifetime);

    assertThat(await(lostByThen)).isTrue();
  }

  @Test
  void withoutAThreadCallsAreRefusedAndLaterOnesRun() {
    AtomicBoolean freed = new AtomicBoolean();
    Lifetime lifetime = new Lifetime("closed", () -> freed.set(true));
    Work<Boolean> work = new Work<>(() -> true, lifetime, new Strand());
    threadsLeft.set(0);

    assertThat(failure(scheduler.submit(work, 0, value -> value)))
        .isInstanceOf(ModelOverloadedException.class)
        .hasMessageContaining("would not start a thread");
    threadsLeft.set(1);
    CompletableFuture<Boolean> later = scheduler.submit(work, 0, value -> value);
    assertThat(await(later)).isTrue();
    lifetime.close();

    assertThat(freed).isTrue();
    assertThat(scheduler.metrics(0).queuedBytes()).isZero();
  }

  @Test
  void withoutAThreadABatchDoesAllItsSlicesItself() {
    List<Integer> rows = IntStream.range(0, 1000).boxed().toList();
    Function<List<Integer>, Call<List<Integer>>> echo = slice -> () -> slice;
    Work<List<Integer>> work =
        new Work<>(new SharedBatch<>(rows, echo, 2, scheduler), new Lifetime("", () -> {}), null);
    threadsLeft.set(1);

    CompletableFuture<List<Integer>> batch = scheduler.submit(work, 0, value -> value);

    assertThat(await(batch)).isEqualTo(rows);
  }

  @Test
  void aVirtualThreadThatWaitsLeavesItsCarrierToOthers() {
    List<String> oneCarrier =
        List.of("-Djdk.virtualThreadScheduler.parallelism=1", "-XX:TieredStopAtLevel=1");
    assertThat(Finished.outputOf(Finished.java(oneCarrier, Waiters.class)))
        .contains("all were freed");
  }

  /** Each call spins, as native code would, until another virtual thread has had a turn. */
  static final class Waiters {
    public static void main(String[] none) {
      ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor();
      Scheduler scheduler = new Scheduler("Test", 1, ModelOptions.defaults());
      Call<Boolean> call =
          () -> {
            Future<?> other = virtual.submit(() -> {});
            while (!other.isDone()) {
              Thread.onSpinWait();
            }
            return true;
          };
      Work<Boolean> work = new Work<>(call, new Lifetime("closed", () -> {}), null);
      for (int i = 0; i < 200; i++) {
        await(CompletableFuture.supplyAsync(() -> scheduler.run(work), virtual));
        await(
            CompletableFuture.supplyAsync(() -> scheduler.submit(work, 0, v -> v).join(), virtual));
      }
      System.out.println("all were freed");
    }
  }
}
