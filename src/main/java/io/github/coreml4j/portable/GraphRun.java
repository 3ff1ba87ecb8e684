package io.github.coreml4j.portable;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Slots;
import io.github.coreml4j.engine.Abort;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a graph over buffers for its features, to which a state adds its own. One caller at a time.
 */
final class GraphRun implements AutoCloseable {
  private final Runner runner;
  private final Slots slots = new Slots();
  private final Destination lastTurn = slots.newTenant();

  GraphRun(Executable executable) {
    this.runner = executable.newRunner();
  }

  void run(
      List<TensorBuffer> inputs,
      List<? extends Destination> outputs,
      @Nullable GraphState state,
      Abort abort) {
    if (state == null) {
      runner.run(inputs, outputs, abort);
      return;
    }
    List<TensorBuffer> allInputs = new ArrayList<>(inputs);
    allInputs.addAll(state.inputs());
    List<Destination> allOutputs = new ArrayList<>(outputs);
    allOutputs.add(lastTurn);
    runner.run(allInputs, allOutputs, abort);
  }

  @Override
  public void close() {
    runner.close();
    slots.close();
  }
}
