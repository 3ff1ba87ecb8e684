package io.github.coreml4j.ort;

import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.ort.proto.Onnx;
import java.util.Locale;

/** Writes the {@link Layout} primitives. */
final class LayoutEmitters {
  private LayoutEmitters() {}

  static void register(Emitters emitters) {
    emitters.add(
        Layout.ShapeOf.class,
        (p, node, w) -> w.cast(w.op("Shape", node).emit(), Onnx.ElementType.INT32));
    emitters.add(
        Layout.Reshape.class,
        (p, node, w) -> withSizes("Reshape", node, w).with("allowzero", true).emit());
    emitters.add(Layout.Tile.class, (p, node, w) -> withSizes("Tile", node, w).emit());
    emitters.add(Layout.Broadcast.class, (p, node, w) -> withSizes("Expand", node, w).emit());
    emitters.add(
        Layout.Squeeze.class,
        (p, node, w) -> w.op("Squeeze", w.name(node.input(0)), w.int64(p.axes())).emit());
    emitters.add(
        Layout.Unsqueeze.class,
        (p, node, w) -> w.op("Unsqueeze", w.name(node.input(0)), w.int64(p.axes())).emit());
    emitters.add(
        Layout.Transpose.class,
        (p, node, w) -> w.op("Transpose", node).with("perm", p.order()).emit());
    emitters.add(
        Layout.Concat.class, (p, node, w) -> w.op("Concat", node).with("axis", p.axis()).emit());
    emitters.add(Layout.Range.class, LayoutEmitters::range);
    emitters.add(
        Layout.Slice.class,
        (p, node, w) -> slice(p, w.name(node.input(0)), w.int64(p.strides()), node, w));
    emitters.add(Layout.Pad.class, LayoutEmitters::pad);
  }

  private static OnnxWriter.Pending withSizes(String type, Node node, OnnxWriter w) {
    return w.op(type, w.name(node.input(0)), w.int64(node.input(1)));
  }

  /** The kernel subtracts in its operands' type, where int32 would wrap. */
  private static String range(Layout.Range range, Node node, OnnxWriter w) {
    if (node.output().element().isFloat()) {
      return w.op("Range", node).emit();
    }
    String[] bounds = node.inputs().stream().map(w::int64).toArray(String[]::new);
    return w.cast(w.op("Range", bounds).emit(), Onnx.ElementType.INT32);
  }

  static String slice(Layout.Slice slice, String x, String strides, Node node, OnnxWriter w) {
    return w.op(
            "Slice",
            x,
            w.int64(node.input(1)),
            w.int64(node.input(2)),
            w.int64(slice.axes()),
            strides)
        .emit();
  }

  private static String pad(Layout.Pad pad, Node node, OnnxWriter w) {
    String amounts =
        w.op("Concat", w.int64(node.input(1)), w.int64(node.input(2))).with("axis", 0).emit();
    return w.op("Pad", w.name(node.input(0)), amounts, w.name(node.input(3)))
        .with("mode", pad.mode().name().toLowerCase(Locale.ROOT))
        .emit();
  }
}
