package io.github.coreml4j.graph;

import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Elementwise.Predicate;
import io.github.coreml4j.graph.Elementwise.Unary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shorthand for primitives. Negative axes count from the end, operands of different types are cast
 * to a common one, and what would change nothing adds no node.
 */
public final class GraphBuilder extends NodeBuilder {

  // Constants

  public Value ints(int... values) {
    return constant(
        Constant.of(
            ElementType.INT32,
            Shape.of(values.length),
            Arrays.stream(values).asDoubleStream().toArray()));
  }

  public Value integer(int value) {
    return constant(Constant.of(ElementType.INT32, Shape.SCALAR, value));
  }

  /**
   * Returns a scalar that can meet another value. For float16 it keeps float32's range and digits.
   */
  public Value scalar(double value, Value like) {
    ElementType element = like.element().isFloat() ? ElementType.FLOAT32 : like.element();
    return cast(constant(Constant.of(element, Shape.SCALAR, value)), like.element());
  }

  public Value fill(Value shape, Value scalar) {
    return apply(new Layout.Broadcast(), scalar, cast(shape, ElementType.INT32));
  }

  /** Returns 0, 1, 2 and so on, up to but without a scalar. */
  public Value countTo(Value end) {
    return apply(new Layout.Range(), integer(0), cast(end, ElementType.INT32), integer(1));
  }

  // Elementwise

  public Value cast(Value x, ElementType to) {
    return x.element() == to ? x : apply(new Elementwise.Cast(to), x);
  }

  /** Casts to the first floating-point type among the values, or else to int32 if they differ. */
  public List<Value> unify(List<Value> values) {
    List<ElementType> types = values.stream().map(Value::element).distinct().toList();
    ElementType common =
        types.stream()
            .filter(ElementType::isFloat)
            .findFirst()
            .orElse(types.size() == 1 ? types.get(0) : ElementType.INT32);
    return values.stream().map(value -> cast(value, common)).toList();
  }

  /** Adds a node whose operands all have to be of one type. */
  public Value combine(Primitive.Single primitive, Value... operands) {
    return applyAll(primitive, unify(List.of(operands))).get(0);
  }

  public Value add(Value a, Value b) {
    return combine(Binary.ADD, a, b);
  }

  public Value add(Value x, double term) {
    return term == 0 ? x : add(x, scalar(term, x));
  }

  public Value sub(Value a, Value b) {
    return combine(Binary.SUBTRACT, a, b);
  }

  public Value mul(Value a, Value b) {
    return combine(Binary.MULTIPLY, a, b);
  }

  public Value mul(Value x, double factor) {
    return factor == 1 ? x : mul(x, scalar(factor, x));
  }

  public Value div(Value a, Value b) {
    return combine(Binary.DIVIDE, a, b);
  }

  public Value floorDiv(Value a, Value b) {
    return combine(Binary.FLOOR_DIVIDE, a, b);
  }

  public Value min(Value a, Value b) {
    return combine(Binary.MINIMUM, a, b);
  }

  public Value max(Value a, Value b) {
    return combine(Binary.MAXIMUM, a, b);
  }

  public Value square(Value x) {
    return mul(x, x);
  }

  public Value sqrt(Value x) {
    return apply(Unary.SQRT, x);
  }

  public Value exp(Value x) {
    return apply(Unary.EXP, x);
  }

  public Value log(Value x) {
    return apply(Unary.LOG, x);
  }

  public Value abs(Value x) {
    return apply(Unary.ABS, x);
  }

  public Value relu(Value x) {
    return apply(Unary.RELU, x);
  }

  public Value reciprocal(Value x) {
    return div(scalar(1, x), x);
  }

  public Value equal(Value a, Value b) {
    return combine(Predicate.EQUAL, a, b);
  }

  public Value less(Value a, Value b) {
    return combine(Predicate.LESS, a, b);
  }

  public Value lessEqual(Value a, Value b) {
    return combine(Predicate.LESS_EQUAL, a, b);
  }

  public Value and(Value a, Value b) {
    return apply(Predicate.AND, a, b);
  }

  public Value select(Value condition, Value whenTrue, Value whenFalse) {
    List<Value> choices = unify(List.of(whenTrue, whenFalse));
    return apply(
        new Elementwise.Select(),
        cast(condition, ElementType.BOOL),
        choices.get(0),
        choices.get(1));
  }

  // Shapes

  public Value shapeOf(Value x) {
    return apply(new Layout.ShapeOf(), x);
  }

  /** Returns the dimensions from one axis up to, but without, another, as a vector. */
  public Value dimensions(Value x, int from, int to) {
    return slice(shapeOf(x), 0, from, to);
  }

  /** Returns one dimension as a scalar. */
  public Value dimension(Value x, int axis) {
    return element(shapeOf(x), x.shape().axis(axis));
  }

  /** Returns whether two values are sure to have one shape at run time. */
  public boolean sameShape(Value a, Value b) {
    return lineage.sameShape(a, b);
  }

