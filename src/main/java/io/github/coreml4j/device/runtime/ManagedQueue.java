package io.github.coreml4j.device.runtime;

import static io.github.coreml4j.device.runtime.Ledger.LOCK;

import io.github.coreml4j.device.DeviceQueue;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.device.Timeline;
import io.github.coreml4j.device.driver.DriverQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one stream. A job reaches it only once its waits are met, so the device itself never waits,
 * and a failed wait can skip the work.
 *
 * <p>A value that a started job will signal counts as met for later jobs of the same queue, since
 * the stream orders them. Such a chain needs no round trip through the host.
 */
final class ManagedQueue implements DeviceQueue {
  /** A lost device may never call back. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final Ledger ledger;
  private final Allocator allocator;
  private final DriverQueue stream;
  private final AtomicInteger wakes = new AtomicInteger();

  // Guarded by the lock.
  private final Queue<Job> ready =
      new PriorityQueue<>(Comparator.comparingLong(job -> job.sequence));
  private final Queue<Job> started = new ArrayDeque<>();
  private final Map<Timeline, Long> promised = new HashMap<>();
  private long submitted;
  private @Nullable Job lastFailed;
  private boolean feeding;
  private boolean polling;

  ManagedQueue(Ledger ledger, Allocator allocator, DriverQueue stream) {
    this.ledger = ledger;
    this.allocator = allocator;
    this.stream = stream;
  }

  @Override
  public Submission submission() {
    return new Draft(ledger, allocator, this);
  }

  /** Accepts a job, and starts it on this thread if it can start now. */
  void submit(Job job, List<Resource> releases) {
    boolean feedHere;
    synchronized (LOCK) {
      ledger.requireOpen();
      job.signals.forEach(point -> ManagedTimeline.of(point).requireBelow(point.value()));
      Resource.retainAll(job.resources);
      releases.forEach(Resource::closeInUse);
      feedHere = !feeding;
      feeding = true;
      register(job);
      if (feedHere && ready.isEmpty()) {
        feedHere = false;
        feeding = false;
      }
    }
    if (feedHere) {
      feed();
    }
  }

  private void register(Job job) {
    job.sequence = submitted++;
    job.unmet = job.waits.size() + 1;
    for (Wait wait : job.waits) {
      if (isPromised(wait)) {
        job.met();
      } else if (job.error == null) {
        wait.timeline.add(wait);
      }
    }
    job.met();
    if (job.unmet > 0) {
      ledger.waiting.add(job);
      ledger.failWaiting();
    }
  }

  private boolean isPromised(Wait wait) {
    return wait.waiter.follows(this)
        && promised.getOrDefault(wait.timeline, 0L) >= wait.value
        && wait.timeline.failure().isEmpty();
  }

  /** Takes a job whose waits are met, or that has failed. The caller holds the lock. */
  void ready(Job job) {
    ledger.waiting.remove(job);
    ledger.enter();
    ready.add(job);
    if (!feeding) {
      feeding = true;
      Workers.execute(this::feed);
    }
  }

  private void feed() {
    for (Job job = next(null); job != null; job = next(job)) {
      job.start(ledger, stream);
    }
  }

  private @Nullable Job next(@Nullable Job justStarted) {
    synchronized (LOCK) {
      if (justStarted != null) {
        track(justStarted);
      }
      Job job = ready.poll();
      feeding = job != null;
      return job;
    }
  }

  private void track(Job job) {
    started.add(job);
    if (job.error != null) {
      lastFailed = job;
    }
    // Until a failure has reached its timelines, nobody knows which later signals it will stop.
    if (lastFailed == null) {
      job.signals.forEach(point -> promise(job, point));
    }
    if (job.woken) {
      wake();
    }
    if (!polling) {
      polling = true;
      var _ = Workers.after(POLL_INTERVAL, this::poll);
    }
  }

  private void promise(Job job, Timeline.Point point) {
    long before = promised.getOrDefault(point.timeline(), 0L);
    if (point.value() > before) {
      promised.put(point.timeline(), point.value());
      Wait after = new Wait(point.timeline().at(before), job);
      after.timeline.promise(this, after, point.value());
    }
  }

  private void poll() {
    synchronized (LOCK) {
      polling = !started.isEmpty();
      if (polling) {
        wake();
        var _ = Workers.after(POLL_INTERVAL, this::poll);
      }
    }
  }

  /** Only hands over, so a driver's callback may call it. */
  void wake() {
    if (wakes.getAndIncrement() == 0) {
      Workers.execute(this::collect);
    }
  }

  /** Retires what has finished. The last one's stages run here, once another could take over. */
  private void collect() {
    Job last = null;
    for (int seen = wakes.get(); seen > 0; seen = wakes.addAndGet(-seen)) {
      for (Job job = oldest(); job != null && job.finish(ledger); job = oldest()) {
        retire(job);
        if (last != null) {
          Workers.execute(last::deliver);
        }
        last = job;
      }
    }
    if (last != null) {
      last.deliver();
    }
  }

  private @Nullable Job oldest() {
    synchronized (LOCK) {
      return started.peek();
    }
  }

  private void retire(Job job) {
    synchronized (LOCK) {
      started.remove();
      if (job.equals(lastFailed)) {
        lastFailed = null;
      }
      job.signals.forEach(point -> promised.remove(point.timeline(), point.value()));
      job.signal();
      ledger.leave();
    }
  }
}
