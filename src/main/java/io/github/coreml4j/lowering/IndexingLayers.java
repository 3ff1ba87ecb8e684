package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.NdLayerSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.List;

/** Layers that find, pick or replace elements by index. */
final class IndexingLayers {
  private IndexingLayers() {}

  static void register(NetworkLowerings layers) {
    layers.add(
        "gather",
        (layer, g) ->
            g.gather(layer.data(0), layer.integers(1), narrow(layer.spec().getGather().getAxis())));
    layers.add(
        "gatherAlongAxis",
        (layer, g) ->
            Gathers.alongAxis(
                g,
                layer.input(0),
                layer.integers(1),
                narrow(layer.spec().getGatherAlongAxis().getAxis())));
    layers.add(
        "gatherND", (layer, g) -> Gathers.byCoordinates(g, layer.input(0), layer.integers(1), 0));
    layers.add(
        "scatter", (layer, g) -> scatter(layer, g, layer.spec().getScatter(), Scatters::slices));
    layers.add(
        "scatterAlongAxis",
        (layer, g) -> scatter(layer, g, layer.spec().getScatterAlongAxis(), Scatters::alongAxis));
    layers.add("scatterND", IndexingLayers::scatterNd);
    layers.add("reverseSeq", IndexingLayers::reverseSequences);
    layers.add("slidingWindows", IndexingLayers::slidingWindows);
    layers.add("whereNonZero", (layer, g) -> Searches.nonZero(g, layer.input(0)));
    layers.addMultiple("NonMaximumSuppression", IndexingLayers::suppress);
  }

  private static Value scatter(
      NetworkLayer layer, GraphBuilder g, NdLayerSpec.Scatter p, Scatters.AxisScatter kind) {
    return kind.apply(
        g,
        layer.input(0),
        layer.integers(1),
        layer.input(2),
        narrow(p.getAxis()),
        mode(p.getMode()));
  }

  private static Value scatterNd(NetworkLayer layer, GraphBuilder g) {
    Scatters.Mode mode = mode(layer.spec().getScatterND().getMode());
    return Scatters.byCoordinates(g, layer.input(0), layer.integers(1), layer.input(2), mode);
  }

  private static Scatters.Mode mode(NdLayerSpec.ScatterMode mode) {
    if (mode == NdLayerSpec.ScatterMode.UNRECOGNIZED) {
      throw unknown("mode");
    }
    return Scatters.Mode.valueOf(mode.name().substring("SCATTER_".length()));
  }

  private static Value reverseSequences(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.ReverseSeq p = layer.spec().getReverseSeq();
    return Sequences.reverse(
        g,
        layer.input(0),
        layer.integers(1),
        narrow(p.getSequenceAxis()),
        narrow(p.getBatchAxis()));
  }

  private static Value slidingWindows(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.SlidingWindows p = layer.spec().getSlidingWindows();
    return Sequences.slidingWindows(
        g, layer.input(0), narrow(p.getAxis()), narrow(p.getWindowSize()), narrow(p.getStep()));
  }

  private static List<Value> suppress(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.NonMaximumSuppression p = layer.spec().getNonMaximumSuppression();
    return Searches.suppress(
        g,
        layer.input(0),
        layer.input(1),
        layer.number(2, p.getIouThreshold()),
        layer.number(3, p.getScoreThreshold()),
        layer.integer(4, p.getMaxBoxes()),
        p.getPerClassSuppression());
  }
}
