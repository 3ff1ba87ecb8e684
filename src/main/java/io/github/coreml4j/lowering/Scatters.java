package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;

/**
 * Operations that write elements by index. As with gathering, a negative index counts from the end
 * and one out of range fails the prediction. Updates to one place all count, in order.
 */
final class Scatters {
  /** How an update meets the element that is there. */
  enum Mode {
    UPDATE,
    ADD,
    SUB,
    MUL,
    DIV,
    MAX,
    MIN
  }

  private Scatters() {}

  static void register(Lowerings ops) {
    ops.add("scatter", (op, g) -> onAxis(op, g, Scatters::slices));
    ops.add("scatter_along_axis", (op, g) -> onAxis(op, g, Scatters::alongAxis));
    ops.add(
        "scatter_nd",
        (op, g) ->
            byCoordinates(g, op.input("data"), op.input("indices"), op.input("updates"), mode(op)));
  }

  /** {@link #slices} or {@link #alongAxis}. */
  interface AxisScatter {
    Value apply(GraphBuilder g, Value x, Value indices, Value updates, int axis, Mode mode);
  }

  private static Value onAxis(Operation op, GraphBuilder g, AxisScatter scatter) {
    return scatter.apply(
        g,
        op.input("data"),
        op.input("indices"),
        op.input("updates"),
        op.integer("axis", 0),
        mode(op));
  }

  private static Mode mode(Operation op) {
    return op.choice("mode", Mode.ADD);
  }

  /** The inverse of {@link GraphBuilder#gather}. */
  static Value slices(GraphBuilder g, Value x, Value indices, Value updates, int axis, Mode mode) {
    int along = x.shape().axis(axis);
    Value shape =
        g.vector(
            g.dimensions(x, 0, along),
            g.count(indices, 0, indices.rank()),
            g.dimensions(x, along + 1, x.rank()));
    Value spread = g.fill(shape, g.alongAxis(indices, x, along));
    return alongAxis(g, x, spread, g.reshape(updates, shape), along, mode);
  }

  /** The inverse of {@link Gathers#alongAxis}. */
  static Value alongAxis(
      GraphBuilder g, Value x, Value indices, Value updates, int axis, Mode mode) {
    if (mode == Mode.DIV) {
      Value ones = g.fill(g.shapeOf(x), g.scalar(1, x));
      return g.div(x, alongAxis(g, ones, indices, updates, axis, Mode.MUL));
    }
    Indexing.Combine combine =
        switch (mode) {
          case UPDATE -> Indexing.Combine.REPLACE;
          case ADD, SUB -> Indexing.Combine.ADD;
          case MUL, DIV -> Indexing.Combine.MULTIPLY;
          case MAX -> Indexing.Combine.MAXIMUM;
          case MIN -> Indexing.Combine.MINIMUM;
        };
    Value operand = g.cast(updates, x.element());
    return g.apply(
        new Indexing.ScatterElements(x.shape().axis(axis), combine),
        x,
        g.cast(indices, ElementType.INT32),
        mode == Mode.SUB ? g.apply(Elementwise.Unary.NEGATE, operand) : operand);
  }

  /** The inverse of {@link Gathers#byCoordinates}. */
  static Value byCoordinates(GraphBuilder g, Value x, Value indices, Value updates, Mode mode) {
    int depth = indices.shape().get(-1);
    if (depth == Shape.UNKNOWN) {
      depth = x.rank() + indices.rank() - 1 - updates.rank();
    }
    // Looking the rows' numbers up, unlike computing them, checks every coordinate.
    Value numbers = g.reshape(g.countTo(g.count(x, 0, depth)), g.dimensions(x, 0, depth));
    Value coordinates =
        g.reshape(indices, g.vector(g.count(indices, 0, indices.rank() - 1), g.integer(depth)));
    Value rows = Gathers.byCoordinates(g, numbers, coordinates, 0);
    return g.reshape(
        slices(g, Reshapes.flatten(g, x, depth), rows, updates, 0, mode), g.shapeOf(x));
  }
}
