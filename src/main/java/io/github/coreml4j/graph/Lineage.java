package io.github.coreml4j.graph;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which unknown dimensions are one and the same, by tracing each to the value where it
 * first appears. Whatever is computed from a dimension can then be shared by all the layers that
 * have it.
 */
public final class Lineage {
  /** One axis of one value. */
  record Axis(Value value, int index) {}

  /** One element of a short int32 vector, or a scalar. */
  record Element(Value vector, int index) {}

  private final Map<Axis, Axis> origins = new HashMap<>();
  // For the elements that are copies: an Axis if they are a dimension, or else an Element.
  private final Map<Element, Object> identities = new HashMap<>();

  Lineage() {}

  public static Lineage of(Graph graph) {
    Lineage lineage = new Lineage();
    graph.nodes().forEach(lineage::record);
    return lineage;
  }

  Axis origin(Value value, int index) {
    Axis axis = new Axis(value, index);
    return origins.getOrDefault(axis, axis);
  }

  /** Returns for a dimension what {@link #identity} does for an element. */
  public Object dimension(Value value, int axis) {
    int size = value.shape().get(axis);
    return size == Shape.UNKNOWN ? origin(value, axis) : (Object) (long) size;
  }

  /** Returns whether two dimensions are sure to be equal. */
  public boolean same(Value a, int axisOfA, Value b, int axisOfB) {
    return dimension(a, axisOfA).equals(dimension(b, axisOfB));
  }

  /** Returns whether two values are sure to have one shape at run time. */
  public boolean sameShape(Value a, Value b) {
    return a.rank() == b.rank()
        && IntStream.range(0, a.rank()).allMatch(axis -> same(a, axis, b, axis));
  }

  /**
   * Returns what is equal for two elements of short integer vectors only if they are. That of a
   * known element is its {@link Long}.
   */
  public Object identity(Value vector, int index) {
    long known = vector.knownInts()[index];
    Element element = new Element(vector, index);
    return known != Value.UNKNOWN ? known : identities.getOrDefault(element, element);
  }

  /**
   * Adds to a folded result what holds for any dimension: it is not negative, and goes once into
   * itself. The converter spells PyTorch's {@code expand} with both.
   */
  long @Nullable [] refine(Primitive primitive, List<Value> inputs, long @Nullable [] known) {
    boolean divides = primitive == Elementwise.Binary.DIVIDE;
    if (known != null && (divides || primitive == Elementwise.Predicate.EQUAL)) {
      for (int i = 0; i < known.length; i++) {
        Object other = broadcast(inputs.get(1), i);
        if (broadcast(inputs.get(0), i) instanceof Axis size
            && (divides ? size.equals(other) : other instanceof Long number && number < 0)) {
          known[i] = divides ? 1 : 0;
        }
      }
    }
    return known;
  }

  private Object broadcast(Value vector, int index) {
    return identity(vector, index % (int) vector.shape().count());
  }

  /** Returns the identity of the element that one of a node's is a copy of, or null for none. */
  private @Nullable Object copied(Node node, int index) {
    Primitive primitive = node.primitive();
    if (primitive instanceof Layout.ShapeOf) {
      return origin(node.input(0), index);
    }
    if (!node.inputs().stream().allMatch(input -> Value.isTracked(input.type()))) {
      return null;
    }
    if (primitive instanceof Layout.View) {
      return identity(node.input(0), index);
    }
    if (primitive instanceof Elementwise.Cast cast) {
      // The converter passes dimensions through 16 bits, trusting that they fit.
      return cast.to().bits() >= Short.SIZE && identity(node.input(0), index) instanceof Axis size
          ? size
          : null;
    }
    if (primitive instanceof Layout.Concat) {
      int rest = index;
      for (Value part : node.inputs()) {
        if (rest < part.shape().get(0)) {
          return identity(part, rest);
        }
        rest -= part.shape().get(0);
      }
    }
    if (primitive instanceof Indexing.Gather) {
      long at = node.input(1).knownInts()[index];
      return at >= 0 && at < node.input(0).shape().get(0)
          ? identity(node.input(0), (int) at)
          : null;
    }
    if (primitive instanceof Elementwise.Select
        && broadcast(node.input(0), index) instanceof Long condition) {
      return broadcast(node.input(condition != 0 ? 1 : 2), index);
    }
    return null;
  }

  void record(Node node) {
    Value output = node.output();
    for (int i = 0; output.isFoldable() && i < output.shape().count(); i++) {
      Object identity = copied(node, i);
      if (identity != null) {
        identities.put(new Element(output, i), identity);
      }
    }
    boolean alike = node.primitive() instanceof Primitive.RowWise;
    for (Value result : alike ? node.outputs() : List.of(output)) {
      for (int axis : unknownAxes(result)) {
        List<Axis> sources = sources(node, axis).distinct().toList();
        if (sources.size() == 1) {
          origins.put(new Axis(result, axis), sources.get(0));
        }
      }
    }
  }

  /**
   * Returns the unknown dimensions that decide one of the output's, or none if that cannot be said.
   */
  private Stream<Axis> sources(Node node, int axis) {
    Primitive primitive = node.primitive();
    Value output = node.output();
    if (primitive instanceof Layout.Transpose transpose) {
      return Stream.of(origin(node.input(0), transpose.order().get(axis)));
    }
    if (primitive instanceof Control.Branch branch) {
      return Stream.of(branch.whenTrue(), branch.whenFalse()).map(side -> origin(side, node, axis));
    }
    if (primitive instanceof Layout.Reshape && identity(node.input(1), axis) instanceof Axis size) {
      return Stream.of(size);
    }
    if (primitive instanceof Layout.View) {
      Value x = node.input(0);
      boolean alone = unknownAxes(x).length == 1 && unknownAxes(output).length == 1;
      return alone && x.shape().leastCount() == output.shape().leastCount()
          ? Stream.of(origin(x, unknownAxes(x)[0]))
          : Stream.empty();
    }
    if (node.isOf(Elementwise.class)) {
      int fromEnd = output.rank() - axis;
      return node.inputs().stream()
          .filter(x -> x.rank() >= fromEnd && x.shape().get(-fromEnd) == Shape.UNKNOWN)
          .map(x -> origin(x, x.rank() - fromEnd));
    }
    if (primitive instanceof Reduction.Reduce
        || (primitive instanceof Layout.Slice slice && !slice.axes().contains(axis))
        || (primitive instanceof Layout.Concat concat && concat.axis() != axis)) {
      return Stream.of(origin(node.input(0), axis));
    }
    boolean keepsRows =
        primitive instanceof Primitive.RowWise
            || (primitive instanceof Dense.MatMul product
                && !product.transposeLeft()
                && node.input(1).rank() == 2);
    return keepsRows && axis < output.rank() - 1
        ? Stream.of(origin(node.input(0), axis))
        : Stream.empty();
  }

  /** Traces a dimension of a branch's first result through one side, if it comes from outside. */
  private Axis origin(Graph side, Node branch, int axis) {
    Axis inner = of(side).origin(side.outputs().get(0), axis);
    int input = side.inputs().indexOf(inner.value());
    return input < 0
        ? new Axis(branch.output(), axis)
        : origin(branch.input(1 + input), inner.index());
  }

  private static int[] unknownAxes(Value value) {
    return IntStream.range(0, value.rank())
        .filter(axis -> value.shape().get(axis) == Shape.UNKNOWN)
        .toArray();
  }
}
