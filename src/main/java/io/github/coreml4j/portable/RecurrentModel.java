package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineState;
import io.github.coreml4j.format.RecurrentInputs;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.lowering.NetworkLowering;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A network with inputs of {@link Shapes.Steps}. It has one graph for single steps, whose shapes
 * are all known, and one for sequences, which takes those inputs at rank 5.
 */
final class RecurrentModel implements PortableModel {
  private static final Shapes.Range ANY_COUNT = new Shapes.Range(1, Shapes.Range.UNBOUNDED);

  private final GraphModel single;
  private final GraphModel sequences;
  private final Map<String, int[]> stepShapes = new HashMap<>();

  private RecurrentModel(GraphModel single, GraphModel sequences) {
    this.single = single;
    this.sequences = sequences;
    for (Feature input : single.description().inputs()) {
      if (input.type() instanceof FeatureType.Array array
          && array.shapes() instanceof Shapes.Steps steps) {
        stepShapes.put(input.name(), steps.preferredShape());
      }
    }
  }

  static PortableModel compile(
      ModelSpec.Model model, ModelDescription description, ModelOptions options) {
    ModelDescription atRank5 =
        RecurrentInputs.withShapes(
            description,
            (input, shapes) ->
                shapes instanceof Shapes.Steps ? ranges(shapes.preferredShape()) : shapes);
    GraphModel single = GraphModel.compile(NetworkLowering.lower(model, description), options);
    try {
      return new RecurrentModel(
          single, GraphModel.compile(NetworkLowering.lower(model, atRank5), options));
    } catch (RuntimeException e) {
      single.close();
      throw e;
    }
  }

  private static Shapes ranges(int[] step) {
    int[] first = atRank5(step, 1, 1);
    return new Shapes.Ranged(
        Arrays.stream(first).boxed().toList(),
        IntStream.range(0, 5)
            .mapToObj(axis -> axis < 2 ? ANY_COUNT : new Shapes.Range(first[axis], first[axis]))
            .toList());
  }

  private static int[] atRank5(int[] step, int steps, int batch) {
    boolean vector = step.length == 1;
    return new int[] {steps, batch, step[0], vector ? 1 : step[1], vector ? 1 : step[2]};
  }

  private boolean isSequence(String input, int[] shape) {
    int[] step = stepShapes.get(input);
    return step != null && shape.length != step.length;
  }

  @Override
  public Map<String, Object> predict(
      Map<String, Object> inputs, @Nullable EngineState state, Abort abort) {
    if (stepShapes.keySet().stream()
        .noneMatch(name -> isSequence(name, tensor(inputs, name).shape()))) {
      return single.predict(inputs, state, abort);
    }
    Map<String, Object> widened = new HashMap<>(inputs);
    stepShapes.forEach((name, step) -> {
      Tensor given = tensor(inputs, name);
      int[] shape = given.shape();
      widened.put(
          name,
          given.reshape(
              isSequence(name, shape) ? atRank5(step, shape[0], shape[1]) : atRank5(step, 1, 1)));
    });
    Map<String, Object> outputs = sequences.predict(widened, state, abort);
    outputs.replaceAll(this::asForOneStep);
    return outputs;
  }

  private static Tensor tensor(Map<String, Object> inputs, String name) {
    return (Tensor) requireNonNull(inputs.get(name));
  }

  /** An output that is no sequence, such as a last state, has the shape that it always has. */
  private Object asForOneStep(String name, Object output) {
    int[] usual = single.fixedOutputShape(name).orElse(null);
    return output instanceof Tensor tensor
            && usual != null
            && Shape.of(usual).count() == tensor.size()
        ? tensor.reshape(usual)
        : output;
  }

  @Override
  public EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    inputs.forEach((name, buffer) -> {
      if (isSequence(name, buffer.shape())) {
        throw new ModelException(
            ModelException.Stage.INPUT,
            "input \"" + name + "\" can be bound only as one step. Pass a sequence to predict.");
      }
    });
    return single.bind(inputs, outputs, state);
  }

  @Override
  public ModelDescription description() {
    return single.description();
  }

  @Override
  public int concurrency() {
    return Math.min(single.concurrency(), sequences.concurrency());
  }

  @Override
  public Optional<int[]> fixedOutputShape(String name) {
    return single.fixedOutputShape(name);
  }

  @Override
  public EngineState newState() {
    return single.newState();
  }

  @Override
  public double cost() {
    return single.cost();
  }

  @Override
  public ComputePlan computePlan() {
    return single.computePlan();
  }

  @Override
  public long copies() {
    return single.copies();
  }

  @Override
  public void close() {
    single.close();
    sequences.close();
  }
}
