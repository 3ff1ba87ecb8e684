package io.github.coreml4j.runtime;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Binding;
import io.github.coreml4j.Feature;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@link Binding} that users get, over any engine. */
final class ManagedBinding implements Binding {
  private final ManagedModel model;
  private final @Nullable ManagedState state;
  private final Map<String, TensorBuffer> inputs;
  private final Map<String, TensorBuffer> outputs;
  private final EngineBinding loaded;
  private final Lifetime lifetime;
  private final Strand strand = new Strand();

  /** The caller holds {@code parent}: the state's lifetime if there is one, else the model's. */
  ManagedBinding(
      ManagedModel model,
      @Nullable ManagedState state,
      Lifetime parent,
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs) {
    this.model = model;
    this.state = state;
    this.inputs = inputs;
    this.outputs = outputs;
    this.loaded = model.loaded.bind(inputs, outputs, state == null ? null : state.loaded);
    this.lifetime = parent.child(model.name + ": the binding is closed.", loaded::close);
    lifetime.closeWith(this);
  }

  @Override
  public TensorBuffer input(String name) {
    return find(inputs, name, model.description()::input);
  }

  @Override
  public TensorBuffer output(String name) {
    return find(outputs, name, model.description()::output);
  }

  private TensorBuffer find(
      Map<String, TensorBuffer> buffers, String name, Function<String, Feature> declared) {
    try {
      return requireNonNull(buffers.get(declared.apply(name).name()));
    } catch (ModelException e) {
      throw Failures.explain(model.name, Stage.INPUT, e);
    }
  }

  @Override
  public CompletableFuture<Void> predict() {
    try {
      return model.scheduler.submit(work(loaded.prepare()), 0, _ -> null);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void predictBlocking() {
    try {
      model.scheduler.run(work(loaded.prepare()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private <T> Work<T> work(Call<T> call) {
    return state == null ? new Work<>(call, lifetime, strand) : state.prediction(call, lifetime);
  }

  @Override
  public void close() {
    lifetime.close();
  }
}
