package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_batch_row;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_prediction_run;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_prediction_run_batch;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_prediction_start;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_error;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_model;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_state;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineModel;
import io.github.coreml4j.engine.EngineState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An {@code MLModel}. */
final class CoreMlModel implements EngineModel {
  final cml_model handle;
  final ReentrantLock blockingTurn = new ReentrantLock();
  final LongAdder copies = new LongAdder();

  private final ModelDescription description;
  private final int concurrency;
  private final Runnable release;

  /**
   * @param release frees the handle and the files under it
   */
  CoreMlModel(cml_model handle, ModelDescription description, int concurrency, Runnable release) {
    this.handle = handle;
    this.description = description;
    this.concurrency = concurrency;
    this.release = release;
  }

  static boolean hasFixedInputs(ModelDescription description) {
    return description.inputs().stream()
        .map(Feature::type)
        .noneMatch(type ->
            (type instanceof FeatureType.Array array && !(array.shapes() instanceof Shapes.Fixed))
                || (type instanceof FeatureType.Picture image
                    && !(image.sizes() instanceof Shapes.Fixed)));
  }

  @Override
  public ModelDescription description() {
    return description;
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public Call<Map<String, Object>> prepare(
      Map<String, Object> inputs, @Nullable EngineState state) {
    return new CoreMlCall<>(blockingTurn, () -> new OneRow(inputs, CoreMlState.handleOf(state)));
  }

  /** Core ML has only a blocking call for batches. */
  @Override
  public Call<List<Map<String, Object>>> prepareBatch(List<Map<String, Object>> values) {
    return () -> {
      Rows rows = new Rows(description, values);
      cml_error error;
      blockingTurn.lock();
      try {
        error = cml_prediction_run_batch(handle, rows.inputs, rows.outputs);
      } finally {
        blockingTurn.unlock();
      }
      return rows.finish(error);
    };
  }

  @Override
  public Optional<int[]> fixedOutputShape(String name) {
    // A dimension of zero stands for one that depends on the data.
    if (hasFixedInputs(description)
        && description.output(name).type() instanceof FeatureType.Array array
        && array.shapes() instanceof Shapes.Fixed fixed
        && !fixed.preferred().contains(0)) {
      return Optional.of(fixed.preferredShape());
    }
    return Optional.empty();
  }

  @Override
  public EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    return new CoreMlBinding(this, inputs, outputs, state);
  }

  @Override
  public EngineState newState() {
    return new CoreMlState(handle);
  }

  @Override
  public ComputePlan computePlan() {
    return PlanReader.plan(handle, description.function());
  }

  @Override
  public long copies() {
    return copies.sum();
  }

  @Override
  public void close() {
    release.run();
  }

  private final class OneRow implements Exchange<Map<String, Object>> {
    private final Rows rows;
    private final @Nullable cml_state state;

    OneRow(Map<String, Object> inputs, @Nullable cml_state state) {
      this.rows = new Rows(description, List.of(inputs));
      this.state = state;
    }

    @Override
    public @Nullable cml_error run() {
      return cml_prediction_run(
          handle, cml_batch_row(rows.inputs, 0), state, cml_batch_row(rows.outputs, 0));
    }

    @Override
    public void start(long token) {
      cml_prediction_start(
          handle, cml_batch_row(rows.inputs, 0), state, cml_batch_row(rows.outputs, 0), token);
    }

    @Override
    public Map<String, Object> finish(@Nullable cml_error error) {
      return rows.finish(error).get(0);
    }
  }
}
