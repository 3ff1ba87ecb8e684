package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.GraphBuilder.Cut;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Operations that take or replace regular parts of a tensor. */
final class Slices {
  private Slices() {}

  static void register(Lowerings ops) {
    ops.add("slice_by_index", (op, g) -> region(op, g).take(g, op.input("x")));
    ops.add(
        "slice_by_size", (op, g) -> bySize(g, op.input("x"), op.input("begin"), op.input("size")));
    ops.add("slice_update", Slices::update);
    ops.add(
        "crop",
        (op, g) -> crop(g, op.input("x"), op.integers("crop_height"), op.integers("crop_width")));
    ops.addMultiple("split", Slices::split);
  }

  /** A cut for every axis, and the axes that an index picks from and so removes. */
  record Region(List<Cut> cuts, List<Integer> picked) {
    /** The masks hold 0 or 1 for each axis. */
    static Region of(
        GraphBuilder g,
        Value x,
        Value begin,
        Value end,
        int[] strides,
        int[] fromStart,
        int[] toEnd,
        int[] pick) {
      List<Cut> cuts = new ArrayList<>();
      List<Integer> picked = new ArrayList<>();
      for (int axis = 0; axis < strides.length; axis++) {
        boolean forward = strides[axis] > 0;
        Value start =
            fromStart[axis] != 0 ? g.integer(forward ? 0 : -1) : g.element(g.vector(begin), axis);
        if (pick[axis] != 0) {
          picked.add(axis);
          cuts.add(new Cut(axis, start, after(g, start), 1));
        } else {
          Value stop =
              toEnd[axis] != 0
                  ? g.integer(forward ? Integer.MAX_VALUE : Integer.MIN_VALUE)
                  : g.element(g.vector(end), axis);
          cuts.add(
              new Cut(
                  axis,
                  start,
                  forward ? stop : backwardEnd(g, start, stop, g.dimension(x, axis)),
                  strides[axis]));
        }
      }
      return new Region(cuts, picked);
    }

    /**
     * Returns the end of a slice of one element. After -1 that is not 0, but the end of the axis.
     */
    private static Value after(GraphBuilder g, Value index) {
      Value next = g.add(index, 1);
      long known = next.knownInts()[0];
      if (known != Value.UNKNOWN) {
        return known == 0 ? g.integer(Integer.MAX_VALUE) : next;
      }
      return g.select(g.equal(next, g.integer(0)), g.integer(Integer.MAX_VALUE), next);
    }

    /**
     * ONNX pulls a start that lies before the axis into it, and takes the greatest integer for the
     * front. In Python both slices are empty, as they are everywhere if they end at the size.
     */
    private static Value backwardEnd(GraphBuilder g, Value start, Value end, Value size) {
      return g.select(g.less(start, g.mul(size, -1)), size, g.min(end, size));
    }

    Value take(GraphBuilder g, Value x) {
      return g.squeeze(g.slice(x, cuts), picked.stream().mapToInt(axis -> axis).toArray());
    }
  }

  private static Region region(Operation op, GraphBuilder g) {
    int rank = op.input("x").rank();
    return Region.of(
        g,
        op.input("x"),
        op.input("begin"),
        op.input("end"),
        op.integers("stride", rank, 1),
        op.integers("begin_mask", rank, 0),
        op.integers("end_mask", rank, 0),
        op.integers("squeeze_mask", rank, 0));
  }

  private static Value update(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    return g.inRegion(
        Layout.Update::new, x, region(op, g).cuts(), g.cast(op.input("update"), x.element()));
  }

  /** A size of -1 reaches the end. */
  private static Value bySize(GraphBuilder g, Value x, Value begin, Value size) {
    List<Cut> cuts = new ArrayList<>();
    for (int axis = 0; axis < x.rank(); axis++) {
      Value first = g.element(g.vector(begin), axis);
      Value length = g.element(g.vector(size), axis);
      // Arithmetic rather than selection, because it folds when the operands are constants.
      Value start = g.add(first, g.mul(isNegative(g, first), g.dimension(x, axis)));
      Value end = g.max(g.add(start, length), g.mul(isNegative(g, length), Integer.MAX_VALUE));
      cuts.add(new Cut(axis, start, end, 1));
    }
    return g.slice(x, cuts);
  }

  private static Value isNegative(GraphBuilder g, Value integer) {
    return g.mul(g.max(g.min(integer, g.integer(0)), g.integer(-1)), -1);
  }

  /** Each pair holds the amounts to drop at the start and at the end. */
  static Value crop(GraphBuilder g, Value x, int[] rows, int[] columns) {
    Value cropped = g.slice(x, -2, rows[0], rows[1] == 0 ? Integer.MAX_VALUE : -rows[1]);
    return g.slice(cropped, -1, columns[0], columns[1] == 0 ? Integer.MAX_VALUE : -columns[1]);
  }

  private static List<Value> split(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    int axis = op.integer("axis");
    return op.has("split_sizes")
        ? split(g, x, axis, op.input("split_sizes"))
        : splitEvenly(g, x, axis, op.outputCount());
  }

  private static List<Value> splitEvenly(GraphBuilder g, Value x, int axis, int parts) {
    Value size = g.floorDiv(g.dimension(x, axis), g.integer(parts));
    return IntStream.range(0, parts)
        .mapToObj(part -> g.slice(x, axis, g.mul(size, part), g.mul(size, part + 1)))
        .toList();
  }

  static List<Value> split(GraphBuilder g, Value x, int axis, Value sizes) {
    Constant fixed = sizes.constant();
    int[] lengths = fixed == null ? null : fixed.toInts();
    List<Value> parts = new ArrayList<>();
    Value start = g.integer(0);
    for (int part = 0; part < sizes.shape().get(0); part++) {
      Value end = g.add(start, lengths == null ? g.element(sizes, part) : g.integer(lengths[part]));
      parts.add(g.slice(x, axis, start, end));
      start = end;
    }
    return parts;
  }
}
