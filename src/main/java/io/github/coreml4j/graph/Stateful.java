package io.github.coreml4j.graph;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Primitives that use a state where it lies. The state is an input of the graph that nothing else
 * takes, and its memory outlives the run.
 *
 * <p>Both take the state, then the starts and ends of a {@link Layout.Slice}. They are put in order
 * by turns: int32 vectors of one element, whose contents mean nothing. Running the nodes in the
 * graph's order is always right.
 */
public final class Stateful {
  /** A cached position counts as hidden if its mask is this far below the row's best. */
  public static final float HIDDEN = 1e4f;

  /** A running maximum cannot start from a block of infinities. */
  public static final float LOWEST_MASK = -1e30f;

  private Stateful() {}

  /** Reads or writes a region of a state. */
  public interface Access extends Primitive.Single {
    Layout.Slice region();

    @Override
    default boolean isParameter(int operand) {
      return operand == 1 || operand == 2;
    }
  }

  /** Gives a copy of the region. Its fourth input is the turn of the last write. */
  public record Read(Layout.Slice region) implements Access {
    @Override
    public TensorType result(List<Value> inputs) {
      return region.result(inputs);
    }
  }

  /**
   * Overwrites the region, and gives the next turn. It also takes what {@link Layout.Update} does,
   * then the turn of the last write, then the results of the reads that must come first.
   */
  public record Write(Layout.Slice region) implements Access {
    /** The index of the first read among the inputs. */
    public static final int READS = 5;

    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(4).type();
    }

    @Override
    public double cost(List<Value> inputs, Value output) {
      return (double) inputs.get(3).shape().leastCount();
    }
  }

  /** Returns the inputs of a graph that its nodes use in place. */
  public static Set<Value> statesOf(Graph graph) {
    Set<Value> states = new LinkedHashSet<>();
    for (Node node : graph.nodes()) {
      if (node.primitive() instanceof Access) {
        states.add(node.input(0));
      } else if (node.primitive() instanceof CachedAttention) {
        states.addAll(node.inputs().subList(1, 3));
      }
    }
    return states;
  }

  /** Returns the indices that an access has along an axis, or null unless they are a known run. */
  public static Layout.Slice.@Nullable Span span(Node access, int axis) {
    Layout.Slice region = ((Access) access.primitive()).region();
    int index = region.axes().indexOf(axis);
    if (index < 0) {
      return new Layout.Slice.Span(0, access.input(0).shape().get(axis));
    }
    return region.strides().get(index) == 1 ? region.span(access.inputs(), index) : null;
  }

  /** Returns whether two accesses could touch the same element. */
  public static boolean mayOverlap(Node first, Node second) {
    return first.input(0).equals(second.input(0))
        && IntStream.range(0, first.input(0).rank())
            .allMatch(axis -> {
              Layout.Slice.Span a = span(first, axis);
              Layout.Slice.Span b = span(second, axis);
              return a == null
                  || b == null
                  || (a.first() < b.first() + b.length() && b.first() < a.first() + a.length());
            });
  }

  /**
   * Attention over a key-value cache, for a batch of one, which first stores the new keys and
   * values in place. Each group of query heads shares a head of the cache. Takes {@link Operands},
   * and gives the result laid out as the queries are.
   *
   * @param seesUpToLast whether the positions that are seen are sure to end with the last new one
   * @param anglesByPosition whether the angles have a row for each position of the cache
   */
  public record CachedAttention(
      int heads, float scale, boolean seesUpToLast, boolean anglesByPosition)
      implements Primitive.Single, Primitive.RowWise {
    private static final int FIRST = 3;
    private static final int MASK = 6;

    @Override
    public TensorType result(List<Value> inputs) {
      return result(heads, inputs);
    }

    /** Needs only the first two inputs. */
    public static TensorType result(int heads, List<Value> inputs) {
      Value packed = inputs.get(0);
      return packed.type().with(packed.shape().with(2, heads * inputs.get(1).shape().get(3)));
    }

    @Override
    public boolean isPerStep(int operand) {
      return operand >= FIRST;
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 4.0 * Math.abs(inputs.get(MASK).shape().get(3));
    }
  }

  /**
   * The inputs of {@link CachedAttention}.
   *
   * @param packed the new queries, keys and values side by side, as (1, positions, heads x width)
   * @param keys float32 (1, cached heads, capacity, width): an input of the graph that nothing else
   *     takes, as the values are too
   * @param first the first position that is written: an int32 scalar, as the next two are
   * @param count how many are written. The step fails unless that is the number of queries.
   * @param seen how many are attended to
   * @param mask float32 and at least {@link #LOWEST_MASK}, as (1, heads or 1, positions or 1, those
   *     seen)
   * @param angles none, or cosines and sines as (rows, width / 2) by which the two halves of each
   *     new query and key are first rotated
   */
  public record Operands(
      Value packed,
      Value keys,
      Value values,
      Value first,
      Value count,
      Value seen,
      Value mask,
      List<Value> angles) {
    public static Operands of(List<Value> x) {
      List<Value> angles = x.subList(7, x.size());
      return new Operands(
          x.get(0), x.get(1), x.get(2), x.get(3), x.get(4), x.get(5), x.get(6), angles);
    }

    public Value[] toArray() {
      return Stream.concat(
              Stream.of(packed, keys, values, first, count, seen, mask), angles.stream())
          .toArray(Value[]::new);
    }
  }
}
