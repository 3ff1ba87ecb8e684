package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;

/** Writes the {@link Layout} primitives, as arithmetic on positions. */
final class Movements {
  private Movements() {}

  static void register(Families families) {
    Families.Access aligned = Families.Access.ALIGNED;
    families.addFormula(Layout.Reshape.class, aligned, Movements::view);
    families.addFormula(Layout.Squeeze.class, aligned, Movements::view);
    families.addFormula(Layout.Unsqueeze.class, aligned, Movements::view);
    families.addFormula(
        Layout.Broadcast.class,
        aligned,
        (p, node, at, w) -> w.readBroadcast(node.input(0), node.output().shape(), at));
    Families.Access moved = Families.Access.MOVED;
    families.addFormula(Layout.Transpose.class, moved, Movements::transpose);
    families.addFormula(Layout.Pad.class, moved, Movements::pad);
    families.addFormula(Layout.Concat.class, moved, Movements::concat);
    families.addFormula(Layout.Range.class, moved, Movements::range);
    families.addFormula(Layout.Tile.class, Families.Access.REPEATED, Movements::tile);
  }

  /** Returns whether a node only picks among the elements of its operands, or counts. */
  static boolean isMovement(Node node) {
    return node.primitive() instanceof Stateful.Read || node.isOf(Layout.class);
  }

  /** Returns the axis along which a value's neighbours are likely to be neighbours in memory. */
  static int innermostAxis(Value value, Stage stage) {
    Node node = stage.generator().inlined(value, stage.fused());
    if (node != null && node.inputs().get(0).rank() == value.rank()) {
      int inner = innermostAxis(node.input(0), stage);
      if (node.primitive() instanceof Layout.Transpose transpose) {
        return transpose.order().indexOf(inner);
      }
      if (node.primitive() instanceof Elementwise.Cast) {
        return inner;
      }
    }
    return value.rank() - 1;
  }

  private static String view(Layout.View view, Node node, Index at, Writer w) {
    return w.read(node.input(0), at);
  }

  private static String transpose(Layout.Transpose transpose, Node node, Index at, Writer w) {
    Index[] to = w.coordinates(node.output(), at);
    Index[] from = new Index[to.length];
    for (int axis = 0; axis < to.length; axis++) {
      from[transpose.order().get(axis)] = to[axis];
    }
    return w.read(node.input(0), from);
  }

  private static String pad(Layout.Pad pad, Node node, Index at, Writer w) {
    Value x = node.input(0);
    long[] before = node.input(1).knownInts();
    long[] after = node.input(2).knownInts();
    Index[] from = w.coordinates(node.output(), at);
    List<String> inside = new ArrayList<>();
    for (int axis = 0; axis < from.length; axis++) {
      int size = x.shape().get(axis);
      from[axis] = from[axis].plus(-before[axis]);
      if (before[axis] <= 0 && after[axis] <= 0) {
        continue;
      }
      if (pad.mode() == Layout.Pad.Mode.CONSTANT) {
        w.require(inside, from[axis], size);
      } else {
        from[axis] =
            size <= 1 ? Index.ZERO : turnBack(pad.mode(), from[axis], before[axis], size, w);
      }
    }
    return inside.isEmpty()
        ? w.read(x, from)
        : w.choose(
            Writer.typeOf(x), inside, () -> w.read(x, from), w.read(node.input(3), Index.ZERO));
  }

  private static Index turnBack(
      Layout.Pad.Mode mode, Index outside, long before, int size, Writer w) {
    String last = w.number(size - 1L);
    if (mode == Layout.Pad.Mode.EDGE) {
      return w.position(
          "cml_minimum(cml_maximum((int)%s, 0), (int)%s)".formatted(w.text(outside), last), size);
    }
    long period = 2L * (size - 1);
    Index positive = outside.plus(Math.ceilDiv(Math.max(before, 0), period) * period);
    String phase = w.let("uint", w.text(positive) + " % (2u * " + last + ")");
    return w.position("%1$s > %2$s ? 2u * %2$s - %1$s : %1$s".formatted(phase, last), size);
  }

  private static String concat(Layout.Concat concat, Node node, Index at, Writer w) {
    int axis = concat.axis();
    Shape shape = node.output().shape();
    Index[] to = w.split(at, Rows.around(shape, axis));
    String result = w.declare(Writer.typeOf(node.output()), "0");
    long first = 0;
    for (Value part : node.inputs()) {
      int length = part.shape().get(axis);
      Index along = to[1].plus(-first);
      Index from = Index.join(new Index[] {to[0], along, to[2]}, Rows.around(part.shape(), axis));
      w.when(w.within(along, length), () -> w.line("%s = %s;", result, w.read(part, from)));
      first += length;
    }
    return result;
  }

  private static String tile(Layout.Tile tile, Node node, Index at, Writer w) {
    Shape shape = node.input(0).shape();
    Index[] from = w.coordinates(node.output(), at);
    for (int axis = 0; axis < from.length; axis++) {
      int size = shape.get(axis);
      from[axis] = w.split(from[axis], node.output().shape().get(axis) / size, size)[1];
    }
    return w.read(node.input(0), from);
  }

  private static String range(Layout.Range range, Node node, Index at, Writer w) {
    ElementType element = node.output().element();
    String steps = "(" + Writer.typeOf(node.output()) + ")" + w.text(at);
    String distance =
        Arithmetic.combine(Binary.MULTIPLY, element, steps, w.read(node.input(2), Index.ZERO));
    return Arithmetic.combine(Binary.ADD, element, w.read(node.input(0), Index.ZERO), distance);
  }
}
