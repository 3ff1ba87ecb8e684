package io.github.coreml4j.ort;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Precision;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.ort.proto.Onnx;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a graph as an ONNX model, and is the vocabulary that {@link Emitters} do that in. */
final class OnnxWriter {
  static final String MICROSOFT = "com.microsoft";

  /** Stands for an optional input that is left out. */
  static final String ABSENT = "";

  private static final int IR_VERSION = 9;
  private static final int OPSET = 20;

  private final Onnx.Graph.Builder graph = Onnx.Graph.newBuilder().setName("model");
  // Where nodes go. Constants all go to the outermost graph, which alone can have external ones.
  private Onnx.Graph.Builder current = graph;
  private final Forecaster forecaster;
  private SizeGuards guards;
  private Accesses accesses = new Accesses(this);
  private final Initializers initializers;
  private final Precision precision;
  private final List<Value> inputs;
  // Each input's index, also under the values that stand for it in a branch.
  private final Map<Value, Integer> indices = new HashMap<>();
  // The latest name of each input, in its own type.
  private List<String> contents = new ArrayList<>();
  // The outputs in the current graph that are written over an input, with that input's index.
  private Map<String, Integer> inPlace = new LinkedHashMap<>();
  private final Map<Value, String> names = new HashMap<>();
  private Origin origin = new Origin("input", "");
  private int counter;
  // What stands for an operand of the node that is being written.
  private Map<Value, String> guarded = Map.of();

  /**
   * A graph in ONNX.
   *
   * @param inPlace the further outputs that must be the memory of an input, with that input's index
   * @param forecast must pass before each run, since the model has no guards for what it covers
   */
  record Written(Onnx.Model model, Map<String, Integer> inPlace, SizeForecast forecast) {}

  private OnnxWriter(Graph source, Initializers initializers, Precision precision) {
    this.inputs = source.inputs();
    this.initializers = initializers;
    this.precision = precision;
    this.forecaster = new Forecaster(source);
    this.guards = new SizeGuards(this, source);
  }

  static String inputName(int index) {
    return "i" + index;
  }

  static String outputName(int index) {
    return "o" + index;
  }

  /** Inputs and outputs have the graph's own types, and everything between them has carriers. */
  static Written write(Graph source, Initializers initializers, Precision precision) {
    OnnxWriter w = new OnnxWriter(source, initializers, precision);
    Set<Value> computedWith = computedWith(source);
    for (int i = 0; i < source.inputs().size(); i++) {
      Value input = source.inputs().get(i);
      w.graph.addInput(info(inputName(i), input.element(), input.shape()));
      w.indices.put(input, i);
      w.contents.add(inputName(i));
      // A cast runs even if nothing takes its result, and would read the whole of a state.
      if (Carriers.of(input.element()) == input.element() || computedWith.contains(input)) {
        w.names.put(input, w.convert(inputName(i), input.element(), Carriers.of(input.element())));
      }
    }
    source.nodes().forEach(w::emit);
    for (int i = 0; i < source.outputs().size(); i++) {
      Value output = source.outputs().get(i);
      String result = w.convert(w.name(output), Carriers.of(output.element()), output.element());
      w.add(w.op("Identity", result), List.of(outputName(i)));
      w.graph.addOutput(info(outputName(i), output.element(), output.shape()));
    }
    w.inPlace.forEach((name, input) -> w.graph.addOutput(w.likeInput(name, input)));
    Onnx.Model model =
        Onnx.Model.newBuilder()
            .setIrVersion(IR_VERSION)
            .addOpsetImport(Onnx.Model.OperatorSet.newBuilder().setDomain("").setVersion(OPSET))
            .addOpsetImport(Onnx.Model.OperatorSet.newBuilder().setDomain(MICROSOFT).setVersion(1))
            .setGraph(w.graph)
            .build();
    return new Written(model, w.inPlace, w.forecaster.forecast());
  }

