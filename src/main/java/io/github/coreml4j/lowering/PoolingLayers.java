package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.pair;
import static io.github.coreml4j.lowering.NetworkLayer.sides;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.format.proto.NdLayerSpec;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;

/** Pooling layers, in two and three dimensions. */
final class PoolingLayers {
  private PoolingLayers() {}

  static void register(NetworkLowerings layers) {
    layers.add(
        "pooling", (layer, g) -> layer.onImages(x -> planar(layer.spec().getPooling(), g, x)));
    layers.add("pooling3d", PoolingLayers::volumetric);
    layers.add("globalPooling3d", PoolingLayers::wholeVolume);
  }

  private static Value planar(LayerSpec.Pooling p, GraphBuilder g, Value x) {
    if (p.getGlobalPooling()) {
      Reductions.Reducer reducer =
          switch (p.getType()) {
            case MAX -> Reductions.MAXIMUM;
            case AVERAGE -> Reductions.MEAN;
            case L2 -> Reductions.L2;
            case UNRECOGNIZED -> throw unknown("type");
          };
      return reducer.reduce(g, x, new int[] {2, 3});
    }
    Window window =
        Window.of(pair(p.getKernelSizeList(), 3), pair(p.getStrideList(), 1), new int[] {1, 1});
    int[] both = pair(p.getIncludeLastPixel().getPaddingAmountsList(), 0);
    int[] sides =
        p.hasIncludeLastPixel()
            ? new int[] {both[0], both[0], both[1], both[1]}
            : sides(p.getValid().getPaddingAmounts());
    Padding padding =
        ConvolutionLayers.padding(
            g, x, window, p.hasSame() ? p.getSame() : null, Padding.pairs(g, g.ints(sides)));
    Value overhang =
        p.hasIncludeLastPixel() ? Pooling.overhang(g, x, window, padding) : g.ints(0, 0);
    return switch (p.getType()) {
      case MAX -> Pooling.pool(g, x, Dense.Pool.Kind.MAXIMUM, window, padding, overhang);
      case AVERAGE ->
          Pooling.pool(g, x, average(p.getAvgPoolExcludePadding()), window, padding, overhang);
      case L2 -> Pooling.l2(g, x, window, padding.extended(g, overhang));
      case UNRECOGNIZED -> throw unknown("type");
    };
  }

  private static Value volumetric(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.Pooling3D p = layer.spec().getPooling3D();
    Value x = layer.input(0);
    Window window =
        Window.of(
            new int[] {p.getKernelDepth(), p.getKernelHeight(), p.getKernelWidth()},
            new int[] {p.getStrideDepth(), p.getStrideHeight(), p.getStrideWidth()},
            new int[] {1, 1, 1});
    Padding padding =
        switch (p.getPaddingType()) {
          case CUSTOM ->
              new Padding(
                  g.ints(
                      p.getCustomPaddingFront(), p.getCustomPaddingTop(), p.getCustomPaddingLeft()),
                  g.ints(
                      p.getCustomPaddingBack(),
                      p.getCustomPaddingBottom(),
                      p.getCustomPaddingRight()));
          case VALID -> Padding.none(g, 3);
          case SAME -> Padding.same(g, x, window, false);
          case UNRECOGNIZED -> throw unknown("padding");
        };
    Dense.Pool.Kind kind =
        switch (p.getType()) {
          case MAX -> Dense.Pool.Kind.MAXIMUM;
          case AVERAGE -> average(p.getCountExcludePadding());
          case UNRECOGNIZED -> throw unknown("type");
        };
    return Pooling.pool(g, x, kind, window, padding, g.ints(0, 0, 0));
  }

  private static Dense.Pool.Kind average(boolean excludePadding) {
    return excludePadding ? Dense.Pool.Kind.AVERAGE_INSIDE : Dense.Pool.Kind.AVERAGE;
  }

  private static Value wholeVolume(NetworkLayer layer, GraphBuilder g) {
    Reductions.Reducer reducer =
        switch (layer.spec().getGlobalPooling3D().getType()) {
          case MAX -> Reductions.MAXIMUM;
          case AVERAGE -> Reductions.MEAN;
          case UNRECOGNIZED -> throw unknown("type");
        };
    return reducer.reduce(g, layer.input(0), new int[] {-3, -2, -1});
  }
}
