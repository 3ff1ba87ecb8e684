package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Reduction.Reduce.Kind;
import io.github.coreml4j.graph.Value;
import java.util.List;

/** Reductions, running sums and sorting. */
final class Reductions {
  private Reductions() {}

  /** Reduces over axes and keeps them, with size 1. */
  interface Reducer {
    Value reduce(GraphBuilder g, Value x, int[] axes);
  }

  static final Reducer SUM = GraphBuilder::sum;
  static final Reducer MEAN = GraphBuilder::mean;
  static final Reducer PRODUCT = (g, x, axes) -> g.reduce(Kind.PRODUCT, x, axes);
  static final Reducer MINIMUM = (g, x, axes) -> g.reduce(Kind.MINIMUM, x, axes);
  static final Reducer MAXIMUM = (g, x, axes) -> g.reduce(Kind.MAXIMUM, x, axes);
  static final Reducer L1 = (g, x, axes) -> g.sum(g.abs(x), axes);
  static final Reducer SUM_SQUARE = (g, x, axes) -> g.sum(g.square(x), axes);
  static final Reducer L2 =
      (g, x, axes) -> g.sqrt(SUM_SQUARE.reduce(g, Arithmetic.real(g, x), axes));
  static final Reducer LOG_SUM = (g, x, axes) -> g.log(g.sum(Arithmetic.real(g, x), axes));
  static final Reducer LOG_SUM_EXP = Reductions::logSumExp;

  static void register(Lowerings ops) {
    ops.add("reduce_sum", reducing(SUM));
    ops.add("reduce_mean", reducing(MEAN));
    ops.add("reduce_prod", reducing(PRODUCT));
    ops.add("reduce_min", reducing(MINIMUM));
    ops.add("reduce_max", reducing(MAXIMUM));
    ops.add("reduce_l1_norm", reducing(L1));
    ops.add("reduce_l2_norm", reducing(L2));
    ops.add("reduce_sum_square", reducing(SUM_SQUARE));
    ops.add("reduce_log_sum", reducing(LOG_SUM));
    ops.add("reduce_log_sum_exp", reducing(LOG_SUM_EXP));
    ops.add("reduce_argmax", (op, g) -> argExtreme(op, g, true));
    ops.add("reduce_argmin", (op, g) -> argExtreme(op, g, false));
    ops.add("cumsum", Reductions::cumulativeSum);
    ops.add(
        "argsort",
        (op, g) -> argsort(g, op.input("x"), op.integer("axis", -1), !op.flag("ascending", false)));
    ops.addMultiple("topk", Reductions::topK);
  }

  private static Registry.Single<Operation> reducing(Reducer reducer) {
    return (op, g) -> {
      int[] axes = op.axes();
      Value reduced = reducer.reduce(g, op.input("x"), axes);
      return op.flag("keep_dims", false) ? reduced : g.squeeze(reduced, axes);
    };
  }

  /**
   * Shifts by the maximum so that nothing overflows. Bounding the shift keeps infinities from NaN.
   */
  private static Value logSumExp(GraphBuilder g, Value input, int[] axes) {
    Value x = Arithmetic.real(g, input);
    Value shift = Arithmetic.clip(g, MAXIMUM.reduce(g, x, axes), -Float.MAX_VALUE, Float.MAX_VALUE);
    return g.add(g.log(g.sum(g.exp(g.sub(x, shift)), axes)), shift);
  }

  private static Value argExtreme(Operation op, GraphBuilder g, boolean largest) {
    return argExtreme(
        g, op.input("x"), op.integer("axis", -1), largest, op.flag("keep_dims", false));
  }

  static Value argExtreme(GraphBuilder g, Value x, int axis, boolean largest, boolean keepsAxis) {
    Value index = g.apply(new Reduction.ArgExtreme(x.shape().axis(axis), largest), x);
    return keepsAxis ? index : g.squeeze(index, axis);
  }

  private static Value cumulativeSum(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    int axis = x.shape().axis(op.integer("axis", 0));
    return g.apply(
        new Reduction.CumulativeSum(axis, op.flag("exclusive", false), op.flag("reverse", false)),
        x);
  }

  static Value argsort(GraphBuilder g, Value x, int axis, boolean descending) {
    return topK(g, x, g.dimension(x, axis), axis, descending).get(1);
  }

  private static List<Value> topK(Operation op, GraphBuilder g) {
    Value k = op.has("k") ? op.input("k") : g.integer(1);
    return topK(g, op.input("x"), k, op.integer("axis", -1), !op.flag("ascending", false))
        .subList(0, op.outputCount());
  }

  /** Returns the values, then their indices. */
  static List<Value> topK(GraphBuilder g, Value x, Value k, int axis, boolean largest) {
    return g.applyAll(new Reduction.TopK(x.shape().axis(axis), largest), List.of(x, g.vector(k)));
  }
}