  /** Returns one element of a vector as a scalar. */
  public Value element(Value vector, int index) {
    return gather(vector, integer(index), 0);
  }

  /** Joins integer scalars and vectors into one vector, such as a shape. */
  public Value vector(Value... parts) {
    return concat(
        Arrays.stream(parts)
            .map(part -> cast(part.rank() == 0 ? unsqueeze(part, 0) : part, ElementType.INT32))
            .toList(),
        0);
  }

  /** Returns the product of the dimensions from one axis up to, but without, another. */
  public Value count(Value x, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(axis -> dimension(x, axis))
        .reduce(this::mul)
        .orElse(integer(1));
  }

  // Layout

  public Value reshape(Value x, int... shape) {
    return reshape(x, ints(shape));
  }

  public Value reshape(Value x, Value shape) {
    Value target = cast(shape, ElementType.INT32);
    Shape result = new Layout.Reshape().result(List.of(x, target)).shape();
    // With one dimension open, -1 says the same and spares computing the shape at run time.
    int[] sizes = result.toArray();
    boolean implied = Arrays.stream(sizes).filter(size -> size <= 0).count() <= 1;
    Value source = x;
    for (Node view = producer(x);
        view != null && view.primitive() instanceof Layout.View;
        view = producer(source)) {
      source = view.input(0);
    }
    if (implied && source.shape().equals(result)) {
      return source;
    }
    return apply(new Layout.Reshape(), source, implied ? ints(sizes) : target);
  }

  public Value squeeze(Value x, int... axes) {
    return axes.length == 0 ? x : apply(new Layout.Squeeze(Shape.axes(x.rank(), axes)), x);
  }

  /** The axes are positions in the result. */
  public Value unsqueeze(Value x, int... axes) {
    return axes.length == 0
        ? x
        : apply(new Layout.Unsqueeze(Shape.axes(x.rank() + axes.length, axes)), x);
  }

  /**
   * Shapes a scalar, or a vector with an element per index of one axis, so that it broadcasts over
   * x.
   */
  public Value alongAxis(Value vector, Value x, int axis) {
    return vector.rank() == 0
        ? vector
        : unsqueeze(
            reshape(vector, -1), IntStream.range(1, x.rank() - x.shape().axis(axis)).toArray());
  }

  public Value transpose(Value x, int... order) {
    int[] axes = Arrays.stream(order).map(x.shape()::axis).toArray();
    Node before = producer(x);
    if (before != null && before.primitive() instanceof Layout.Transpose earlier) {
      return transpose(before.input(0), Arrays.stream(axes).map(earlier.order()::get).toArray());
    }
    return Arrays.equals(axes, IntStream.range(0, x.rank()).toArray())
        ? x
        : apply(new Layout.Transpose(Arrays.stream(axes).boxed().toList()), x);
  }

