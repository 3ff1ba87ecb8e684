package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineState;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.lowering.Lowered;
import io.github.coreml4j.memory.JavaCpp;
import io.github.coreml4j.memory.LinkFailures;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A lowered model on its back end. */
final class GraphModel implements PortableModel {
  /**
   * A node's own overhead, in arithmetic operations, and the most that a quick model may cost with
   * it.
   */
  private static final double NODE_COST = 2_000;

  private static final double QUICK_COST = 50_000;

  private final ModelDescription description;
  private final boolean quick;
  private final double cost;
  private final Compiled compiled;
  private final List<TensorType> inputTypes;
  private final List<TensorType> outputTypes;
  // There are never more than the calls that may be in progress at once.
  private final Queue<Workspace> idleWorkspaces = new ConcurrentLinkedQueue<>();
  private final LongAdder copies = new LongAdder();

  /** Keeps nothing of the graph, whose constants are gone after loading. */
  private GraphModel(Lowered lowered, Compiled compiled) {
    this.description = lowered.description();
    this.inputTypes = types(lowered.graph().inputs(), description.inputs());
    this.outputTypes = types(lowered.graph().outputs(), description.outputs());
    Graph graph = lowered.graph();
    double edges =
        Stream.concat(graph.inputs().stream(), graph.outputs().stream())
            .mapToDouble(value -> value.shape().leastCount())
            .sum();
    this.compiled = compiled;
    this.cost = graph.cost();
    this.quick =
        graph.isStatic()
            && cost + edges + NODE_COST * graph.nodes().size() < QUICK_COST
            && compiled.plan().steps().stream()
                .flatMap(step -> step.preferred().stream())
                .allMatch(ComputePlan.Device.CPU::equals);
  }

  static GraphModel compile(Lowered lowered, ModelOptions options) {
    return compile(List.of(lowered), options, true).get(0);
  }

  /** Takes what {@link Compiled#of} does. */
  static List<GraphModel> compile(List<Lowered> functions, ModelOptions options, boolean alone) {
    try {
      JavaCpp.load();
      List<Compiled> all = Compiled.of(functions, options, alone);
      return IntStream.range(0, all.size())
          .mapToObj(i -> new GraphModel(functions.get(i), all.get(i)))
          .toList();
    } catch (ModelException e) {
      // Passes and back ends work out now what they would otherwise meet in a prediction.
      throw e.stage() == ModelException.Stage.LOAD
          ? e
          : new ModelException(ModelException.Stage.LOAD, requireNonNull(e.getMessage()), e);
    } catch (LinkageError e) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the portable engine needs com.microsoft.onnxruntime:onnxruntime and org.bytedeco:javacpp-platform,"
              + " with native libraries for this system, but they did not load: "
              + LinkFailures.explain(e),
          e);
    }
  }

  private static List<TensorType> types(List<Value> values, List<Feature> features) {
    return values.stream().limit(features.size()).map(Value::type).toList();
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
    return compiled.executable().concurrency();
  }

  @Override
  public Map<String, Object> predict(
      Map<String, Object> inputs, @Nullable EngineState state, Abort abort) {
    Tensor[] tensors = new Tensor[inputTypes.size()];
    for (int i = 0; i < tensors.length; i++) {
      Feature feature = description.inputs().get(i);
      Object given = inputs.get(feature.name());
      tensors[i] = given != null ? FeatureTensors.toTensor(feature, given) : zeros(i);
    }
    Workspace idle = idleWorkspaces.poll();
    Workspace workspace =
        idle != null
            ? idle
            : new Workspace(compiled.executable(), inputTypes.size(), outputTypes.size());
    try {
      Tensor[] results = workspace.run(tensors, (GraphState) state, abort);
      Map<String, Object> outputs = new LinkedHashMap<>();
      for (int i = 0; i < results.length; i++) {
        Feature feature = description.outputs().get(i);
        outputs.put(feature.name(), FeatureTensors.toValue(description, feature, results[i]));
      }
      return outputs;
    } finally {
      idleWorkspaces.add(workspace);
    }
  }

  /** Stands in for an optional input that has no default value. */
  private Tensor zeros(int input) {
    TensorType type = inputTypes.get(input);
    Shape shape = type.shape();
    return Tensor.filled(
        type.element().toDataType(),
        0,
        Shape.of(shape.rank(), axis -> Math.abs(shape.get(axis))).toArray());
  }

  @Override
  public Optional<int[]> fixedOutputShape(String name) {
    Shape shape = outputTypes.get(description.outputs().indexOf(description.output(name))).shape();
    return shape.isKnown() ? Optional.of(shape.toArray()) : Optional.empty();
  }

  @Override
  public EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    return new GraphBinding(
        compiled.executable(),
        inOrder(inputs, description.inputs()),
        inOrder(outputs, description.outputs()),
        (GraphState) state,
        copies);
  }

  private static List<TensorBuffer> inOrder(
      Map<String, TensorBuffer> buffers, List<Feature> features) {
    return features.stream().map(feature -> requireNonNull(buffers.get(feature.name()))).toList();
  }

  @Override
  public EngineState newState() {
    return new GraphState(description.states(), compiled.views(), compiled.keepers());
  }

  @Override
  public double cost() {
    return cost;
  }

  @Override
  public ComputePlan computePlan() {
    return compiled.plan();
  }

  @Override
  public long copies() {
    return copies.sum();
  }

  @Override
  public void close() {
    idleWorkspaces.forEach(Workspace::close);
    idleWorkspaces.clear();
    compiled.close();
  }
}
