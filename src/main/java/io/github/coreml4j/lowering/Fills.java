package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Value;

/** Operations that make tensors from shapes, counts and patterns. */
final class Fills {
  private Fills() {}

  static void register(Lowerings ops) {
    ops.add("fill", (op, g) -> g.fill(op.shape("shape"), filler(op, g)));
    ops.add("fill_like", (op, g) -> g.fill(g.shapeOf(op.input("ref_tensor")), filler(op, g)));
    ops.add("range_1d", (op, g) -> range(g, op.input("start"), op.input("end"), op.input("step")));
    ops.add("one_hot", Fills::oneHot);
    ops.add(
        "band_part",
        (op, g) -> bandPart(g, op.input("x"), op.integer("lower", -1), op.integer("upper", -1)));
  }

  private static Value filler(Operation op, GraphBuilder g) {
    return op.has("value") ? g.reshape(op.input("value")) : g.integer(0);
  }

  static Value range(GraphBuilder g, Value start, Value end, Value step) {
    return g.combine(new Layout.Range(), g.reshape(start), g.reshape(end), g.reshape(step));
  }

  private static Value oneHot(Operation op, GraphBuilder g) {
    return oneHot(
        g,
        op.input("indices"),
        op.input("one_hot_vector_size"),
        op.integer("axis", -1),
        op.has("on_value") ? op.input("on_value") : g.integer(1),
        op.has("off_value") ? op.input("off_value") : g.integer(0));
  }

  static Value oneHot(GraphBuilder g, Value indices, Value size, int axis, Value on, Value off) {
    Value spread = g.unsqueeze(indices, axis);
    return g.select(
        g.equal(spread, g.alongAxis(g.countTo(g.reshape(size)), spread, axis)), on, off);
  }

  /**
   * Zeroes what lies more than the given number of diagonals below or above. A negative one keeps
   * all.
   */
  static Value bandPart(GraphBuilder g, Value x, int lower, int upper) {
    return diagonals(
        g, x, lower < 0 ? Integer.MIN_VALUE : -lower, upper < 0 ? Integer.MAX_VALUE : upper);
  }

  /** Zeroes all but a run of diagonals, which count upward from the main one. */
  static Value diagonals(GraphBuilder g, Value x, int first, int last) {
    Value above =
        g.sub(g.countTo(g.dimension(x, -1)), g.unsqueeze(g.countTo(g.dimension(x, -2)), 1));
    Value inside = g.and(g.lessEqual(g.integer(first), above), g.lessEqual(above, g.integer(last)));
    return g.select(inside, x, g.scalar(0, x));
  }
}
