package io.github.coreml4j.device.runtime;

import io.github.coreml4j.threads.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs what callbacks and signals hand over. No task waits behind one that blocks, yet a burst of
 * quick ones needs few threads: one worker is summoned at a time, and it summons the next.
 */
final class Workers {
  /** Idle threads end soon, so that none keeps a closed application's classes alive. */
  private static final long IDLE_SECONDS = 2;

  private static final Duration RETRY = Duration.ofMillis(10);
  private static final ThreadFactory FACTORY = task -> Threads.shared("device", task);
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), FACTORY);
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, FACTORY);
  private static final Deque<Runnable> TASKS = new ArrayDeque<>();
  private static boolean summoned;

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private Workers() {}

  /** Runs a task after a delay, on the one timer thread. It must only keep books and hand over. */
  static Future<?> after(Duration delay, Runnable task) {
    return TIMER.schedule(task, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
  }

  static void execute(Runnable task) {
    synchronized (TASKS) {
      TASKS.add(task);
      if (summoned) {
        return;
      }
      summoned = true;
    }
    summon();
  }

  /** An error that escaped into a driver's callback would abort the process. */
  private static void summon() {
    try {
      THREADS.execute(Workers::work);
    } catch (OutOfMemoryError noThreadToGive) {
      var _ = after(RETRY, Workers::summon);
    }
  }

  private static void work() {
    for (Runnable task = take(true); task != null; task = take(false)) {
      task.run();
      // A user's stage may have left the flag set.
      var _ = Thread.interrupted();
    }
  }

  private static @Nullable Runnable take(boolean justSummoned) {
    Runnable task;
    synchronized (TASKS) {
      task = TASKS.poll();
      if (summoned && !justSummoned) {
        return task;
      }
      summoned = !TASKS.isEmpty();
      if (!summoned) {
        return task;
      }
    }
    summon();
    return task;
  }
}
