package io.github.coreml4j.coreml;

import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_error;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.threads.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one prediction to Core ML, by its blocking call or by its completion handler. */
final class CoreMlCall<T> implements Call<T> {
  private static final long RETRY_NANOS = 200_000;
  private static final HandlerGate GATE = new HandlerGate();

  // Grows only with the calls in progress, which each model bounds, and with stages that block.
  // No model owns these threads, so they end soon by themselves.
  private static final Executor HELPERS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> Threads.shared("Core ML", task));

  private final ReentrantLock blockingTurn;
  private final Supplier<Exchange<T>> opener;

  /**
   * @param blockingTurn the model's, since Core ML's blocking calls are for one thread at a time
   */
  CoreMlCall(ReentrantLock blockingTurn, Supplier<Exchange<T>> opener) {
    this.blockingTurn = blockingTurn;
    this.opener = opener;
  }

  @Override
  public T run() {
    Exchange<T> exchange = opener.get();
    return exchange.finish(runByEitherRoute(exchange));
  }

  /** The blocking call is the quicker. A caller that finds it taken waits for a handler instead. */
  private @Nullable cml_error runByEitherRoute(Exchange<T> exchange) {
    while (true) {
      if (!blockingTurn.hasQueuedThreads() && blockingTurn.tryLock()) {
        try {
          return exchange.run();
        } finally {
          blockingTurn.unlock();
        }
      }
      if (GATE.tryExpect()) {
        try {
          return Callbacks.await(exchange::start);
        } finally {
          GATE.arrive();
        }
      }
      // Either route may be the first to open, and either may stay shut for good.
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }

  @Override
  public boolean startsWithoutBlocking() {
    return true;
  }

  @Override
  public void start(Completion<T> completion) {
    if (!GATE.tryExpect()) {
      HELPERS.execute(() -> outcome(this::run, completion).run());
      return;
    }
    Exchange<T> exchange;
    try {
      exchange = opener.get();
    } catch (RuntimeException | Error e) {
      GATE.arrive();
      throw e;
    }
    exchange.start(
        Callbacks.expect(error ->
            GATE.arrive(outcome(() -> exchange.finish(error), completion), CoreMlCall::handOver)));
  }

  /** Does the work now, and returns the step that tells the completion. */
  private static <T> Runnable outcome(Supplier<T> work, Completion<T> completion) {
    try {
      T result = work.get();
      return () -> completion.succeed(result);
    } catch (RuntimeException | Error e) {
      return () -> completion.fail(e);
    }
  }

  private static void handOver(Runnable stages) {
    try {
      HELPERS.execute(stages);
    } catch (OutOfMemoryError e) {
      // The system has no thread to give, and a future must complete all the same.
      stages.run();
    }
  }
}
