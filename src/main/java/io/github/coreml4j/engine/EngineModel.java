package io.github.coreml4j.engine;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.TensorBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model inside an engine. The runtime that calls this guarantees the following.
 *
 * <ul>
 *   <li>Inputs are immutable, known by name, and of the declared type in an accepted shape or size.
 *       Only optional inputs without a default value may be absent.
 *   <li>At most {@link #concurrency} calls are in progress, and at most one per state or binding.
 *   <li>Nothing is closed twice, or while a call that uses it is in progress. Bindings are closed
 *       before their state, and states before their model. Closing may happen on any thread, even
 *       inside a {@link Call.Completion}.
 * </ul>
 *
 * <p>Values in and out are of the kinds that {@link FeatureType} lists. Failures are {@link
 * ModelException}s without the model's name, which the runtime adds. Methods are called from any
 * thread.
 */
public interface EngineModel extends AutoCloseable {
  ModelDescription description();

  /** Returns how many calls may be in progress at once while obeying the {@code threads} option. */
  int concurrency();

  /**
   * Prepares one prediction, whose outputs come in the description's order. The call may be dropped
   * without running, so it holds nothing that needs freeing until it runs.
   */
  Call<Map<String, Object>> prepare(Map<String, Object> inputs, @Nullable EngineState state);

  /** Prepares predictions without a state for one or more rows, as {@link #prepare} does. */
  Call<List<Map<String, Object>>> prepareBatch(List<Map<String, Object>> rows);

  /**
   * Returns an output's shape if it is the same for all inputs and is the shape that predictions
   * return. A declared shape does not always promise that.
   */
  Optional<int[]> fixedOutputShape(String name);

  /**
   * Binds every input and output. The memory is garbage-collected, so the engine keeps a reference
   * for as long as native code may touch it. Outputs may overlap inputs. An output that turns out
   * to have another shape fails the call.
   */
  EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state);

  /** Makes a zeroed state. Called only if the description has states. */
  EngineState newState();

  ComputePlan computePlan();

  /** Returns the steps as those of a named part that has a share of a larger model's cost. */
  default Stream<ComputePlan.Step> stepsAsPart(String name, double share) {
    return computePlan().steps().stream()
        .map(step ->
            new ComputePlan.Step(
                name,
                step.type(),
                step.output(),
                step.backend(),
                step.preferred(),
                step.supported(),
                step.cost().stream().map(cost -> cost * share).findAny()));
  }

  /** Returns how often a binding's buffer had to be copied. Also called after {@link #close}. */
  long copies();

  @Override
  void close();
}
