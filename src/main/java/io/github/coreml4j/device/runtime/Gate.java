package io.github.coreml4j.device.runtime;

import io.github.coreml4j.device.Timeline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Lets work on the host, such as a prediction, take part in timelines as a submission does. */
public final class Gate {
  private Gate() {}

  /**
   * Starts work once one value is reached, and signals another when it ends. Ending the result
   * early ends the wait or the work, and fails the signal.
   */
  public static CompletableFuture<Void> between(
      Timeline.Point after, Timeline.Point then, Supplier<CompletableFuture<Void>> work) {
    ManagedTimeline signalled = ManagedTimeline.of(then);
    signalled.requireBelow(then.value());
    CompletableFuture<Void> result = new CompletableFuture<>();
    CompletableFuture<Void> wait = after.timeline().reached(after.value());
    var _ =
        wait.thenCompose(ready -> cancelledWith(result, work.get()))
            .whenComplete((done, error) -> {
              if (error == null) {
                synchronized (Ledger.LOCK) {
                  signalled.raise(then.value());
                }
                result.complete(null);
              } else {
                Throwable cause = unwrap(error);
                signalled.fail(cause);
                result.completeExceptionally(cause);
              }
            });
    var unusedToo = cancelledWith(result, wait);
    return result;
  }

  private static CompletableFuture<Void> cancelledWith(
      CompletableFuture<Void> result, CompletableFuture<Void> step) {
    var _ = result.whenComplete((done, error) -> step.cancel(false));
    return step;
  }

  private static Throwable unwrap(Throwable error) {
    Throwable cause = error.getCause();
    return error instanceof CompletionException && cause != null ? cause : error;
  }
}
