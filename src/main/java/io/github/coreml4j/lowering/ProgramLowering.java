package io.github.coreml4j.lowering;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.UnsupportedModelException;
import io.github.coreml4j.format.BadFile;
import io.github.coreml4j.format.Descriptions;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lowers one function of an ML Program. */
public final class ProgramLowering {
  private static final int FIRST_OPSET = 5;
  private static final int LAST_OPSET = 9;

  private final GraphBuilder g = new GraphBuilder();
  private final Refusals refusals = new Refusals(g);
  private final List<Origin> operations = new ArrayList<>();
  private final Scope outermost;
  private final int opset;
  // Whether the inputs have the shapes that the program was typed for.
  private boolean declaredShapesHold = true;

  private ProgramLowering(ModelFile file, int opset) {
    this.outermost = new Scope(g, new Literals(file));
    this.opset = opset;
  }

  /**
   * The result's constants read from the file, so it must stay open while they are used.
   *
   * @param model the file's specification, or a part of it
   * @throws UnsupportedModelException listing everything that cannot be lowered
   */
  public static Lowered lower(
      ModelFile file, ModelSpec.Model model, Optional<String> functionName) {
    ModelDescription description = Descriptions.describe(model, functionName);
    String name = description.function().isEmpty() ? "main" : description.function();
    MilSpec.Function function = model.getMlProgram().getFunctionsMap().get(name);
    if (function == null || !function.containsBlockSpecializations(function.getOpset())) {
      throw BadFile.because("the program lacks the function \"" + name + "\" that it describes.");
    }
    return new ProgramLowering(file, opset(function.getOpset())).lower(function, description);
  }

  /** A later opset may give an operation another meaning, so none is guessed at. */
  private static int opset(String name) {
    return IntStream.rangeClosed(FIRST_OPSET, LAST_OPSET)
        .filter(number -> name.equals("CoreML" + number))
        .findFirst()
        .orElseThrow(() ->
            new UnsupportedModelException(
                "the portable engine knows the opsets CoreML%s to CoreML%s, not %s. Convert the model for an earlier system."
                    .formatted(FIRST_OPSET, LAST_OPSET, name),
                List.of(name)));
  }

  private Lowered lower(MilSpec.Function function, ModelDescription description) {
    MilSpec.Block block = function.getBlockSpecializationsOrThrow(function.getOpset());
    for (Feature feature : description.inputs()) {
      refusals.attempt(new Origin("input", feature.name()), () -> defineInput(function, feature));
    }
    for (Feature feature : description.states()) {
      refusals.attempt(new Origin("state", feature.name()), () -> defineState(function, feature));
    }
    for (MilSpec.Operation op : block.getOperationsList()) {
      operations.add(origin(op));
      lowerOperation(op, outermost);
    }
    refusals.throwIfAny();

    List<Value> outputs = new ArrayList<>();
    for (Feature feature :
        Stream.concat(description.outputs().stream(), description.states().stream()).toList()) {
      refusals.attempt(
          new Origin("output", feature.name()),
          () -> outputs.add(Edges.output(g, feature, outermost.value(feature.name()))));
    }
    refusals.throwIfAny();
    return new Lowered(description, g.build(outputs), List.copyOf(operations));
  }

  private void defineState(MilSpec.Function function, Feature feature) {
    if (!(feature.type() instanceof FeatureType.Array array
        && array.shapes() instanceof Shapes.Fixed)) {
      throw new IllegalArgumentException("it is " + feature.type() + ", not an array of one shape");
    }
    defineInput(function, feature);
  }

  private void defineInput(MilSpec.Function function, Feature feature) {
    TensorType declared =
        function.getInputsList().stream()
            .filter(input -> input.getName().equals(feature.name()))
            .map(input -> Literals.type(input.getType()))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("the program does not take it"));
    Value input = Edges.input(g, feature, declared.shape());
    if (declared.shape().rank() == 0) {
      input = g.reshape(input);
    }
    declaredShapesHold &= input.shape().commonWith(declared.shape()).equals(declared.shape());
    outermost.define(feature.name(), g.cast(input, declared.element()));
  }

  private static Origin origin(MilSpec.Operation op) {
    return new Origin(op.getType(), op.getOutputsCount() == 0 ? "" : op.getOutputs(0).getName());
  }

  private void lowerBlock(MilSpec.Block block, Scope inner) {
    Origin owner = g.origin();
    block.getOperationsList().forEach(op -> lowerOperation(op, inner));
    g.from(owner);
  }

  private void lowerOperation(MilSpec.Operation op, Scope scope) {
    Origin origin = origin(op);
    if (op.getType().equals("const")) {
      refusals.attempt(
          origin, () -> scope.defineConstant(origin.output(), op.getAttributesOrThrow("val")));
      return;
    }
    Registry.Multiple<Operation> lowering = Lowerings.ALL.find(op.getType());
    if (lowering == null) {
      Operation.withNested(op)
          .map(MilSpec.Operation::getType)
          .filter(type -> !type.equals("const") && Lowerings.ALL.find(type) == null)
          .forEach(refusals::add);
    }
    if (lowering == null
        || !refusals.attempt(
            origin,
            () ->
                defineOutputs(
                    op,
                    lowering.lower(new Operation(op, scope, opset, this::lowerBlock), g),
                    scope))) {
      // Stand-ins let the operations that follow be examined too. The graph is never built.
      for (MilSpec.NamedValueType output : op.getOutputsList()) {
        if (output.getType().hasTensorType()) {
          refusals.attempt(
              origin,
              () -> scope.define(output.getName(), g.input(Literals.type(output.getType()))));
        }
      }
    }
  }

  private void defineOutputs(MilSpec.Operation op, List<Value> results, Scope scope) {
    if (results.size() != op.getOutputsCount()) {
      throw new IllegalArgumentException(
          "it has " + results.size() + " results but names " + op.getOutputsCount());
    }
    for (int i = 0; i < results.size(); i++) {
      MilSpec.NamedValueType output = op.getOutputs(i);
      // A classifier's outputs stand for its scores until they leave the graph.
      boolean scores = op.getType().equals("classify");
      scope.define(
          output.getName(), scores ? results.get(i) : asDeclared(results.get(i), output.getType()));
    }
  }

  /** Disagreeing with the converter about a shape means a wrong answer, so it stops the load. */
  private Value asDeclared(Value result, MilSpec.ValueType type) {
    MilSpec.TensorType tensor = type.getTensorType();
    if (!type.hasTensorType() || tensor.getRank() != tensor.getDimensionsCount()) {
      return result;
    }
    TensorType declared = Literals.type(type);
    // The converter writes a scalar and a vector of one element interchangeably.
    boolean single = declared.shape().count() == 1 && result.shape().count() == 1;
    Value shaped = single ? g.reshape(result, declared.shape().toArray()) : result;
    if (declaredShapesHold && !shaped.shape().agreesWith(declared.shape())) {
      throw new IllegalArgumentException(
          "its result is " + result.shape() + " but is declared as " + declared.shape());
    }
    // Compressed weights of types narrower than a byte may have been widened.
    if (declared.element().bits() < Byte.SIZE) {
      return shaped;
    }
    return g.cast(
        shaped,
        declared.element() == ElementType.FLOAT64 ? ElementType.FLOAT32 : declared.element());
  }
}