  /** Moves one axis to another position, keeping the order of the rest. */
  public Value moveAxis(Value x, int from, int to) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, x.rank()).boxed().toList());
    order.add(x.shape().axis(to), order.remove(/* index */ x.shape().axis(from)));
    return transpose(x, order.stream().mapToInt(axis -> axis).toArray());
  }

  public Value concat(List<Value> parts, int axis) {
    return parts.size() == 1
        ? parts.get(0)
        : applyAll(new Layout.Concat(parts.get(0).shape().axis(axis)), unify(parts)).get(0);
  }

  public Value stack(List<Value> parts, int axis) {
    return concat(parts.stream().map(part -> unsqueeze(part, axis)).toList(), axis);
  }

  public Value slice(Value x, int axis, int start, int end) {
    return slice(x, axis, integer(start), integer(end));
  }

  public Value slice(Value x, int axis, Value start, Value end) {
    return slice(x, List.of(new Cut(axis, start, end, 1)));
  }

  /** Part of one axis, as in Python. Integer.MAX_VALUE and MIN_VALUE reach past either end. */
  public record Cut(int axis, Value start, Value end, int stride) {
    public Cut along(int otherAxis) {
      return new Cut(otherAxis, start, end, stride);
    }
  }

  public Value slice(Value x, List<Cut> cuts) {
    return cuts.stream().allMatch(cut -> takesAll(x, cut)) ? x : inRegion(slice -> slice, x, cuts);
  }

  /** Adds a node that takes x, the starts and the ends of a region, and then any other operands. */
  public Value inRegion(
      Function<Layout.Slice, Primitive> primitive, Value x, List<Cut> cuts, Value... others) {
    List<Cut> needed = cuts.stream().filter(cut -> !takesAll(x, cut)).toList();
    if (needed.isEmpty()) {
      needed = List.of(new Cut(0, integer(0), integer(Integer.MAX_VALUE), 1));
    }
    Layout.Slice region =
        new Layout.Slice(
            needed.stream().map(cut -> x.shape().axis(cut.axis())).toList(),
            needed.stream().map(Cut::stride).toList());
    Value starts = vector(needed.stream().map(Cut::start).toArray(Value[]::new));
    Value ends = vector(needed.stream().map(Cut::end).toArray(Value[]::new));
    List<Value> operands = Stream.concat(Stream.of(x, starts, ends), Stream.of(others)).toList();
    return applyAll(primitive.apply(region), operands).get(0);
  }

  /** The inverse of {@link #inRegion}, given its node's inputs. */
  public List<Cut> cuts(Layout.Slice region, List<Value> inputs) {
    return IntStream.range(0, region.axes().size())
        .mapToObj(i ->
            new Cut(
                region.axes().get(i),
                element(inputs.get(1), i),
                element(inputs.get(2), i),
                region.strides().get(i)))
        .filter(cut -> !takesAll(inputs.get(0), cut))
        .toList();
  }

  private static boolean takesAll(Value x, Cut cut) {
    int size = x.shape().get(cut.axis());
    return cut.stride() == 1
        && cut.start().knownInts()[0] == 0
        && cut.end().knownInts()[0] >= (size == Shape.UNKNOWN ? Integer.MAX_VALUE : size);
  }

  public Value reverse(Value x, int... axes) {
    return slice(
        x,
        Shape.axes(x.rank(), axes).stream()
            .map(axis -> new Cut(axis, integer(-1), integer(Integer.MIN_VALUE), -1))
            .toList());
  }

  /** Pads the last axes, as many as the amounts have elements, with a scalar. */
  public Value pad(Value x, Value before, Value after, Value scalar) {
    return pad(x, before, after, Layout.Pad.Mode.CONSTANT, scalar);
  }

  /** The scalar counts only in constant mode. */
  public Value pad(Value x, Value before, Value after, Layout.Pad.Mode mode, Value scalar) {
    if (Arrays.stream(vector(before, after).knownInts()).allMatch(amount -> amount == 0)) {
      return x;
    }
    if (before.knownInts().length > x.rank()) {
      throw new IllegalArgumentException("more axes are padded than " + x.shape() + " has");
    }
    Value leading = ints(new int[x.rank() - before.knownInts().length]);
    return apply(
        new Layout.Pad(mode),
        x,
        vector(leading, before),
        vector(leading, after),
        cast(scalar, x.element()));
  }

  public Value gather(Value x, Value indices, int axis) {
    if (Value.isTracked(x.type())
        && x.rank() == 1
        && x.element() == ElementType.INT32
        && indices.rank() == 0
        && indices.constant() != null
        && indices.knownInts()[0] >= 0
        && indices.knownInts()[0] < x.shape().get(0)) {
      return elementAtSource(lineage.identity(x, (int) indices.knownInts()[0]));
    }
    return apply(new Indexing.Gather(x.shape().axis(axis)), x, cast(indices, ElementType.INT32));
  }

  private Value elementAtSource(Object identity) {
    if (identity instanceof Lineage.Axis origin) {
      return apply(new Indexing.Gather(0), shapeOf(origin.value()), integer(origin.index()));
    }
    if (identity instanceof Lineage.Element source) {
      return source.vector().rank() == 0
          ? source.vector()
          : apply(new Indexing.Gather(0), source.vector(), integer(source.index()));
    }
    return integer(((Long) identity).intValue());
  }

  // Reductions and products

  /** Keeps the axes, with size 1. */
  public Value reduce(Reduction.Reduce.Kind kind, Value x, int... axes) {
    return axes.length == 0 ? x : apply(new Reduction.Reduce(kind, Shape.axes(x.rank(), axes)), x);
  }

  public Value sum(Value x, int... axes) {
    return reduce(Reduction.Reduce.Kind.SUM, x, axes);
  }

  public Value mean(Value x, int... axes) {
    return reduce(Reduction.Reduce.Kind.MEAN, x, axes);
  }

  public Value softmax(Value x, int axis) {
    return apply(new Reduction.Softmax(x.shape().axis(axis)), x);
  }

  /** Multiplies as NumPy does: a vector on the left is a row, and one on the right a column. */
  public Value matMul(Value left, boolean transposeLeft, Value right, boolean transposeRight) {
    if (left.rank() == 1) {
      Value product = matMul(unsqueeze(left, 0), false, right, transposeRight);
      return squeeze(product, right.rank() == 1 ? -1 : -2);
    }
    if (right.rank() == 1) {
      return squeeze(matMul(left, transposeLeft, unsqueeze(right, 1), false), -1);
    }
    return combine(new Dense.MatMul(transposeLeft, transposeRight), left, right);
  }

  /** Returns x times the transposed weights, which are (outputs, inputs), plus the bias. */
  public Value linear(Value x, Value weights, @Nullable Value bias) {
    if (bias != null && bias.rank() == 1 && x.rank() > 1 && x.element().isFloat()) {
      return combine(new Dense.MatMul(false, true), x, weights, bias);
    }
    Value product = matMul(x, false, weights, true);
    return bias == null ? product : add(product, bias);
  }
}
