package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The amounts before and after each spatial axis, as two vectors. They are constants unless they
 * depend on a dimension that only run time tells.
 */
record Padding(Value before, Value after) {

  /** Reads {@code pad_type} and {@code pad}. */
  static Padding of(Operation op, GraphBuilder g, Value x, Window window) {
    return switch (op.text("pad_type", "valid").toLowerCase(Locale.ROOT)) {
      case "valid" -> none(g, window.rank());
      case "custom" -> op.has("pad") ? pairs(g, op.input("pad")) : none(g, window.rank());
      case "same" -> same(g, x, window, false);
      case "same_lower" -> same(g, x, window, true);
      default -> throw op.unsupported("pad_type");
    };
  }

  static Padding none(GraphBuilder g, int axes) {
    return new Padding(g.ints(new int[axes]), g.ints(new int[axes]));
  }

  /** Splits a vector that holds the two amounts of each axis in turn. */
  static Padding pairs(GraphBuilder g, Value amounts) {
    IntFunction<Value> everyOther =
        first ->
            g.slice(
                amounts,
                List.of(
                    new GraphBuilder.Cut(0, g.integer(first), g.integer(Integer.MAX_VALUE), 2)));
    return new Padding(everyOther.apply(0), everyOther.apply(1));
  }

  /** Pads so that the output has the input's size divided by the stride, rounded up. */
  static Padding same(GraphBuilder g, Value x, Window window, boolean oddOneBefore) {
    Value[] totals = new Value[window.rank()];
    for (int axis = 0; axis < totals.length; axis++) {
      Value last = lastStart(g, g.dimension(x, axis + 2), window.strides().get(axis));
      totals[axis] = g.max(g.sub(g.integer(window.extent(axis) - 1), last), g.integer(0));
    }
    return halves(g, g.vector(totals), oddOneBefore);
  }

  static Padding halves(GraphBuilder g, Value totals, boolean oddOneBefore) {
    Value smaller = g.floorDiv(totals, g.integer(2));
    Value larger = g.sub(totals, smaller);
    return oddOneBefore ? new Padding(larger, smaller) : new Padding(smaller, larger);
  }

  /** Returns how far before the last element the last window starts. */
  private static Value lastStart(GraphBuilder g, Value size, int stride) {
    return stride == 1
        ? g.integer(0)
        : g.combine(Elementwise.Binary.MODULO, g.add(size, -1), g.integer(stride));
  }

  /** Returns this with more after each axis. */
  Padding extended(GraphBuilder g, Value amounts) {
    return new Padding(before, g.add(after, amounts));
  }

  /** Returns the window with this padding, or null if the amounts are not constant. */
  @Nullable Window into(Window window) {
    Constant first = before.constant();
    Constant second = after.constant();
    return first == null || second == null ? null : window.padded(first.toInts(), second.toInts());
  }

  Value apply(GraphBuilder g, Value x, double filler) {
    return g.pad(x, before, after, g.scalar(filler, x));
  }
}
