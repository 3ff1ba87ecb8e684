package io.github.coreml4j.stress;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.testing.Fixtures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Starts the parties to a race together, each a random moment late. */
final class Track implements AutoCloseable {
  private static final int MAX_DELAY_BITS = 18;

  private final ExecutorService threads;
  private final Random random = new Random(1);
  private final Queue<Pending<?>> entered = new ConcurrentLinkedQueue<>();
  private final Set<Thread> racing = ConcurrentHashMap.newKeySet();
  private long answered;
  private long givenUp;

  Track(boolean virtual) {
    // A party that hangs must not keep the JVM from ending with the failure.
    threads =
        virtual
            ? Executors.newVirtualThreadPerTaskExecutor()
            : Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
  }

  /** Runs a race's rounds, and prints how their calls ended. */
  void repeat(String race, int rounds, IntConsumer round) {
    answered = 0;
    givenUp = 0;
    IntStream.range(0, rounds).forEach(round);
    System.out.printf("%s: %s rounds, %s answered, %s given up%n", race, rounds, answered, givenUp);
  }

  /** Has the round wait for a call, and check it. */
  <T> Pending<T> enter(Pending<T> call) {
    entered.add(call);
    return call;
  }

  /** Cancels about half of the round's calls so far. */
  void cancelSome() {
    for (Pending<?> call : entered) {
      dawdle();
      if (random.nextBoolean()) {
        call.future().cancel(false);
      }
    }
  }

  /** Loses anything from no time to a quarter of a millisecond, and perhaps the processor. */
  @SuppressWarnings("ThreadPriorityCheck")
  void dawdle() {
    if (random.nextInt(4) == 0) {
      Thread.yield();
    }
    long end = System.nanoTime() + (1L << random.nextInt(MAX_DELAY_BITS + 1));
    while (System.nanoTime() < end) {
      Thread.onSpinWait();
    }
  }

  /** Returns once all have ended. A party may be refused, but may fail in no other way. */
  void race(Runnable... parties) {
    List<Runnable> order = new ArrayList<>(List.of(parties));
    Collections.shuffle(order, random);
    Phaser start = new Phaser(parties.length);
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (Runnable party : order) {
      running.add(CompletableFuture.runAsync(() -> run(start, party), threads));
    }
    running.forEach(Fixtures::await);
    for (Pending<?> call = entered.poll(); call != null; call = entered.poll()) {
      Fixtures.await(call.future().handle((result, error) -> true));
      if (call.settle()) {
        answered++;
      } else {
        givenUp++;
      }
    }
  }

  private void run(Phaser start, Runnable party) {
    racing.add(Thread.currentThread());
    start.arriveAndAwaitAdvance();
    dawdle();
    try {
      party.run();
    } catch (ModelException e) {
      if (!Pending.isRefusal(e)) {
        throw e;
      }
    } finally {
      racing.remove(Thread.currentThread());
    }
  }

  static void printStacks(Set<Thread> threads) {
    for (Thread thread : threads) {
      System.err.println(thread + " " + thread.getState());
      Arrays.stream(thread.getStackTrace()).forEach(frame -> System.err.println("  at " + frame));
    }
  }

  /** Shows any party that has not ended, since the JVM lists no virtual threads. */
  @Override
  public void close() {
    printStacks(racing);
    threads.shutdown();
  }
}
