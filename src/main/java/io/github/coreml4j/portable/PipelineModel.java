package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.classic.BadValue;
import io.github.coreml4j.classic.Port;
import io.github.coreml4j.classic.Ports;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Runs parts one after another over rows, which hold every feature of the pipeline by slot. */
final class PipelineModel implements PortableModel {
  /** Enough rows to pay for bringing some trees into the cache, and few enough to stay there. */
  private static final int BLOCK_ROWS = 256;

  /** Fewer rows go into a block where that many would hold more numbers than this. */
  private static final int BLOCK_NUMBERS = 1 << 18;

  private final ModelDescription description;
  private final Ports ports;
  private final int slots;
  private final Part[] parts;
  private final int concurrency;
  private final boolean quick;
  private final int blockRows;
  private final LongAdder copies = new LongAdder();

  /** Takes ownership of the parts. */
  PipelineModel(
      ModelDescription description,
      Ports ports,
      int slots,
      List<Part> parts,
      int threads,
      boolean quick) {
    this.quick = quick;
    this.description = description;
    this.ports = ports;
    this.slots = slots;
    this.parts = parts.toArray(Part[]::new);
    int calls = threads;
    int rows = BLOCK_ROWS;
    for (Part part : parts) {
      if (part instanceof Part.Compiled compiled) {
        calls = Math.min(calls, compiled.model().concurrency());
        rows = 1;
      }
      for (Port input : part.ports().inputs()) {
        rows = Math.min(rows, BLOCK_NUMBERS / Math.max(input.size(), 1));
      }
    }
    this.concurrency = calls;
    this.blockRows = Math.max(rows, 1);
  }

  @Override
  public ModelDescription description() {
    return description;
  }

  @Override
  public boolean isQuick() {
    return quick;
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public Map<String, Object> predict(
      Map<String, Object> inputs, @Nullable EngineState state, Abort abort) {
    Object[] row = row(inputs);
    run(new Object[][] {row}, abort);
    return outputs(row);
  }

  @Override
  public Call<List<Map<String, Object>>> prepareBatch(List<Map<String, Object>> rows) {
    return Abort.call(abort -> {
      List<Map<String, Object>> results = new ArrayList<>(rows.size());
      while (results.size() < rows.size()) {
        int first = results.size();
        Object[][] block = new Object[Math.min(blockRows, rows.size() - first)][];
        Arrays.setAll(block, i -> row(rows.get(first + i)));
        try {
          run(block, abort);
          for (Object[] row : block) {
            results.add(outputs(row));
          }
        } catch (ModelException e) {
          throw blame(rows, first, block.length, abort).orElse(e);
        }
      }
      return results;
    });
  }

  /** Repeats the rows of a block that failed one by one, to say which one is at fault. */
  private Optional<ModelException> blame(
      List<Map<String, Object>> rows, int first, int count, Abort abort) {
    for (int i = first; i < first + count; i++) {
      abort.check();
      try {
        predict(rows.get(i), null, abort);
      } catch (ModelException e) {
        return Optional.of(
            new ModelException(
                e.stage(),
                "row " + i + ": " + e.getMessage(),
                e.getCause(),
                e.nativeError().orElse(null)));
      }
    }
    return Optional.empty();
  }

  private Object[] row(Map<String, Object> inputs) {
    Object[] row = new Object[slots];
    for (Port input : ports.inputs()) {
      input.set(row, inputs.get(input.name()));
    }
    return row;
  }

  private void run(Object[][] rows, Abort abort) {
    for (Part part : parts) {
      abort.check();
      try {
        part.run(rows, abort);
      } catch (IllegalArgumentException e) {
        throw new ModelException(
            e instanceof BadValue ? ModelException.Stage.INPUT : ModelException.Stage.PREDICT,
            "the " + Part.title(part.type(), part.name()) + " failed: " + e.getMessage() + ".");
      }
    }
  }

  private Map<String, Object> outputs(Object[] row) {
    Map<String, Object> outputs = LinkedHashMap.newLinkedHashMap(ports.outputs().size());
    try {
      for (Port output : ports.outputs()) {
        if (output.isPresent(row) || !output.feature().optional()) {
          outputs.put(output.name(), output.value(row));
        }
      }
    } catch (IllegalArgumentException e) {
      throw new ModelException(
          ModelException.Stage.OUTPUT, "the model's result does not fit: " + e.getMessage() + ".");
    }
    return outputs;
  }

  /** A network's declared shapes promise nothing. */
  @Override
  public Optional<int[]> fixedOutputShape(String name) {
    return Arrays.stream(parts).allMatch(Part.Classic.class::isInstance)
        ? ports.output(name).fixedShape()
        : Optional.empty();
  }

  /** Copies in and out, so outputs may overlap inputs. */
  @Override
  public EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    return new EngineBinding() {
      @Override
      public Call<?> prepare() {
        return Abort.call(abort -> predictInto(inputs, outputs, abort));
      }

      @Override
      public void close() {}
    };
  }

  private Map<String, Object> predictInto(
      Map<String, TensorBuffer> inputs, Map<String, TensorBuffer> outputs, Abort abort) {
    Map<String, Object> given = new HashMap<>();
    inputs.forEach((name, buffer) -> given.put(name, buffer.toTensor()));
    Map<String, Object> results = predict(given, null, abort);
    results.forEach((name, result) -> {
      try {
        requireNonNull(outputs.get(name)).put((Tensor) result);
      } catch (IllegalArgumentException e) {
        throw new ModelException(
            ModelException.Stage.OUTPUT, "output \"" + name + "\": " + e.getMessage() + ".");
      }
    });
    copies.add(inputs.size() + (long) outputs.size());
    return results;
  }

  @Override
  public EngineState newState() {
    throw new IllegalStateException("a pipeline has no state");
  }

  @Override
  public double cost() {
    return Arrays.stream(parts).mapToDouble(Part::cost).sum();
  }

  @Override
  public ComputePlan computePlan() {
    double whole = Math.max(cost(), 1);
    return new ComputePlan(
        Arrays.stream(parts).flatMap(part -> part.steps(part.cost() / whole)).toList());
  }

  @Override
  public long copies() {
    return copies.sum();
  }

  @Override
  public void close() {
    Arrays.stream(parts).forEach(Part::close);
  }
}
