package io.github.coreml4j.lowering;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One layer and its inputs, as a lowering sees them.
 *
 * <p>A network computes everything in floats, even shapes and indices. Short vectors of whole
 * numbers stay int32 here while that changes no result, since only then does the graph follow
 * dimensions through the network's own arithmetic on shapes.
 */
final class NetworkLayer {
  /** Enough for any shape, or pair of paddings per axis. */
  private static final int SHORT_VECTOR = 16;

  private final NetworkSpec.Layer spec;
  private final List<Value> inputs;
  private final GraphBuilder g;
  private final NetworkSequenceAxis sequenceAxis;

  NetworkLayer(
      NetworkSpec.Layer spec,
      List<Value> inputs,
      GraphBuilder g,
      NetworkSequenceAxis sequenceAxis) {
    this.spec = spec;
    this.inputs = inputs;
    this.g = g;
    this.sequenceAxis = sequenceAxis;
  }

  /** Gives a layer's result the form in which layers take it: a network has no scalars. */
  static Value asBlob(GraphBuilder g, Value result) {
    Value blob = result.rank() == 0 ? g.unsqueeze(result, 0) : result;
    boolean stays = blob.element() == ElementType.INT32 ? isShort(blob) : blob.constant() != null;
    return stays ? blob : g.cast(blob, ElementType.FLOAT32);
  }

  private static boolean isShort(Value x) {
    return x.rank() == 1 && x.shape().isKnown() && x.shape().count() <= SHORT_VECTOR;
  }

  NetworkSpec.Layer spec() {
    return spec;
  }

  boolean has(int index) {
    return index < inputs.size();
  }

  /** Returns an input in whichever type it has, for a layer that only moves its elements. */
  Value data(int index) {
    if (!has(index)) {
      throw new IllegalArgumentException(
          "it needs at least " + (index + 1) + " inputs but has " + inputs.size());
    }
    return inputs.get(index);
  }

  /** Returns an input as float32. */
  Value input(int index) {
    return g.cast(data(index), ElementType.FLOAT32);
  }

  /** Returns every input as float32. There is at least one. */
  List<Value> inputs() {
    return each(this::input);
  }

  /** Returns every input as int32 if this is arithmetic on shapes, and else as float32. */
  List<Value> operands() {
    boolean onShapes =
        inputs.stream().anyMatch(input -> !input.element().isFloat())
            && inputs.stream().allMatch(NetworkLayer::isWhole);
    return onShapes ? each(this::integers) : inputs();
  }

  private List<Value> each(IntFunction<Value> input) {
    return IntStream.range(0, Math.max(inputs.size(), 1)).mapToObj(input).toList();
  }

  private static boolean isWhole(Value x) {
    Constant constant = x.constant();
    return !x.element().isFloat()
        || (constant != null
            && isShort(x)
            && Arrays.stream(constant.toDoubles()).allMatch(n -> n == (short) n));
  }

  /** Returns an input that holds sizes or indices as int32. */
  Value integers(int index) {
    Value x = data(index);
    Constant constant = x.constant();
    if (constant != null && constant.count() <= SHORT_VECTOR) {
      return g.constant(Constant.of(ElementType.INT32, x.shape(), constant.toDoubles()));
    }
    // As a float the largest int32, which stands for "to the end", is one too large and would wrap.
    boolean mayBeBounds = x.element().isFloat() && isShort(x);
    return g.cast(
        mayBeBounds ? Arithmetic.clip(g, x, Integer.MIN_VALUE, Math.nextDown(0x1p31f)) : x,
        ElementType.INT32);
  }

  /** Returns an input that holds a shape. Its length is a rank, and a graph's ranks are fixed. */
  Value shape(int index) {
    if (!data(index).shape().isKnown()) {
      throw new Unsupported("a rank that only run time tells");
    }
    return g.reshape(integers(index), -1);
  }

  /** Returns an optional input that replaces a parameter, as an int32 vector. */
  Value integers(int index, List<Long> parameter) {
    return has(index) ? g.reshape(integers(index), -1) : g.ints(ints(parameter));
  }

  /** Returns an optional input that replaces a parameter, as an int32 scalar. */
  Value integer(int index, long parameter) {
    return g.reshape(integers(index, List.of(parameter)));
  }

  /** Returns an optional input that replaces a parameter, as a float32 scalar. */
  Value number(int index, double parameter) {
    return has(index) ? g.reshape(input(index)) : number(g, parameter);
  }

  static Value number(GraphBuilder g, double parameter) {
    return g.constant(Constant.of(ElementType.FLOAT32, Shape.SCALAR, parameter));
  }

  /** Lowers a layer to which all axes but the last three are batch axes. */
  Value batchwise(Registry.Single<NetworkLayer> lowering) {
    if (inputs.stream().noneMatch(sequenceAxis::wasAddedTo)
        || !inputs.stream().allMatch(NetworkSequenceAxis::isSingleStep)) {
      return lowering.lower(this, g);
    }
    List<Value> steps = inputs.stream().map(sequenceAxis::remove).toList();
    return sequenceAxis.add(
        asBlob(g, lowering.lower(new NetworkLayer(spec, steps, g, sequenceAxis), g)));
  }

  /** Applies a function of (batch, channel, height, width) to the first input, of any rank. */
  Value onImages(UnaryOperator<Value> function) {
    Value x = input(0);
    if (x.rank() == 4) {
      return function.apply(x);
    }
    if (NetworkSequenceAxis.isSingleStep(x)) {
      return sequenceAxis.add(function.apply(sequenceAxis.remove(x)));
    }
    int channel = x.shape().axis(-3);
    Value images =
        function.apply(
            g.reshape(x, g.vector(g.count(x, 0, channel), g.dimensions(x, channel, x.rank()))));
    return g.reshape(images, g.vector(g.dimensions(x, 0, channel), g.dimensions(images, 1, 4)));
  }

  /** Converters write the largest int64 for "to the end", so numbers out of range saturate. */
  static int narrow(long parameter) {
    return Math.clamp(parameter, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  static int[] ints(List<Long> parameter) {
    return parameter.stream().mapToInt(NetworkLayer::narrow).toArray();
  }

  /** Reads a parameter that has a height and a width, or neither. */
  static int[] pair(List<Long> parameter, int unset) {
    if (!parameter.isEmpty() && parameter.size() != 2) {
      throw new IllegalArgumentException("expected a height and a width but got " + parameter);
    }
    return parameter.isEmpty() ? new int[] {unset, unset} : ints(parameter);
  }

  /** Returns the amounts at the top, bottom, left and right. */
  static int[] sides(LayerSpec.BorderAmounts border) {
    return switch (border.getBorderAmountsCount()) {
      case 0 -> new int[4];
      case 2 ->
          ints(
              border.getBorderAmountsList().stream()
                  .flatMap(edges -> Stream.of(edges.getStartEdgeSize(), edges.getEndEdgeSize()))
                  .toList());
      default -> throw new IllegalArgumentException("its border is not of a height and a width");
    };
  }

  /** The format cannot tell 0 from a number that was never set. */
  static double orDefault(double parameter, double unset) {
    return parameter == 0 ? unset : parameter;
  }

  static Unsupported unknown(String parameter) {
    return new Unsupported("an unknown " + parameter);
  }
}
