package io.github.coreml4j.runtime;

import io.github.coreml4j.engine.Call;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A call that is prepared only when its turn comes, and has a last step before its turn ends. */
final class Surrounded<T> implements Call<T> {
  private final Supplier<? extends Call<? extends T>> prepare;
  private final Consumer<T> lastStep;
  private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();

  Surrounded(Supplier<? extends Call<? extends T>> prepare, Consumer<T> lastStep) {
    this.prepare = prepare;
    this.lastStep = lastStep;
  }

  @Override
  public T run() {
    T result = prepare.get().run();
    lastStep.accept(result);
    return result;
  }

  @Override
  public void start(Completion<T> completion) {
    start(prepare.get(), completion);
  }

  private <R extends T> void start(Call<R> call, Completion<T> completion) {
    var _ = aborted.thenRun(call::abort);
    call.start(
        new Completion<>() {
          @Override
          public void succeed(R result) {
            try {
              lastStep.accept(result);
            } catch (RuntimeException e) {
              completion.fail(e);
              return;
            }
            completion.succeed(result);
          }

          @Override
          public void fail(Throwable error) {
            completion.fail(error);
          }
        });
  }

  @Override
  public void abort() {
    aborted.complete(true);
  }
}
