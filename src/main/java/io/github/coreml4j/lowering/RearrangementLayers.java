package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.ints;
import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.sides;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.format.proto.NdLayerSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Layers that move, join, repeat or surround elements. */
final class RearrangementLayers {
  private RearrangementLayers() {}

  static void register(NetworkLowerings layers) {
    layers.add("permute", RearrangementLayers::permute);
    layers.add(
        "transpose",
        (layer, g) -> g.transpose(layer.data(0), ints(layer.spec().getTranspose().getAxesList())));
    layers.add("reverse", RearrangementLayers::reverse);
    layers.add("reorganizeData", (layer, g) -> layer.onImages(x -> reorganize(layer, g, x)));
    layers.add("concat", RearrangementLayers::concat);
    layers.add("concatND", RearrangementLayers::concatNd);
    layers.add(
        "stack",
        (layer, g) -> g.stack(layer.operands(), narrow(layer.spec().getStack().getAxis())));
    layers.add(
        "tile",
        (layer, g) ->
            tile(g, layer.data(0), layer.integers(1, layer.spec().getTile().getRepsList())));
    layers.add("sequenceRepeat", RearrangementLayers::repeatSequence);
    layers.addBatchwise("padding", RearrangementLayers::padPlanes);
    layers.add("constantPad", RearrangementLayers::pad);
  }

  /** The axes are numbered without the batch, which stays in place. */
  private static Value permute(NetworkLayer layer, GraphBuilder g) {
    int[] order =
        Arrays.stream(ints(layer.spec().getPermute().getAxisList()))
            .map(axis -> axis == 0 ? 0 : axis + 1)
            .toArray();
    return order.length == 0
        ? layer.data(0)
        : g.transpose(layer.data(0), order[0], 1, order[1], order[2], order[3]);
  }

  private static Value reverse(NetworkLayer layer, GraphBuilder g) {
    List<Boolean> reversed = layer.spec().getReverse().getReverseDimList();
    return g.reverse(
        layer.data(0), IntStream.range(0, reversed.size()).filter(reversed::get).toArray());
  }

  private static Value reorganize(NetworkLayer layer, GraphBuilder g, Value x) {
    LayerSpec.ReorganizeData p = layer.spec().getReorganizeData();
    int block = narrow(p.getBlockSize());
    return switch (p.getMode()) {
      case SPACE_TO_DEPTH -> Rearrangements.spaceToDepth(g, x, block, false);
      case DEPTH_TO_SPACE -> Rearrangements.depthToSpace(g, x, block, false);
      case PIXEL_SHUFFLE -> Rearrangements.depthToSpace(g, x, block, true);
      case UNRECOGNIZED -> throw unknown("mode");
    };
  }

  private static Value concat(NetworkLayer layer, GraphBuilder g) {
    return layer.spec().getConcat().getSequenceConcat()
        ? g.concat(layer.inputs(), -5)
        : layer.batchwise((step, _) -> g.concat(step.inputs(), -3));
  }

  private static Value concatNd(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.ConcatND p = layer.spec().getConcatND();
    return Rearrangements.concat(g, layer.operands(), narrow(p.getAxis()), p.getInterleave());
  }

  /** Too few counts are for the last axes. */
  private static Value tile(GraphBuilder g, Value x, Value counts) {
    int missing = x.rank() - counts.knownInts().length;
    if (missing < 0) {
      throw new IllegalArgumentException("it repeats more axes than " + x.shape() + " has");
    }
    Value once = g.ints(IntStream.generate(() -> 1).limit(missing).toArray());
    return g.apply(new Layout.Tile(), x, missing == 0 ? counts : g.vector(once, counts));
  }

  private static Value repeatSequence(NetworkLayer layer, GraphBuilder g) {
    int count = Math.max(narrow(layer.spec().getSequenceRepeat().getNRepetitions()), 1);
    return tile(g, layer.data(0), g.ints(count, 1, 1, 1, 1));
  }

  private static Value padPlanes(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.Padding p = layer.spec().getPadding();
    Value x = layer.input(0);
    Padding amounts = Padding.pairs(g, g.ints(sides(p.getPaddingAmounts())));
    Layout.Pad.Mode mode =
        switch (p.getPaddingTypeCase()) {
          case CONSTANT -> Layout.Pad.Mode.CONSTANT;
          case REFLECTION -> Layout.Pad.Mode.REFLECT;
          case REPLICATION -> Layout.Pad.Mode.EDGE;
          case PADDINGTYPE_NOT_SET -> throw unknown("type");
        };
    return g.pad(
        x, amounts.before(), amounts.after(), mode, g.scalar(p.getConstant().getValue(), x));
  }

  private static Value pad(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.ConstantPadding p = layer.spec().getConstantPad();
    Value x = layer.input(0);
    Padding amounts = Padding.pairs(g, layer.integers(1, p.getPadAmountsList()));
    if (p.getPadToGivenOutputSizeMode()) {
      UnaryOperator<Value> shortfall = sizes -> g.max(g.sub(sizes, g.shapeOf(x)), g.integer(0));
      amounts = new Padding(shortfall.apply(amounts.before()), shortfall.apply(amounts.after()));
    }
    return amounts.apply(g, x, p.getValue());
  }
}
