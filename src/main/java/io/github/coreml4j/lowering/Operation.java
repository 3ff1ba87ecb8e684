package io.github.coreml4j.lowering;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.MilSpec.Argument.Binding;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One operation of an ML Program, as its lowering sees it. An accessor without a fallback is for a
 * required parameter, and all but the {@code input} ones are for constants.
 */
final class Operation {
  private final MilSpec.Operation spec;
  private final Scope scope;
  private final int opset;
  private final BiConsumer<MilSpec.Block, Scope> blockLowering;

  Operation(
      MilSpec.Operation spec,
      Scope scope,
      int opset,
      BiConsumer<MilSpec.Block, Scope> blockLowering) {
    this.blockLowering = blockLowering;
    this.spec = spec;
    this.scope = scope;
    this.opset = opset;
  }

  /** Returns the N of the opset CoreMLN: 5 is iOS 15, and 8 is iOS 18. */
  int opset() {
    return opset;
  }

  int outputCount() {
    return spec.getOutputsCount();
  }

  /** Returns the type that the program declares for an output. Its dimensions may be stale. */
  TensorType declaredOutput(int index) {
    return Literals.type(spec.getOutputs(index).getType());
  }

  boolean has(String name) {
    return !bindings(name).isEmpty();
  }

  Value input(String name) {
    return value(binding(name));
  }

  @Nullable Value optionalInput(String name) {
    return has(name) ? input(name) : null;
  }

  /** Returns an input that is a shape. Its length is a rank, which a graph has to know. */
  Value shape(String name) {
    Value shape = input(name);
    if (!shape.shape().isKnown()) {
      throw new Unsupported("a result whose rank depends on the input");
    }
    return shape;
  }

  /** Returns the values of a parameter that takes several. */
  List<Value> inputs(String name) {
    if (!has(name)) {
      throw missing(name);
    }
    return bindings(name).stream().map(this::value).toList();
  }

  /** Gives a new value to the state that a parameter names. */
  void assign(String name, Value value) {
    scope.define(binding(name).getName(), value);
  }

  /** Returns the contents of the states that the operation's blocks write to. */
  List<Value> writtenStates() {
    return stateNames().stream().map(scope::value).toList();
  }

  /**
   * Lowers one of the operation's blocks. The {@link #writtenStates} go in after its arguments, and
   * come out after its results.
   */
  List<Value> runBlock(int index, List<Value> arguments) {
    MilSpec.Block block = spec.getBlocks(index);
    List<String> states = stateNames();
    List<String> names =
        Stream.concat(
                block.getInputsList().stream().map(MilSpec.NamedValueType::getName),
                states.stream())
            .toList();
    if (names.size() != arguments.size()) {
      throw new IllegalArgumentException(
          "a block takes " + names.size() + " values but gets " + arguments.size());
    }
    Scope inner = scope.inner();
    for (int i = 0; i < names.size(); i++) {
      inner.define(names.get(i), arguments.get(i));
    }
    blockLowering.accept(block, inner);
    return Stream.concat(block.getOutputsList().stream(), states.stream())
        .map(inner::value)
        .toList();
  }

  /** Assigns the last values to the {@link #writtenStates}, and returns the others. */
  List<Value> takeStates(List<Value> values) {
    List<String> states = stateNames();
    int results = values.size() - states.size();
    for (int i = 0; i < states.size(); i++) {
      scope.define(states.get(i), values.get(results + i));
    }
    return values.subList(0, results);
  }

  private List<String> stateNames() {
    return withNested(spec)
        .filter(op -> op.getType().equals("write_state"))
        .map(op -> op.getInputsOrThrow("input").getArguments(0).getName())
        .distinct()
        .toList();
  }

  /** Returns an operation and all those in its blocks, at any depth. */
  static Stream<MilSpec.Operation> withNested(MilSpec.Operation op) {
    return Stream.concat(
        Stream.of(op),
        op.getBlocksList().stream()
            .flatMap(block -> block.getOperationsList().stream())
            .flatMap(Operation::withNested));
  }

  Constant constant(String name) {
    Constant constant = input(name).constant();
    if (constant == null) {
      throw new Unsupported("a computed " + name);
    }
    return constant;
  }

  double[] numbers(String name) {
    return constant(name).toDoubles();
  }

  double number(String name) {
    return numbers(name)[0];
  }

  double number(String name, double fallback) {
    return has(name) ? number(name) : fallback;
  }

  int[] integers(String name) {
    return Arrays.stream(numbers(name)).mapToInt(number -> (int) number).toArray();
  }

  /** Returns the integers or, without the parameter, the fallback as often as is asked. */
  int[] integers(String name, int count, int fallback) {
    return has(name) ? integers(name) : IntStream.generate(() -> fallback).limit(count).toArray();
  }

  /** Returns the parameter "axes", without which an operation is for all those of x. */
  int[] axes() {
    return has("axes") ? integers("axes") : IntStream.range(0, input("x").rank()).toArray();
  }

  int integer(String name) {
    return (int) number(name);
  }

  int integer(String name, int fallback) {
    return (int) number(name, fallback);
  }

  boolean flag(String name, boolean fallback) {
    return has(name) ? number(name) != 0 : fallback;
  }

  String text(String name) {
    return literal(name).getImmediateValue().getTensor().getStrings().getValues(0);
  }

  String text(String name, String fallback) {
    return has(name) ? text(name) : fallback;
  }

  /** Returns the constant of an enum that a text names, in any case. */
  <E extends Enum<E>> E choice(String name, E fallback) {
    String text = text(name, fallback.name());
    return Arrays.stream(fallback.getDeclaringClass().getEnumConstants())
        .filter(option -> option.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() -> unsupported(name));
  }

  /** Returns a constant as the program stores it, for one that is not made of numbers. */
  MilSpec.Value literal(String name) {
    Binding binding = binding(name);
    return binding.hasValue() ? binding.getValue() : scope.constant(binding.getName());
  }

  /** Returns the refusal for a parameter's value. */
  Unsupported unsupported(String name) {
    return new Unsupported(name + " " + text(name));
  }

  private Value value(Binding binding) {
    return binding.hasValue() ? scope.value(binding.getValue()) : scope.value(binding.getName());
  }

  private Binding binding(String name) {
    if (!has(name)) {
      throw missing(name);
    }
    return bindings(name).get(0);
  }

  /** The first compression operations carry their operands as attributes. */
  private List<Binding> bindings(String name) {
    if (!spec.containsInputs(name) && spec.containsAttributes(name)) {
      return List.of(Binding.newBuilder().setValue(spec.getAttributesOrThrow(name)).build());
    }
    return spec.getInputsOrDefault(name, MilSpec.Argument.getDefaultInstance()).getArgumentsList();
  }

  private static IllegalArgumentException missing(String name) {
    return new IllegalArgumentException("the parameter " + name + " is missing");
  }
}
