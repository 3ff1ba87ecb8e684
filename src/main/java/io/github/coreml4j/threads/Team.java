package io.github.coreml4j.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Threads that share rounds of short tasks with one caller at a time. Tasks go to whoever is free,
 * so a thread that is asleep or off its processor holds up nothing that it has not begun.
 */
public final class Team implements AutoCloseable {
  /** Long enough to bridge the gaps within a prediction, where waking would cost more. */
  private static final long SPIN_NANOS = 600_000;

  /** One round's tasks. */
  public interface Work {
    /** The caller is member 0. No two tasks run as one member at the same time. */
    void run(int task, int member);
  }

  private final String purpose;
  private final int size;
  private final List<Thread> helpers = new ArrayList<>();
  private final AtomicInteger asleep = new AtomicInteger();
  private volatile @Nullable Round round;
  private volatile boolean resting;
  private volatile boolean closed;

  /** The size includes the caller. The others start when they are first needed. */
  public Team(String purpose, int size) {
    this.purpose = purpose;
    this.size = size;
  }

  public int size() {
    return size;
  }

  /** Returns once every task has ended, and then throws what one of them threw. */
  public void run(int tasks, Work work) {
    if (tasks <= 1 || size == 1) {
      for (int task = 0; task < tasks; task++) {
        work.run(task, 0);
      }
      return;
    }
    while (helpers.size() < Math.min(tasks, size) - 1) {
      int member = helpers.size() + 1;
      Thread helper = Threads.shared(purpose, () -> help(member));
      helper.start();
      helpers.add(helper);
    }
    Round mine = new Round(tasks, work);
    resting = false;
    round = mine;
    if (asleep.get() > 0) {
      helpers.forEach(LockSupport::unpark);
    }
    mine.join(0);
    long start = System.nanoTime();
    while (mine.unfinished.get() > 0) {
      if (System.nanoTime() - start < SPIN_NANOS) {
        Thread.onSpinWait();
      } else {
        // The task's own thread may be waiting for this processor.
        LockSupport.parkNanos(SPIN_NANOS / 10);
      }
    }
    round = null;
    if (mine.failure instanceof RuntimeException e) {
      throw e;
    }
    if (mine.failure instanceof Error e) {
      throw e;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void help(int member) {
    Round last = null;
    long idleSince = System.nanoTime();
    while (!closed) {
      Round next = round;
      if (next != null && next != last) {
        next.join(member);
        last = next;
        idleSince = System.nanoTime();
      } else if (!resting && System.nanoTime() - idleSince < SPIN_NANOS) {
        // Yielding would cost a whole time slice wherever any other thread can run.
        Thread.onSpinWait();
      } else {
        asleep.incrementAndGet();
        if (round == next && !closed) {
          LockSupport.park(this);
        }
        asleep.decrementAndGet();
        // A stray interrupt would keep every later park from sleeping.
        Thread.interrupted();
        idleSince = System.nanoTime();
      }
    }
  }

  /** Sends the helpers to sleep at once, since other threads are about to need their processors. */
  public void rest() {
    resting = true;
  }

  /** No round may be in progress. The helpers touch nothing more, and end soon after. */
  @Override
  public void close() {
    closed = true;
    helpers.forEach(LockSupport::unpark);
  }

  private final class Round {
    private final Work work;
    private final AtomicIntegerArray taken;
    private final AtomicInteger unfinished;
    private volatile @Nullable Throwable failure;

    Round(int tasks, Work work) {
      this.work = work;
      this.taken = new AtomicIntegerArray(tasks);
      this.unfinished = new AtomicInteger(tasks);
    }

    /** A member starts at its own share, whose data is likely to be in its own cache. */
    void join(int member) {
      int tasks = taken.length();
      int first = (int) ((long) member * tasks / Math.min(size, tasks));
      for (int i = 0; i < tasks; i++) {
        int task = (first + i) % tasks;
        if (taken.get(task) == 0 && taken.compareAndSet(task, 0, 1)) {
          try {
            work.run(task, member);
          } catch (RuntimeException | Error e) {
            failure = e;
          } finally {
            unfinished.decrementAndGet();
          }
        }
      }
    }
  }
}
