package io.github.coreml4j.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelMetrics;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.ModelOverloadedException;
import io.github.coreml4j.ModelTimeoutException;
import io.github.coreml4j.threads.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a model's calls reach its engine: at most {@code concurrency} at once, first come
 * first served, one at a time per {@link Strand}, with a bound on what waits.
 *
 * <p>The lock guards only this bookkeeping. Engines and users' stages never run under it.
 */
final class Scheduler {
  /** What a waiting call holds besides its inputs, so that tiny ones are bounded too. */
  private static final long JOB_OVERHEAD_BYTES = 512;

  /** About what it costs a call to be queued and its caller to be woken. */
  private static final long YIELDING_NANOS = 50_000;

  private static final Future<?> NO_TIMER = CompletableFuture.completedFuture(null);

  enum Outcome {
    SUCCEEDED,
    FAILED,
    /** It ran, but its future had ended by then. */
    GIVEN_UP,
    /** It never reached the engine. */
    SKIPPED
  }

  private final String modelName;
  private final long maxQueuedBytes;
  private final @Nullable Duration timeout;
  // Grows only while users' stages block threads; the engine's share is bounded by concurrency.
  private final ExecutorService workers;
  // Gets a thread only if there is a timeout. Unlike the JDK's shared one, it ends with the model.
  private final ScheduledThreadPoolExecutor timers;

  private final Object lock = new Object();
  private final Set<Job<?>> ready = new LinkedHashSet<>();
  private boolean workerSummoned;
  private final RunningCalls running;
  private int queued;
  private long queuedBytes;
  private long succeeded;
  private long failed;
  private long rejected;
  // As a long, it would overflow within months under a deep queue.
  private double latencyNanos;

  Scheduler(String modelName, int concurrency, ModelOptions options) {
    this(modelName, concurrency, options, task -> Threads.daemon(modelName, task));
  }

  Scheduler(String modelName, int concurrency, ModelOptions options, ThreadFactory threads) {
    this.modelName = modelName;
    this.running = new RunningCalls(concurrency);
    this.maxQueuedBytes = options.maxQueuedBytes();
    this.timeout = options.timeout().orElse(null);
    this.workers = Executors.newCachedThreadPool(threads);
    // A timer that comes after shutdown is for work that has finished.
    this.timers =
        new ScheduledThreadPoolExecutor(
            1,
            task -> Threads.daemon(modelName + " timer", task),
            new ThreadPoolExecutor.DiscardPolicy());
    timers.setRemoveOnCancelPolicy(true);
  }

