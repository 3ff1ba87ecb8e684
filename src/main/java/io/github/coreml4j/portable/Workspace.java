package io.github.coreml4j.portable;

import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Slot;
import io.github.coreml4j.backend.Slots;
import io.github.coreml4j.engine.Abort;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The native memory that a model's inputs and outputs pass through. One call uses it at a time. */
final class Workspace implements AutoCloseable {
  private final Slots slots = new Slots();
  private final List<Slot.Tenant> inputs;
  private final List<Slot.Tenant> outputs;
  private final List<TensorBuffer> filled = new ArrayList<>();
  private final GraphRun run;

  Workspace(Executable executable, int inputCount, int outputCount) {
    inputs = tenants(inputCount);
    outputs = tenants(outputCount);
    run = new GraphRun(executable);
  }

  private List<Slot.Tenant> tenants(int count) {
    return Stream.generate(slots::newTenant).limit(count).toList();
  }

  Tensor[] run(Tensor[] tensors, @Nullable GraphState state, Abort abort) {
    filled.clear();
    for (int i = 0; i < tensors.length; i++) {
      TensorBuffer buffer = inputs.get(i).open(tensors[i].dataType(), tensors[i].shape());
      buffer.put(tensors[i]);
      filled.add(buffer);
    }
    run.run(filled, outputs, state, abort);
    Tensor[] results = new Tensor[outputs.size()];
    for (int i = 0; i < results.length; i++) {
      results[i] = outputs.get(i).buffer().toTensor();
    }
    return results;
  }

  @Override
  public void close() {
    run.close();
    slots.close();
  }
}
