package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.stream.IntStream;

/** Operations that move, join, repeat or surround elements. */
final class Rearrangements {
  private Rearrangements() {}

  static void register(Lowerings ops) {
    ops.add("transpose", (op, g) -> g.transpose(op.input("x"), op.integers("perm")));
    ops.add(
        "concat",
        (op, g) ->
            concat(g, op.inputs("values"), op.integer("axis"), op.flag("interleave", false)));
    ops.add("stack", (op, g) -> g.stack(op.inputs("values"), op.integer("axis")));
    ops.add(
        "tile", (op, g) -> g.apply(new Layout.Tile(), op.input("x"), g.vector(op.input("reps"))));
    ops.add("reverse", (op, g) -> g.reverse(op.input("x"), op.axes()));
    ops.add("space_to_batch", Rearrangements::spaceToBatch);
    ops.add("batch_to_space", Rearrangements::batchToSpace);
    ops.add("pad", Rearrangements::pad);
    ops.add(
        "depth_to_space",
        (op, g) -> depthToSpace(g, op.input("x"), op.integer("block_size"), false));
    ops.add(
        "pixel_shuffle",
        (op, g) -> depthToSpace(g, op.input("x"), op.integer("upscale_factor"), true));
    ops.add(
        "space_to_depth",
        (op, g) -> spaceToDepth(g, op.input("x"), op.integer("block_size"), false));
    ops.add(
        "pixel_unshuffle",
        (op, g) -> spaceToDepth(g, op.input("x"), op.integer("downscale_factor"), true));
  }

  static Value concat(GraphBuilder g, List<Value> values, int axis, boolean interleave) {
    List<Value> parts =
        values.stream().map(part -> part.rank() == 0 ? g.unsqueeze(part, 0) : part).toList();
    if (!interleave) {
      return g.concat(parts, axis);
    }
    Value first = parts.get(0);
    int along = first.shape().axis(axis);
    Value length = g.mul(g.dimension(first, along), parts.size());
    return g.reshape(
        g.stack(parts, along + 1),
        g.vector(
            g.dimensions(first, 0, along), length, g.dimensions(first, along + 1, first.rank())));
  }

  private static Value pad(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Padding amounts = Padding.pairs(g, op.input("pad"));
    Layout.Pad.Mode mode =
        switch (op.text("mode", "constant")) {
          case "constant" -> Layout.Pad.Mode.CONSTANT;
          case "reflect" -> Layout.Pad.Mode.REFLECT;
          case "replicate" -> Layout.Pad.Mode.EDGE;
          default -> throw op.unsupported("mode");
        };
    return g.pad(
        x, amounts.before(), amounts.after(), mode, g.scalar(op.number("constant_val", 0), x));
  }

  private static Value spaceToBatch(Operation op, GraphBuilder g) {
    Value x = Padding.pairs(g, g.reshape(op.input("paddings"), -1)).apply(g, op.input("x"), 0);
    Value block = op.input("block_shape");
    Value plane = g.floorDiv(g.dimensions(x, 2, 4), block);
    Value batch = g.mul(g.dimension(x, 0), g.mul(g.element(block, 0), g.element(block, 1)));
    return g.reshape(
        g.transpose(inBlocks(g, x, block), 3, 5, 0, 1, 2, 4),
        g.vector(batch, g.dimension(x, 1), plane));
  }

  private static Value batchToSpace(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Value block = op.input("block_shape");
    Value batch = g.floorDiv(g.dimension(x, 0), g.mul(g.element(block, 0), g.element(block, 1)));
    Value blocks = g.reshape(x, g.vector(block, batch, g.dimensions(x, 1, 4)));
    Value plane = g.mul(g.dimensions(x, 2, 4), block);
    Value whole =
        g.reshape(g.transpose(blocks, 2, 3, 4, 0, 5, 1), g.vector(batch, g.dimension(x, 1), plane));
    Padding crops = Padding.pairs(g, g.reshape(op.input("crops"), -1));
    Value end = g.sub(plane, crops.after());
    return g.slice(
        whole,
        IntStream.range(0, 2)
            .mapToObj(i ->
                new GraphBuilder.Cut(2 + i, g.element(crops.before(), i), g.element(end, i), 1))
            .toList());
  }

  /** Splits the height and the width each into an axis of blocks and one within a block. */
  private static Value inBlocks(GraphBuilder g, Value x, Value block) {
    Value plane = g.floorDiv(g.dimensions(x, 2, 4), block);
    return g.reshape(
        x,
        g.vector(
            g.dimensions(x, 0, 2),
            g.element(plane, 0),
            g.element(block, 0),
            g.element(plane, 1),
            g.element(block, 1)));
  }

  /**
   * Spreads channels over blocks of pixels. The channel index varies slowest or, otherwise,
   * fastest.
   */
  static Value depthToSpace(GraphBuilder g, Value x, int block, boolean channelFirst) {
    Value batch = g.dimension(x, 0);
    Value channels = g.floorDiv(g.dimension(x, 1), g.integer(block * block));
    Value plane = g.dimensions(x, 2, 4);
    Value moved =
        channelFirst
            ? g.transpose(
                g.reshape(x, g.vector(batch, channels, g.ints(block, block), plane)),
                0,
                1,
                4,
                2,
                5,
                3)
            : g.transpose(
                g.reshape(x, g.vector(batch, g.ints(block, block), channels, plane)),
                0,
                3,
                4,
                1,
                5,
                2);
    return g.reshape(moved, g.vector(batch, channels, g.mul(plane, block)));
  }

  /** The inverse of {@link #depthToSpace}. */
  static Value spaceToDepth(GraphBuilder g, Value x, int block, boolean channelFirst) {
    Value size = g.ints(block, block);
    Value plane = g.floorDiv(g.dimensions(x, 2, 4), size);
    Value blocks = inBlocks(g, x, size);
    Value moved =
        channelFirst
            ? g.transpose(blocks, 0, 1, 3, 5, 2, 4)
            : g.transpose(blocks, 0, 3, 5, 1, 2, 4);
    return g.reshape(
        moved, g.vector(g.dimension(x, 0), g.mul(g.dimension(x, 1), block * block), plane));
  }
}