  /** Queues work whose inputs hold the given bytes. Never throws. */
  <T, R> CompletableFuture<R> submit(
      Work<T> work, long inputBytes, Function<? super T, ? extends R> toResult) {
    try {
      return enqueue(work, inputBytes + JOB_OVERHEAD_BYTES, toResult);
    } catch (ModelException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Runs work on this thread if the engine is free and no timeout needs watching; else waits for
   * it. A virtual thread always waits, since native code would keep its carrier from all others.
   */
  <T> T run(Work<T> work) {
    long now = System.nanoTime();
    if (timeout != null || Thread.currentThread().isVirtual() || !enterSoon(work, now)) {
      // A blocked caller holds its own inputs and cannot add more, so it counts no bytes.
      return await(enqueue(work, 0, value -> value));
    }
    Outcome outcome = Outcome.FAILED;
    try {
      T value = work.call().run();
      outcome = Outcome.SUCCEEDED;
      return value;
    } catch (RuntimeException | Error e) {
      throw explain(ModelException.Stage.PREDICT, e);
    } finally {
      leave(work, outcome, now, now);
    }
  }

  /**
   * With more callers than processors, a quick call finds the engine taken by one whose thread has
   * lost its processor. If it queued at once, so would every caller after it, and the queue would
   * never empty. Giving way for a moment lets that thread finish, and the workers catch up.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
  private boolean enterSoon(Work<?> work, long now) {
    while (!tryEnter(work, now)) {
      if (!work.call().isQuick() || System.nanoTime() - now > YIELDING_NANOS) {
        return false;
      }
      Thread.yield();
    }
    return true;
  }

  private boolean tryEnter(Work<?> work, long now) {
    Strand strand = work.strand();
    synchronized (lock) {
      if (!isFree(strand)) {
        return false;
      }
      work.lifetime().retain();
      enter(strand, now);
      return true;
    }
  }

  private boolean isFree(@Nullable Strand strand) {
    return !running.isFull() && ready.isEmpty() && (strand == null || !strand.taken);
  }

  private void enter(@Nullable Strand strand, long now) {
    running.add(now);
    if (strand != null) {
      strand.taken = true;
    }
  }

  private <T, R> CompletableFuture<R> enqueue(
      Work<T> work, long bytes, Function<? super T, ? extends R> toResult) {
    Answer<R> future = new Answer<>();
    Job<T> job = new Job<>(this, work, bytes, future, toResult);
    // First, since it can fail and nothing needs undoing yet.
    Future<?> timer = timeout == null ? NO_TIMER : startTimer(future, timeout);
    boolean startHere = work.call().startsWithoutBlocking() && enterSoon(work, job.enteredAt);
    if (!startHere) {
      // A thread that computes cannot leave when the time is up.
      future.offer(timeout == null ? () -> startIfNext(job) : null);
      try {
        admit(job);
      } catch (ModelException e) {
        timer.cancel(false);
        throw e;
      }
    }
    var _ =
        future.whenComplete((result, error) -> {
          timer.cancel(false);
          future.offer(null);
          job.ended();
        });
    if (startHere) {
      job.start();
    }
    return future;
  }

  private void admit(Job<?> job) {
    Strand strand = job.work.strand();
    job.work.lifetime().retain();
    ModelOverloadedException refusal = null;
    boolean summon = false;
    synchronized (lock) {
      if (job.bytes > 0 && queuedBytes > 0 && job.bytes > maxQueuedBytes - queuedBytes) {
        rejected++;
        refusal = overloaded(job);
      } else {
        queued++;
        queuedBytes += job.bytes;
        if (strand != null && strand.taken) {
          strand.waiting.add(job);
        } else {
          makeReady(job);
        }
        summon = needsWorker();
      }
    }
    if (refusal != null) {
      job.work.lifetime().release();
      throw refusal;
    }
    summonIf(summon);
  }

  private ModelOverloadedException overloaded(Job<?> job) {
    return new ModelOverloadedException(
        ("%s: the queue is full. %s waiting calls hold %s bytes, and %s more would pass the bound of %s."
                + " Retry later, or raise the option maxQueuedBytes.")
            .formatted(modelName, queued, queuedBytes, job.bytes, maxQueuedBytes));
  }

  private void makeReady(Job<?> job) {
    Strand strand = job.work.strand();
    if (strand != null) {
      strand.taken = true;
    }
    ready.add(job);
  }

  private void expire(CompletableFuture<?> future, Duration limit) {
    future.completeExceptionally(
        new ModelTimeoutException(
            "%s: no answer within %s ms. Raise the option timeout if the model needs longer."
                .formatted(modelName, limit.toMillis())));
  }

  /** The timer's thread only hands over, since users' stages run where the future fails. */
  private Future<?> startTimer(CompletableFuture<?> future, Duration limit) {
    Runnable expiry = () -> expire(future, limit);
    Runnable relay =
        () -> {
          if (!handOver(expiry)) {
            expiry.run();
          }
        };
    try {
      return timers.schedule(relay, NANOSECONDS.convert(limit), NANOSECONDS);
    } catch (OutOfMemoryError e) {
      throw noThread();
    }
  }

  private <R> R await(CompletableFuture<R> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw (ModelException) requireNonNull(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      if (!future.cancel(false)) {
        // It has ended after all, and a state may have taken its step.
        return await(future);
      }
      throw new ModelException(
          ModelException.Stage.PREDICT, modelName + ": the waiting thread was interrupted.", e);
    }
  }

  /** Drops a job that still waits. Returns false if it has had its turn. */
  boolean withdraw(Job<?> job) {
    Strand strand = job.work.strand();
    boolean summon;
    synchronized (lock) {
      if (ready.remove(job)) {
        advance(strand);
      } else if (strand == null || !strand.waiting.remove(job)) {
        return false;
      }
      dequeued(job);
      summon = needsWorker();
    }
    summonIf(summon);
    job.work.lifetime().release();
    return true;
  }

  /** Ends a turn, and sees that the next one starts even if this thread goes on to block. */
  void leave(Work<?> work, Outcome outcome, long acceptedAt, long enteredAt) {
    if (outcome == Outcome.FAILED || outcome == Outcome.GIVEN_UP) {
      work.onInterrupted().run();
    }
    boolean summon;
    long latency = System.nanoTime() - acceptedAt;
    synchronized (lock) {
      running.remove(enteredAt);
      if (outcome == Outcome.SUCCEEDED) {
        succeeded++;
        latencyNanos += (double) latency;
      } else if (outcome == Outcome.FAILED) {
        failed++;
      }
      advance(work.strand());
      summon = needsWorker();
    }
    summonIf(summon);
    work.lifetime().release();
  }

  private void advance(@Nullable Strand strand) {
    if (strand != null) {
      strand.taken = false;
      if (!strand.waiting.isEmpty()) {
        makeReady(removeFirst(strand.waiting));
      }
    }
  }

  private void dequeued(Job<?> job) {
    queued--;
    queuedBytes -= job.bytes;
  }

  /** One summoned worker at a time is enough: it summons the next if work is left. */
  private boolean needsWorker() {
    if (workerSummoned || running.isFull() || ready.isEmpty()) {
      return false;
    }
    workerSummoned = true;
    return true;
  }

  private void summonIf(boolean summon) {
    if (summon && !handOver(this::work)) {
      refuseWaiting();
    }
  }

  /** Returns false if the system has no thread to give, as at a container's limit. */
  private boolean handOver(Runnable task) {
    try {
      workers.execute(task);
    } catch (RejectedExecutionException e) {
      // Another thread has finished the last job and freed the model since.
    } catch (OutOfMemoryError e) {
      return false;
    }
    return true;
  }

  /** Takes the place of the summoned worker, so that nothing waits for one that never comes. */
  private void refuseWaiting() {
    List<Job<?>> refused = new ArrayList<>();
    synchronized (lock) {
      while (!ready.isEmpty()) {
        Job<?> job = removeFirst(ready);
        dequeued(job);
        advance(job.work.strand());
        refused.add(job);
      }
      rejected += refused.size();
      workerSummoned = false;
    }
    refused.forEach(job -> job.work.lifetime().release());
    refused.forEach(job -> job.refuse(noThread()));
  }

  private ModelOverloadedException noThread() {
    return new ModelOverloadedException(
        modelName
            + ": the system would not start a thread for the call. Retry later, or raise the"
            + " process's limit on threads or memory.");
  }

  /**
   * Has a worker repeat a step of a call in progress, each in a turn of its own, for as long as one
   * is free and no call waits for it. The step never throws.
   */
  void assist(BooleanSupplier needed, Runnable step) {
    handOver(() -> {
      for (long now = System.nanoTime();
          needed.getAsBoolean() && borrow(now);
          now = System.nanoTime()) {
        step.run();
        giveBack(now);
      }
    });
  }

  private boolean borrow(long now) {
    synchronized (lock) {
      boolean free = isFree(null);
      if (free) {
        running.add(now);
      }
      return free;
    }
  }

  private void giveBack(long borrowedAt) {
    boolean summon;
    synchronized (lock) {
      running.remove(borrowedAt);
      summon = needsWorker();
    }
    summonIf(summon);
  }

  private void work() {
    for (Job<?> job = take(true); job != null; job = take(false)) {
      job.start();
    }
  }

  /** Does a job on this thread if the engine is free for it and no worker has come yet. */
  private void startIfNext(Job<?> job) {
    boolean summon;
    synchronized (lock) {
      if (running.isFull() || ready.isEmpty() || !ready.iterator().next().equals(job)) {
        return;
      }
      enterNext();
      summon = needsWorker();
    }
    summonIf(summon);
    job.start();
  }

  private @Nullable Job<?> take(boolean justSummoned) {
    Job<?> job;
    boolean summon;
    synchronized (lock) {
      if (justSummoned) {
        workerSummoned = false;
      }
      if (running.isFull() || ready.isEmpty()) {
        return null;
      }
      job = enterNext();
      summon = needsWorker();
    }
    summonIf(summon);
    return job;
  }

  private Job<?> enterNext() {
    Job<?> job = removeFirst(ready);
    dequeued(job);
    job.enteredAt = System.nanoTime();
    running.add(job.enteredAt);
    return job;
  }

  private static Job<?> removeFirst(Set<Job<?>> jobs) {
    Iterator<Job<?>> iterator = jobs.iterator();
    Job<?> first = iterator.next();
    iterator.remove();
    return first;
  }

  ModelException explain(ModelException.Stage stage, Throwable error) {
    return Failures.explain(modelName, stage, error);
  }

  ModelMetrics metrics(long copies) {
    synchronized (lock) {
      return new ModelMetrics(
          succeeded,
          failed,
          rejected,
          running.count(),
          queued,
          queuedBytes,
          copies,
          Duration.ofSeconds((long) (latencyNanos / 1e9), (long) (latencyNanos % 1e9)),
          running.longest());
    }
  }

  /** Lets idle workers end. Called once no work is left. */
  void shutdown() {
    timers.shutdownNow();
    workers.shutdown();
  }

  boolean awaitTermination(Duration limit) throws InterruptedException {
    return workers.awaitTermination(NANOSECONDS.convert(limit), NANOSECONDS);
  }
}
