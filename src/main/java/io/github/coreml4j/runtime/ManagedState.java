package io.github.coreml4j.runtime;

import io.github.coreml4j.Feature;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineState;
import java.lang.ref.Reference;

/** The {@link State} that users get, over any engine. */
final class ManagedState implements State {
  final ManagedModel model;
  final EngineState loaded;
  final Lifetime lifetime;

  private final Strand strand = new Strand();
  private volatile boolean damaged;

  /** The caller holds the model's lifetime. */
  ManagedState(ManagedModel model, EngineState loaded) {
    this.model = model;
    this.loaded = loaded;
    this.lifetime = model.lifetime.child(model.name + ": the state is closed.", loaded::close);
    lifetime.closeWith(this);
  }

  /** Orders a call on this state. If it is interrupted, nobody knows how much of it took effect. */
  <T> Work<T> prediction(Call<T> call, Lifetime held) {
    Call<T> guarded =
        new Call<>() {
          @Override
          public T run() {
            requireIntact();
            return call.run();
          }

          @Override
          public boolean startsWithoutBlocking() {
            return call.startsWithoutBlocking();
          }

          @Override
          public void start(Completion<T> completion) {
            requireIntact();
            call.start(completion);
          }

          @Override
          public void abort() {
            call.abort();
          }
        };
    return new Work<>(guarded, held, strand, () -> damaged = true);
  }

  private void requireIntact() {
    if (damaged) {
      throw new ModelException(
          Stage.PREDICT,
          "an earlier prediction on this state failed or was given up while it ran, so the state's"
              + " contents are unknown. Call reset().");
    }
  }

  @Override
  public Tensor read(String name) {
    declared(name);
    return inOrder(() -> {
      requireIntact();
      return loaded.read(name);
    });
  }

  @Override
  public void write(String name, Tensor value) {
    Feature feature = declared(name);
    Tensor checked =
        (Tensor) model.ask(lifetime, Stage.INPUT, () -> Inputs.convert("state", feature, value));
    inOrder(() -> {
      requireIntact();
      loaded.write(name, checked);
      return checked;
    });
  }

  @Override
  public void reset() {
    inOrder(() -> {
      loaded.reset();
      damaged = false;
      return this;
    });
  }

  @Override
  public State copy() {
    ManagedState copy = model.newState();
    try {
      // Nobody else has the copy yet, so it needs no ordering of its own.
      return inOrder(() -> copy.lifetime.during(() -> copyInto(copy)));
    } catch (RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  private State copyInto(ManagedState copy) {
    requireIntact();
    for (Feature feature : model.description().states()) {
      loaded.copyTo(copy.loaded, feature.name());
    }
    return copy;
  }

  private Feature declared(String name) {
    return model.ask(lifetime, Stage.INPUT, () -> model.description().state(name));
  }

  private <T> T inOrder(Call<T> call) {
    try {
      return model.scheduler.run(new Work<>(call, lifetime, strand));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void close() {
    lifetime.close();
  }
}