  /** Returns the values that a graph takes in any other way than as a state. */
  private static Set<Value> computedWith(Graph graph) {
    Set<Value> taken = new HashSet<>(graph.outputs());
    for (Node node : graph.nodes()) {
      List<Value> operands = node.inputs();
      if (node.primitive() instanceof Control.Branch branch) {
        taken.add(operands.get(0));
        for (Graph side : List.of(branch.whenTrue(), branch.whenFalse())) {
          Set<Value> inside = computedWith(side);
          IntStream.range(1, operands.size())
              .filter(i -> inside.contains(side.inputs().get(i - 1)))
              .forEach(i -> taken.add(operands.get(i)));
        }
      } else {
        operands.stream()
            .skip(node.primitive() instanceof Stateful.Access ? 1 : 0)
            .forEach(taken::add);
      }
    }
    return taken;
  }

  private Onnx.ValueInfo likeInput(String name, int index) {
    return info(name, inputs.get(index).element(), inputs.get(index).shape());
  }

  Precision precision() {
    return precision;
  }

  /** Returns those of the current graph. */
  Accesses accesses() {
    return accesses;
  }

  /** Returns the name of what an input holds by now, in its own type. */
  String contents(Value input) {
    return contents.get(requireNonNull(indices.get(input)));
  }

  /** Has a node's output written over an input. */
  void overwrite(Value input, String output) {
    overwrite(requireNonNull(indices.get(input)), output);
  }

  private void overwrite(int input, String output) {
    contents.set(input, output);
    inPlace.put(output, input);
  }

  /** One side of a branch, with the outputs that it writes over each input, in order. */
  private record Side(Onnx.Graph graph, Map<Integer, List<String>> overwrites) {}

  /**
   * Writes a choice between two graphs, and returns the names of its results. What either writes
   * over an input is a further output of both, since only outputs can be given their memory.
   */
  List<String> branch(Control.Branch branch, List<Value> operands) {
    List<Value> shared = operands.subList(1, operands.size());
    List<Side> sides = List.of(side(branch.whenTrue(), shared), side(branch.whenFalse(), shared));
    Map<Integer, Integer> counts = new TreeMap<>();
    sides.forEach(s -> s.overwrites().forEach((i, all) -> counts.merge(i, all.size(), Math::max)));
    List<Integer> overwritten = new ArrayList<>();
    counts.forEach((input, count) -> overwritten.addAll(Collections.nCopies(count, input)));
    int results = branch.whenTrue().outputs().size();
    List<String> outputs =
        op("If", name(operands.get(0)))
            .with("then_branch", withOverwrites(sides.get(0), counts))
            .with("else_branch", withOverwrites(sides.get(1), counts))
            .emit(results + overwritten.size());
    for (int i = 0; i < overwritten.size(); i++) {
      overwrite(overwritten.get(i), outputs.get(results + i));
    }
    return outputs.subList(0, results);
  }

