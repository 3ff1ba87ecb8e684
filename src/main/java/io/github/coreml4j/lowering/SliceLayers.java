package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.ints;
import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.pair;
import static io.github.coreml4j.lowering.NetworkLayer.sides;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.format.proto.NdLayerSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Layers that take regular parts of a tensor. */
final class SliceLayers {
  private SliceLayers() {}

  static void register(NetworkLowerings layers) {
    layers.addBatchwise("slice", SliceLayers::sliceNamedAxis);
    layers.add("sliceStatic", SliceLayers::sliceStatic);
    layers.add("sliceDynamic", SliceLayers::sliceDynamic);
    layers.add("sliceBySize", SliceLayers::sliceBySize);
    layers.addBatchwise("crop", SliceLayers::crop);
    layers.addMultiple("split", (layer, g) -> splitEvenly(layer, g, -3));
    layers.addMultiple("splitND", SliceLayers::splitNd);
  }

  private static Value sliceNamedAxis(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.Slice p = layer.spec().getSlice();
    int axis =
        switch (p.getAxis()) {
          case CHANNEL_AXIS -> -3;
          case HEIGHT_AXIS -> -2;
          case WIDTH_AXIS -> -1;
          case UNRECOGNIZED -> throw unknown("axis");
        };
    Value start = g.integer(narrow(p.getStartIndex()));
    Value end = g.integer(narrow(p.getEndIndex()));
    return g.slice(
        layer.data(0), List.of(new GraphBuilder.Cut(axis, start, end, narrow(p.getStride()))));
  }

  private static Value sliceStatic(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.SliceStatic p = layer.spec().getSliceStatic();
    return Slices.Region.of(
            g,
            layer.data(0),
            g.ints(ints(p.getBeginIdsList())),
            g.ints(ints(p.getEndIdsList())),
            strides(layer, p.getStridesList()),
            mask(layer, p.getBeginMasksList()),
            mask(layer, p.getEndMasksList()),
            mask(layer, p.getSqueezeMasksList()))
        .take(g, layer.data(0));
  }

  private static Value sliceDynamic(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.SliceDynamic p = layer.spec().getSliceDynamic();
    return Slices.Region.of(
            g,
            layer.data(0),
            layer.integers(1),
            layer.integers(2, p.getEndIdsList()),
            fixed(layer, 3, strides(layer, p.getStridesList())),
            fixed(layer, 4, mask(layer, p.getBeginMasksList())),
            fixed(layer, 5, mask(layer, p.getEndMasksList())),
            fixed(layer, 6, mask(layer, p.getSqueezeMasksList())))
        .take(g, layer.data(0));
  }

  /** coremltools writes five by default, whatever the rank. */
  private static int[] strides(NetworkLayer layer, List<Long> strides) {
    return Arrays.copyOf(ints(strides), layer.data(0).rank());
  }

  /** Older files leave out the squeeze mask. */
  private static int[] mask(NetworkLayer layer, List<Boolean> flags) {
    return IntStream.range(0, layer.data(0).rank())
        .map(axis -> axis < flags.size() && flags.get(axis) ? 1 : 0)
        .toArray();
  }

  private static int[] fixed(NetworkLayer layer, int index, int[] parameter) {
    if (!layer.has(index)) {
      return parameter;
    }
    Constant constant = layer.data(index).constant();
    if (constant == null) {
      throw new Unsupported("computed strides or masks");
    }
    return constant.toInts();
  }

  private static Value sliceBySize(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.SliceBySize p = layer.spec().getSliceBySize();
    Value positions =
        g.add(g.countTo(g.integer(narrow(p.getSize()))), g.reshape(layer.integers(1)));
    return g.gather(layer.data(0), positions, narrow(p.getAxis()));
  }

  /** A second input gives the size of the result. */
  private static Value crop(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.Crop p = layer.spec().getCrop();
    Value x = layer.data(0);
    if (!layer.has(1)) {
      int[] sides = sides(p.getCropAmounts());
      return Slices.crop(g, x, Arrays.copyOf(sides, 2), Arrays.copyOfRange(sides, 2, 4));
    }
    int[] offsets = pair(p.getOffsetList(), 0);
    for (int axis = -2; axis < 0; axis++) {
      Value start = g.integer(offsets[axis + 2]);
      x = g.slice(x, axis, start, g.add(start, g.dimension(layer.data(1), axis)));
    }
    return x;
  }

  private static List<Value> splitNd(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.SplitND p = layer.spec().getSplitND();
    return p.getSplitSizesCount() == 0
        ? splitEvenly(layer, g, narrow(p.getAxis()))
        : Slices.split(g, layer.data(0), narrow(p.getAxis()), g.ints(ints(p.getSplitSizesList())));
  }

  /** The first parts take an element more where the axis does not divide. */
  private static List<Value> splitEvenly(NetworkLayer layer, GraphBuilder g, int axis) {
    int parts = layer.spec().getOutputCount();
    Value size = g.dimension(layer.data(0), axis);
    Value[] sizes = new Value[parts];
    Arrays.setAll(sizes, part -> g.floorDiv(g.add(size, parts - 1 - part), g.integer(parts)));
    return Slices.split(g, layer.data(0), axis, g.vector(sizes));
  }
}
