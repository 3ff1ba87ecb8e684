package io.github.coreml4j.device.runtime;

import static io.github.coreml4j.device.runtime.Ledger.LOCK;

import io.github.coreml4j.device.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A future for some number of timeline values. The first failure among them ends it. */
public final class HostWait<T extends @Nullable Object> {
  private final CompletableFuture<T> future = new CompletableFuture<>();
  private final List<Wait> waits = new ArrayList<>();
  private int needed;
  private @Nullable Runnable outcome;
  private boolean registered;

  private HostWait(int needed) {
    this.needed = needed;
  }

  public static CompletableFuture<Void> all(
      List<Timeline.Point> points, @Nullable Duration deadline) {
    return points.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : new HostWait<Void>(points.size()).start(points, deadline, point -> null);
  }

  public static CompletableFuture<Timeline.Point> any(
      List<Timeline.Point> points, Duration deadline) {
    if (points.isEmpty()) {
      throw Refusals.invalid("A wait for any of no values would never end. Give at least one.");
    }
    return new HostWait<Timeline.Point>(1).start(points, deadline, point -> point);
  }

  private CompletableFuture<T> start(
      List<Timeline.Point> points,
      @Nullable Duration deadline,
      Function<Timeline.Point, T> toResult) {
    for (Timeline.Point point : points) {
      waits.add(new Wait(point, waiter(() -> future.complete(toResult.apply(point)))));
    }
    Runnable known;
    synchronized (LOCK) {
      waits.forEach(wait -> wait.timeline.add(wait));
      registered = true;
      known = outcome;
    }
    var _ = future.whenComplete((result, error) -> withdraw());
    if (known != null) {
      known.run();
    } else if (deadline != null) {
      startTimer(deadline, points);
    }
    return future;
  }

  private Wait.Waiter waiter(Runnable complete) {
    return new Wait.Waiter() {
      @Override
      public void met() {
        if (--needed == 0) {
          settle(complete);
        }
      }

      @Override
      public void failed(Throwable cause) {
        settle(() -> future.completeExceptionally(cause));
      }
    };
  }

  private void settle(Runnable first) {
    if (outcome == null) {
      outcome = first;
      if (registered) {
        Workers.execute(first);
      }
    }
  }

  private void withdraw() {
    synchronized (LOCK) {
      waits.forEach(Wait::withdraw);
    }
  }

  private void startTimer(Duration deadline, List<Timeline.Point> points) {
    Future<?> timer =
        Workers.after(deadline, () -> expire("Waited %s for %s.".formatted(deadline, points)));
    var _ = future.whenComplete((result, error) -> timer.cancel(false));
  }

  private void expire(String message) {
    synchronized (LOCK) {
      settle(() -> future.completeExceptionally(new TimeoutException(message)));
    }
  }
}