  private Side side(Graph source, List<Value> operands) {
    List<String> outerContents = contents;
    Map<String, Integer> outerInPlace = inPlace;
    contents = new ArrayList<>(contents);
    inPlace = new LinkedHashMap<>();
    List<String> given = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Value operand = operands.get(i);
      Integer index = indices.get(operand);
      if (index != null) {
        indices.put(source.inputs().get(i), index);
      }
      given.add(index != null ? names.getOrDefault(operand, ABSENT) : name(operand));
    }
    Side side = new Side(subgraph(source, List.of(), given), new HashMap<>());
    inPlace.forEach((name, input) ->
        side.overwrites().computeIfAbsent(input, _ -> new ArrayList<>()).add(name));
    contents = outerContents;
    inPlace = outerInPlace;
    return side;
  }

  private Onnx.Graph withOverwrites(Side side, Map<Integer, Integer> counts) {
    Onnx.Graph.Builder outer = current;
    current = side.graph().toBuilder();
    counts.forEach((input, count) -> {
      List<String> own = side.overwrites().getOrDefault(input, List.of());
      String latest = contents.get(input);
      for (int i = 0; i < count; i++) {
        latest = i < own.size() ? own.get(i) : op("Identity", latest).emit();
        current.addOutput(likeInput(latest, input));
      }
    });
    Onnx.Graph written = current.build();
    current = outer;
    return written;
  }

  private void emit(Node node) {
    origin = node.origin();
    guarded = guards.guarded(node, forecaster.covers(node));
    List<String> results = Emitters.ALL.emit(node, this);
    guarded = Map.of();
    for (int i = 0; i < results.size(); i++) {
      names.put(node.outputs().get(i), results.get(i));
    }
  }

  /** Declares an input for {@link #subgraph}. */
  Onnx.ValueInfo parameter(Onnx.ElementType element, Shape shape) {
    return info(newName(), element, shape);
  }

  /**
   * Writes a graph within the current one, in carrier types throughout.
   *
   * @param inputs names for the source's inputs: of parameters, or of values outside
   */
  Onnx.Graph subgraph(Graph source, List<Onnx.ValueInfo> parameters, List<String> inputs) {
    Onnx.Graph.Builder outer = current;
    Origin outerOrigin = origin;
    Accesses outerAccesses = accesses;
    accesses = new Accesses(this);
    Map<Value, String> hidden = new HashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      Value input = source.inputs().get(i);
      String before = names.put(input, inputs.get(i));
      if (before != null) {
        hidden.put(input, before);
      }
    }
    current = Onnx.Graph.newBuilder().setName(newName()).addAllInput(parameters);
    SizeGuards outerGuards = guards;
    guards = new SizeGuards(this, source);
    source.nodes().forEach(this::emit);
    guards = outerGuards;
    for (Value output : source.outputs()) {
      current.addOutput(
          info(op("Identity", name(output)).emit(), Carriers.of(output.element()), output.shape()));
    }
    Onnx.Graph written = current.build();
    names.putAll(hidden);
    origin = outerOrigin;
    accesses = outerAccesses;
    current = outer;
    return written;
  }

  private static Onnx.ValueInfo info(String name, ElementType element, Shape shape) {
    return info(name, Carriers.exact(element), shape);
  }

  private static Onnx.ValueInfo info(String name, Onnx.ElementType element, Shape shape) {
    Onnx.ValueInfo.Shape.Builder dimensions = Onnx.ValueInfo.Shape.newBuilder();
    for (int size : shape.toArray()) {
      Onnx.ValueInfo.Dimension.Builder dimension = dimensions.addDimBuilder();
      if (size != Shape.UNKNOWN) {
        dimension.setDimValue(size);
      }
    }
    Onnx.ValueInfo.Builder info = Onnx.ValueInfo.newBuilder().setName(name);
    info.getTypeBuilder().getTensorTypeBuilder().setElemType(element).setShape(dimensions);
    return info.build();
  }

  /** Returns the name of a value in its carrier type. */
  String name(Value value) {
    if (guarded.containsKey(value)) {
      return guarded.get(value);
    }
    return names.computeIfAbsent(
        value, _ -> constant(requireNonNull(value.constant()), Carriers.of(value.element())));
  }

  List<String> names(List<Value> values) {
    return values.stream().map(this::name).toList();
  }

  /** Adds a constant in a carrier type. */
  String constant(Constant constant, ElementType carrier) {
    return initializers.add(newName(), constant, carrier, graph::addInitializer);
  }

  String scalar(double value, ElementType carrier) {
    return constant(Constant.of(carrier, Shape.SCALAR, value), carrier);
  }

  /** Returns the name of an integer value as int64, which ONNX wants for shapes and indices. */
  String int64(Value value) {
    Constant constant = value.constant();
    return constant == null || value.rank() > 1 || guarded.containsKey(value)
        ? cast(name(value), Onnx.ElementType.INT64)
        : int64(value.shape().toArray(), constant.toInts());
  }

  String int64(int scalar) {
    return int64(new int[0], new int[] {scalar});
  }

  String int64(List<Integer> values) {
    return int64(new int[] {values.size()}, values.stream().mapToInt(value -> value).toArray());
  }

  private String int64(int[] shape, int[] values) {
    return initializers.int64(newName(), shape, values, graph::addInitializer);
  }

  /** Returns the dimensions from one axis up to, but without, another, as int64. */
  String dimensions(Value x, int from, int to) {
    Shape shape = x.shape().range(from, to);
    return shape.isKnown()
        ? int64(Arrays.stream(shape.toArray()).boxed().toList())
        : op("Shape", name(x)).with("start", from).with("end", to).emit();
  }

  String cast(String input, Onnx.ElementType to) {
    return op("Cast", input).with("to", to.getNumber()).emit();
  }

  String convert(String input, ElementType from, ElementType to) {
    return from == to ? input : cast(input, Carriers.exact(to));
  }

  /** Starts a node whose inputs are named. */
  Pending op(String type, String... inputs) {
    return new Pending(Onnx.Node.newBuilder().setOpType(type).addAllInput(List.of(inputs)));
  }

  /** Starts a node whose inputs are those of one of the graph's. */
  Pending op(String type, Node node) {
    return op(type, names(node.inputs()).toArray(String[]::new));
  }

  private void add(Pending pending, List<String> outputs) {
    current.addNode(
        pending.node.setName(origin + pending.mark + " #" + counter++).addAllOutput(outputs));
  }

  private String newName() {
    return "v" + counter++;
  }

  /** An ONNX node that is still taking attributes. */
  final class Pending {
    private final Onnx.Node.Builder node;
    private String mark = "";

    private Pending(Onnx.Node.Builder node) {
      this.node = node;
    }

    /** Adds to the node's name. */
    Pending marked(String suffix) {
      mark = suffix;
      return this;
    }

    Pending in(String domain) {
      node.setDomain(domain);
      return this;
    }

    Pending with(String name, int value) {
      attribute(name, Onnx.Attribute.Kind.INT).setI(value);
      return this;
    }

    Pending with(String name, boolean value) {
      return with(name, value ? 1 : 0);
    }

    Pending with(String name, float value) {
      attribute(name, Onnx.Attribute.Kind.FLOAT).setF(value);
      return this;
    }

    Pending with(String name, String value) {
      attribute(name, Onnx.Attribute.Kind.STRING).setS(value);
      return this;
    }

    Pending with(String name, List<Integer> values) {
      attribute(name, Onnx.Attribute.Kind.INTS)
          .addAllInts(values.stream().map(Integer::longValue).toList());
      return this;
    }

    Pending with(String name, Onnx.Graph value) {
      attribute(name, Onnx.Attribute.Kind.GRAPH).setG(value);
      return this;
    }

    Pending withTexts(String name, List<String> values) {
      attribute(name, Onnx.Attribute.Kind.STRINGS).addAllStrings(values);
      return this;
    }

    /** ONNX has no empty list, so that leaves the attribute out. */
    Pending withFloats(String name, List<Float> values) {
      if (!values.isEmpty()) {
        attribute(name, Onnx.Attribute.Kind.FLOATS).addAllFloats(values);
      }
      return this;
    }

    private Onnx.Attribute.Builder attribute(String name, Onnx.Attribute.Kind kind) {
      return node.addAttributeBuilder().setName(name).setType(kind);
    }

    /** Adds the node, and returns the name of its output. */
    String emit() {
      return emit(1).get(0);
    }

    List<String> emit(int outputCount) {
      List<String> outputs = Stream.generate(OnnxWriter.this::newName).limit(outputCount).toList();
      add(this, outputs);
      return outputs;
    }

    /** Leaves out the optional outputs that are not wanted. */
    List<String> emit(boolean... wanted) {
      List<String> outputs =
          IntStream.range(0, wanted.length).mapToObj(i -> wanted[i] ? newName() : ABSENT).toList();
      add(this, outputs);
      return outputs;
    }
  }
}
