package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.orDefault;
import static io.github.coreml4j.lowering.NetworkLayer.pair;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;

/** Layers that resize images, or cut regions from them. */
final class ResamplingLayers {
  private ResamplingLayers() {}

  static void register(NetworkLowerings layers) {
    layers.add(
        "upsample", (layer, g) -> layer.onImages(x -> upsample(layer.spec().getUpsample(), g, x)));
    layers.add("resizeBilinear", ResamplingLayers::resize);
    layers.add("cropResize", ResamplingLayers::cropResize);
  }

  private static Value upsample(LayerSpec.Upsample p, GraphBuilder g, Value x) {
    double[] factors =
        p.getFractionalScalingFactorCount() > 0
            ? new double[] {p.getFractionalScalingFactor(0), p.getFractionalScalingFactor(1)}
            : Arrays.stream(pair(p.getScalingFactorList(), 1)).asDoubleStream().toArray();
    Grid grid =
        switch (p.getLinearUpsampleMode()) {
          case DEFAULT -> Grid.DEFAULT;
          case ALIGN_CORNERS_TRUE -> Grid.STRICT_ALIGN_CORNERS;
          case ALIGN_CORNERS_FALSE -> Grid.UNALIGN_CORNERS;
          case UNRECOGNIZED -> throw unknown("mode");
        };
    Value sizes = Resizing.scaled(g, x, factors);
    return switch (p.getMode()) {
      case NN -> Resizing.upsampleNearest(g, x, sizes, factors);
      case BILINEAR -> Resizing.linear(g, x, sizes, grid);
      case UNRECOGNIZED -> throw unknown("mode");
    };
  }

  private static Value resize(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.ResizeBilinear p = layer.spec().getResizeBilinear();
    return layer.onImages(
        x -> Resizing.linear(g, x, g.ints(pair(p.getTargetSizeList(), 1)), grid(p.getMode())));
  }

  private static Value cropResize(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.CropResize p = layer.spec().getCropResize();
    int[] size = pair(p.getTargetSizeList(), 1);
    Resampling.Crop crop =
        new Resampling.Crop(
            size[0],
            size[1],
            Resampling.BoxFormat.valueOf(p.getBoxIndicesMode().getBoxMode().name()),
            p.getNormalizedCoordinates(),
            orDefault(p.getSpatialScale(), 1),
            grid(p.getMode()),
            0);
    return Resampling.cropRegions(g, g.squeeze(layer.input(0), 0), layer.input(1), crop);
  }

  private static Grid grid(LayerSpec.SamplingMode mode) {
    return switch (mode.getSamplingMethod()) {
      case STRICT_ALIGN_ENDPOINTS_MODE -> Grid.STRICT_ALIGN_CORNERS;
      case ALIGN_ENDPOINTS_MODE -> Grid.ALIGN_CORNERS;
      case UPSAMPLE_MODE -> Grid.DEFAULT;
      case ROI_ALIGN_MODE -> Grid.OFFSET_CORNERS;
      case UNRECOGNIZED -> throw unknown("sampling mode");
    };
  }
}
