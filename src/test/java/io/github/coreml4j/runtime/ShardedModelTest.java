package io.github.coreml4j.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineLoader;
import io.github.coreml4j.engine.EngineModel;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.portable.PortableEngine;
import io.github.coreml4j.testing.Fixtures;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardedModelTest {
  private final Semaphore stuck = new Semaphore(0);

  /** Its calls end only when they are aborted. */
  private final class StuckBinding implements EngineBinding {
    @Override
    public Call<?> prepare() {
      CompletableFuture<Boolean> aborted = new CompletableFuture<>();
      return new Call<Object>() {
        @Override
        public Object run() {
          throw new AssertionError("a call that is run cannot be aborted");
        }

        @Override
        public void start(Completion<Object> completion) {
          var _ =
              aborted.thenRun(() ->
                  completion.fail(new ModelException(ModelException.Stage.PREDICT, "aborted")));
          stuck.release();
        }

        @Override
        public void abort() {
          aborted.complete(true);
        }
      };
    }

    @Override
    public void close() {}
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private EngineLoader stuckEngine() {
    return proxy(
        EngineLoader.class,
        (loader, load, arguments) -> {
          Object real = load.invoke(new PortableEngine(), arguments);
          return proxy(
              EngineModel.class,
              (model, method, given) ->
                  method.getName().equals("bind")
                      ? new StuckBinding()
                      : method.invoke(real, given));
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void givingUpAPredictionWithoutAStateReachesThePartThatRuns(boolean batch)
      throws InterruptedException {
    try (ModelSource bundle = ModelSource.open(Fixtures.model("shards"));
        EngineModel model = ShardedModel.load(bundle, stuckEngine(), ModelOptions.defaults())) {
      Map<String, Object> inputs = new HashMap<>();
      model
          .description()
          .inputs()
          .forEach(input -> inputs.put(input.name(), ShardChain.allocate(input).toTensor()));
      Call<?> call =
          batch ? model.prepareBatch(List.of(inputs, inputs)) : model.prepare(inputs, null);
      CompletableFuture<?> outcome = start(call);
      assertThat(stuck.tryAcquire(Fixtures.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();

      call.abort();

      assertThat(Fixtures.failure(outcome)).hasMessage("aborted");
    }
  }

  private static <T> CompletableFuture<T> start(Call<T> call) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    Call.Completion<T> completion =
        new Call.Completion<>() {
          @Override
          public void succeed(T result) {
            outcome.complete(result);
          }

          @Override
          public void fail(Throwable error) {
            outcome.completeExceptionally(error);
          }
        };
    return CompletableFuture.runAsync(() -> call.start(completion)).thenCompose(_ -> outcome);
  }
}
