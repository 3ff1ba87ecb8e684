package io.github.coreml4j.runtime;

import static io.github.coreml4j.testing.Fixtures.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.testing.Fixtures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Work on other threads than its own worker: a caller's that joins, and workers' that assist. */
@Timeout(120)
class LentThreadsTest {
  private static final List<Integer> ROWS = IntStream.range(0, 1000).boxed().toList();

  private final Lifetime lifetime = new Lifetime("closed", () -> {});
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final AtomicInteger computed = new AtomicInteger();
  private Scheduler scheduler = scheduler(1, ModelOptions.builder());

  private static Scheduler scheduler(int concurrency, ModelOptions.Builder options) {
    return new Scheduler("Test", concurrency, options.build());
  }

  @AfterEach
  void stop() {
    released.complete(true);
    scheduler.shutdown();
  }

  private <T> CompletableFuture<T> submit(Call<T> call) {
    return scheduler.submit(new Work<>(call, lifetime, null), 0, value -> value);
  }

  /** A worker may get there first, so this takes many tries. */
  private Stream<Thread> computers(UnaryOperator<CompletableFuture<Thread>> beforeJoining) {
    return Stream.generate(() -> beforeJoining.apply(submit(Thread::currentThread)).join());
  }

  @Test
  void aThreadThatJoinsDoesTheWorkItself() {
    assertThat(computers(future -> future).limit(100_000).anyMatch(Thread.currentThread()::equals))
        .isTrue();
  }

  @Test
  void aThreadThatMustBeFreeOnTimeLeavesTheWorkToAWorker() {
    assertThat(computers(future -> future.orTimeout(1, TimeUnit.MINUTES)).limit(200))
        .doesNotContain(Thread.currentThread());

    scheduler.shutdown();
    scheduler = scheduler(1, ModelOptions.builder().timeout(Fixtures.PATIENCE));
    assertThat(computers(future -> future).limit(200)).doesNotContain(Thread.currentThread());
  }

  @Test
  void joiningOvertakesNoEarlierCall() {
    for (int round = 0; round < 200; round++) {
      AtomicInteger turns = new AtomicInteger();
      CompletableFuture<Integer> earlier = submit(turns::incrementAndGet);

      assertThat(submit(turns::incrementAndGet).join()).isEqualTo(2);
      assertThat(await(earlier)).isEqualTo(1);
    }
  }

  @Test
  void aQuickCallQueuesWhenTheEngineStaysTaken() {
    assertThat(submit(() -> await(released))).isNotDone();
    CompletableFuture<Boolean> quick =
        submit(
            new Call<>() {
              @Override
              public Boolean run() {
                return released.isDone();
              }

              @Override
              public boolean isQuick() {
                return true;
              }
            });
    released.complete(true);

    assertThat(await(quick)).isTrue();
  }

  /** Starts a batch that echoes its rows, and returns once both threads are inside a slice. */
  private CompletableFuture<List<Integer>> heldBatch() {
    scheduler.shutdown();
    scheduler = scheduler(2, ModelOptions.builder());
    AtomicInteger entered = new AtomicInteger();
    CompletableFuture<Boolean> both = new CompletableFuture<>();
    Function<List<Integer>, Call<List<Integer>>> prepare =
        rows ->
            Abort.call(abort -> {
              if (entered.incrementAndGet() == 2) {
                both.complete(true);
              }
              await(released);
              abort.check();
              computed.incrementAndGet();
              return rows;
            });
    CompletableFuture<List<Integer>> batch = submit(new SharedBatch<>(ROWS, prepare, 2, scheduler));
    await(both);
    return batch;
  }

  @Test
  void aBatchTakesEveryFreeTurnAndKeepsItsOrder() {
    CompletableFuture<List<Integer>> batch = heldBatch();
    assertThat(scheduler.metrics(0).running()).isEqualTo(2);
    released.complete(true);

    assertThat(await(batch)).isEqualTo(ROWS);
    assertThat(scheduler.metrics(0).succeeded()).isEqualTo(1);
  }

  @Test
  void cancellingABatchStopsItsSlices() {
    heldBatch().cancel(false);
    released.complete(true);
    Fixtures.collectUntil(() -> scheduler.metrics(0).running() == 0);

    assertThat(computed).hasValue(0);
  }

  @Test
  void anAssistantGivesItsTurnToACallThatWaits() {
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    scheduler.assist(
        () -> computed.get() < 2,
        () -> {
          begun.complete(true);
          await(released);
          computed.incrementAndGet();
        });
    await(begun);
    CompletableFuture<Integer> later = submit(computed::get);
    released.complete(true);

    assertThat(await(later)).isEqualTo(1);
  }
}
