package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Dense.Pool;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Pooling, in one to three dimensions. */
final class Pooling {
  private Pooling() {}

  static void register(Lowerings ops) {
    ops.add("max_pool", (op, g) -> pool(op, g, op.input("x"), Pool.Kind.MAXIMUM));
    ops.add("avg_pool", Pooling::average);
    ops.add("l2_pool", Pooling::l2);
  }

  private static Value average(Operation op, GraphBuilder g) {
    boolean inside = op.flag("exclude_padding_from_average", false);
    return pool(op, g, op.input("x"), inside ? Pool.Kind.AVERAGE_INSIDE : Pool.Kind.AVERAGE);
  }

  private static Value l2(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Window window = window(op);
    Padding padding = Padding.of(op, g, x, window);
    return l2(g, x, window, padding.extended(g, overhang(op, g, x, window, padding)));
  }

  static Value l2(GraphBuilder g, Value x, Window window, Padding padding) {
    Value mean =
        pool(g, g.square(x), Pool.Kind.AVERAGE, window, padding, g.ints(new int[window.rank()]));
    return g.sqrt(g.mul(mean, window.sizes().stream().reduce(1, Math::multiplyExact)));
  }

  private static Value pool(Operation op, GraphBuilder g, Value x, Pool.Kind kind) {
    Window window = window(op);
    Padding padding = Padding.of(op, g, x, window);
    return pool(g, x, kind, window, padding, overhang(op, g, x, window, padding));
  }

  private static Window window(Operation op) {
    int[] sizes = op.integers("kernel_sizes");
    return Window.of(
        sizes, op.integers("strides", sizes.length, 1), op.integers("dilations", sizes.length, 1));
  }

  private static Value overhang(
      Operation op, GraphBuilder g, Value x, Window window, Padding padding) {
    return op.flag("ceil_mode", false)
        ? overhang(g, x, window, padding)
        : g.ints(new int[window.rank()]);
  }

  /**
   * Returns how far past the padding a last, partial window reaches. One that would start beyond
   * the input is left out.
   */
  static Value overhang(GraphBuilder g, Value x, Window window, Padding padding) {
    Value zero = g.integer(0);
    Value strides = vector(g, window.strides());
    Value sizes = vector(g, window.sizes());
    Value inputEnd = g.add(g.dimensions(x, 2, x.rank()), padding.before());
    Value paddedEnd = g.add(inputEnd, padding.after());
    Value reach = g.combine(Elementwise.Binary.MODULO, g.sub(sizes, paddedEnd), strides);
    Value lastStart = g.sub(g.add(paddedEnd, reach), sizes);
    Value startsInside = g.min(g.max(g.sub(inputEnd, lastStart), zero), g.integer(1));
    return g.mul(reach, startsInside);
  }

  private static Value vector(GraphBuilder g, List<Integer> values) {
    return g.ints(values.stream().mapToInt(value -> value).toArray());
  }

  /** The window has no padding of its own. The overhang never counts toward an average. */
  static Value pool(
      GraphBuilder g, Value x, Pool.Kind kind, Window window, Padding padding, Value overhang) {
    Padding whole = padding.extended(g, overhang);
    Window padded = whole.into(window);
    boolean hangsOver = Arrays.stream(overhang.knownInts()).anyMatch(amount -> amount != 0);
    if (padded != null && paddingIsSmall(padded) && !(kind == Pool.Kind.AVERAGE && hangsOver)) {
      return g.apply(new Pool(kind, padded), x);
    }
    if (kind == Pool.Kind.MAXIMUM) {
      return g.apply(new Pool(kind, window), whole.apply(g, x, Double.NEGATIVE_INFINITY));
    }
    // The mean over zero padding, divided by the share of each window that counts.
    Pool mean = new Pool(Pool.Kind.AVERAGE, window);
    Value ones = g.fill(g.vector(g.ints(1, 1), g.dimensions(x, 2, x.rank())), g.scalar(1, x));
    Value counted = padding.apply(g, ones, kind == Pool.Kind.AVERAGE ? 1 : 0);
    Value share =
        g.apply(mean, new Padding(g.ints(new int[window.rank()]), overhang).apply(g, counted, 0));
    return g.div(g.apply(mean, whole.apply(g, x, 0)), share);
  }

  private static boolean paddingIsSmall(Window window) {
    return IntStream.range(0, window.rank())
        .allMatch(axis ->
            Math.max(window.padBefore().get(axis), window.padAfter().get(axis))
                < window.sizes().get(axis));
  }
}
