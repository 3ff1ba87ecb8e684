package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.ints;
import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.orDefault;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.format.proto.NdLayerSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Layers that reduce, sum up or sort. */
final class ReductionLayers {
  private ReductionLayers() {}

  static void register(NetworkLowerings layers) {
    layers.addBatchwise("reduce", ReductionLayers::reduceNamedAxes);
    layers.add("reduceSum", reducing(Reductions.SUM, NetworkSpec.Layer::getReduceSum));
    layers.add("reduceMean", reducing(Reductions.MEAN, NetworkSpec.Layer::getReduceMean));
    layers.add("reduceProd", reducing(Reductions.PRODUCT, NetworkSpec.Layer::getReduceProd));
    layers.add("reduceMin", reducing(Reductions.MINIMUM, NetworkSpec.Layer::getReduceMin));
    layers.add("reduceMax", reducing(Reductions.MAXIMUM, NetworkSpec.Layer::getReduceMax));
    layers.add("reduceL1", reducing(Reductions.L1, NetworkSpec.Layer::getReduceL1));
    layers.add("reduceL2", reducing(Reductions.L2, NetworkSpec.Layer::getReduceL2));
    layers.add(
        "reduceSumSquare", reducing(Reductions.SUM_SQUARE, NetworkSpec.Layer::getReduceSumSquare));
    layers.add("reduceLogSum", reducing(Reductions.LOG_SUM, NetworkSpec.Layer::getReduceLogSum));
    layers.add(
        "reduceLogSumExp", reducing(Reductions.LOG_SUM_EXP, NetworkSpec.Layer::getReduceLogSumExp));
    layers.add(
        "argMax", (layer, g) -> argExtreme(g, layer.input(0), layer.spec().getArgMax(), true));
    layers.add(
        "argMin", (layer, g) -> argExtreme(g, layer.input(0), layer.spec().getArgMin(), false));
    layers.add("cumSum", ReductionLayers::cumulativeSum);
    layers.add("argSort", ReductionLayers::argSort);
    layers.addMultiple("topK", ReductionLayers::topK);
  }

  private static Value reduceNamedAxes(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.Reduce p = layer.spec().getReduce();
    int[] axes =
        switch (p.getAxis()) {
          case CHW -> new int[] {-3, -2, -1};
          case HW -> new int[] {-2, -1};
          case C -> new int[] {-3};
          case H -> new int[] {-2};
          case W -> new int[] {-1};
          case UNRECOGNIZED -> throw unknown("axis");
        };
    Value x = layer.input(0);
    return switch (p.getMode()) {
      case SUM -> g.sum(x, axes);
      case AVG -> g.mean(x, axes);
      case PROD -> Reductions.PRODUCT.reduce(g, x, axes);
      // The sum of the logarithms, where reduceLogSum is the logarithm of the sum.
      case LOGSUM -> g.sum(g.log(g.add(x, orDefault(p.getEpsilon(), 1e-6))), axes);
      case SUMSQUARE -> Reductions.SUM_SQUARE.reduce(g, x, axes);
      case L1 -> Reductions.L1.reduce(g, x, axes);
      case L2 -> Reductions.L2.reduce(g, x, axes);
      case MAX -> Reductions.MAXIMUM.reduce(g, x, axes);
      case MIN -> Reductions.MINIMUM.reduce(g, x, axes);
      case ARGMAX -> {
        if (axes.length > 1) {
          throw new IllegalArgumentException("ARGMAX takes one axis, not " + p.getAxis());
        }
        yield g.apply(new Reduction.ArgExtreme(x.shape().axis(axes[0]), true), x);
      }
      case UNRECOGNIZED -> throw unknown("mode");
    };
  }

  private static Registry.Single<NetworkLayer> reducing(
      Reductions.Reducer reducer, Function<NetworkSpec.Layer, NdLayerSpec.ReduceAxes> parameters) {
    return (layer, g) -> {
      NdLayerSpec.ReduceAxes p = parameters.apply(layer.spec());
      Value x = layer.input(0);
      int[] axes =
          p.getReduceAll() || p.getAxesCount() == 0
              ? IntStream.range(0, x.rank()).toArray()
              : ints(p.getAxesList());
      Value reduced = reducer.reduce(g, x, axes);
      return p.getKeepDims() ? reduced : g.squeeze(reduced, axes);
    };
  }

  private static Value argExtreme(
      GraphBuilder g, Value x, NdLayerSpec.ArgExtreme p, boolean largest) {
    return Reductions.argExtreme(g, x, narrow(p.getAxis()), largest, !p.getRemoveDim());
  }

  /** For an axis that only run time tells, it sums along each and then chooses. */
  private static Value cumulativeSum(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.CumSum p = layer.spec().getCumSum();
    Value x = layer.input(0);
    IntFunction<Value> along =
        axis ->
            g.apply(
                new Reduction.CumulativeSum(
                    x.shape().axis(axis), p.getExcludeFinalSum(), p.getReverse()),
                x);
    Value axis = layer.integer(1, p.getAxis());
    if (axis.constant() != null) {
      return along.apply((int) axis.knownInts()[0]);
    }
    return g.gather(g.stack(IntStream.range(0, x.rank()).mapToObj(along).toList(), 0), axis, 0);
  }

  private static Value argSort(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.ArgSort p = layer.spec().getArgSort();
    return Reductions.argsort(g, layer.input(0), narrow(p.getAxis()), p.getDescending());
  }

  private static List<Value> topK(NetworkLayer layer, GraphBuilder g) {
    NdLayerSpec.TopK p = layer.spec().getTopK();
    return Reductions.topK(
        g, layer.input(0), layer.integer(1, p.getK()), narrow(p.getAxis()), !p.getUseBottomK());
  }
}
