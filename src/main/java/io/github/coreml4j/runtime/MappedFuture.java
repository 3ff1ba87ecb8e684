package io.github.coreml4j.runtime;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Unlike {@code thenApply}, ends the prediction when its result is ended early. */
public final class MappedFuture<P, R> extends Contested<R> {
  private final CompletableFuture<P> pending;
  private final Function<P, R> conversion;
  private volatile boolean givenUp;

  private MappedFuture(CompletableFuture<P> pending, Function<P, R> conversion) {
    this.pending = pending;
    this.conversion = conversion;
  }

  public static <P, R> CompletableFuture<R> of(
      CompletableFuture<P> pending, Function<P, R> conversion) {
    MappedFuture<P, R> mapped = new MappedFuture<>(pending, conversion);
    var _ = pending.whenComplete(mapped::passOn);
    return mapped;
  }

  private void passOn(P value, @Nullable Throwable failure) {
    try {
      if (failure == null) {
        deliver(conversion.apply(value));
      } else if (!givenUp || !(failure instanceof CancellationException)) {
        deliverFailure(failure);
      }
    } catch (RuntimeException | Error e) {
      deliverFailure(e);
    }
  }

  @Override
  void decide() {
    givenUp = true;
    if (!pending.cancel(false) && !isDone()) {
      // The thread that completed it may not have come to its stage yet.
      var _ = pending.whenComplete(this::passOn);
    }
  }
}
