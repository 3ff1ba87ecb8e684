package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.function.UnaryOperator;

/**
 * Images laid out for reading at points. Points are in pixels, as float32 that broadcasts to
 * (picks, height, width), and results are (picks, channels, height, width).
 *
 * @param rows the channels of each pixel, and a last row that stands for all outside the images
 * @param origins the row at which each picked image starts
 */
record Pixels(GraphBuilder g, Value rows, Value origins, Value height, Value width) {
  /** Picks images by a vector of indices. One that is out of range fails the prediction. */
  static Pixels of(GraphBuilder g, Value images, Value picks, double outside) {
    Value rows = Reshapes.flatten(g, g.moveAxis(images, 1, -1), 3);
    Value starts = g.mul(g.countTo(g.dimension(images, 0)), g.count(images, 2, 4));
    return new Pixels(
        g,
        g.pad(rows, g.ints(0, 0), g.ints(1, 0), g.scalar(outside, rows)),
        g.unsqueeze(g.gather(starts, picks, 0), 1, 2),
        g.dimension(images, 2),
        g.dimension(images, 3));
  }

  Value nearest(Value ys, Value xs) {
    return g.moveAxis(at(g.apply(Unary.ROUND, ys), g.apply(Unary.ROUND, xs)), -1, 1);
  }

  Value linear(Value ys, Value xs) {
    return g.moveAxis(between(ys, y -> between(xs, x -> at(y, x))), -1, 1);
  }

  private Value between(Value points, UnaryOperator<Value> atWhole) {
    Value before = g.apply(Unary.FLOOR, points);
    return Resizing.blend(
        g,
        atWhole.apply(before),
        atWhole.apply(g.apply(Unary.CEIL, points)),
        g.unsqueeze(g.sub(points, before), -1));
  }

  private Value at(Value y, Value x) {
    Value row =
        g.add(
            g.add(origins, g.mul(g.cast(y, ElementType.INT32), width)),
            g.cast(x, ElementType.INT32));
    return g.gather(
        rows, g.select(g.and(isWithin(y, height), isWithin(x, width)), row, g.integer(-1)), 0);
  }

  private Value isWithin(Value point, Value size) {
    return g.and(g.lessEqual(g.scalar(0, point), point), g.less(point, size));
  }
}
