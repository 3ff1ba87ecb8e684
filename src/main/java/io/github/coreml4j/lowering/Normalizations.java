package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Normalisation layers. */
final class Normalizations {
  private Normalizations() {}

  static void register(Lowerings ops) {
    ops.add("batch_norm", Normalizations::batchNorm);
    ops.add("instance_norm", Normalizations::instanceNorm);
    ops.add("layer_norm", Normalizations::layerNorm);
    ops.add("l2_norm", (op, g) -> l2Norm(g, op.input("x"), op.number("epsilon", 1e-6)));
    ops.add("local_response_norm", Normalizations::localResponseNorm);
  }

  private static Value batchNorm(Operation op, GraphBuilder g) {
    return batchNorm(
        g,
        op.input("x"),
        1,
        op.input("mean"),
        op.input("variance"),
        op.optionalInput("gamma"),
        op.optionalInput("beta"),
        op.number("epsilon", 1e-5));
  }

  /** One product and one sum on x, which back ends fold into a convolution before it. */
  static Value batchNorm(
      GraphBuilder g,
      Value x,
      int axis,
      Value mean,
      Value variance,
      @Nullable Value gamma,
      @Nullable Value beta,
      double epsilon) {
    Value deviation = g.sqrt(g.add(variance, epsilon));
    Value scale = gamma == null ? g.reciprocal(deviation) : g.div(gamma, deviation);
    Value shift = g.sub(beta == null ? g.scalar(0, mean) : beta, g.mul(mean, scale));
    return perChannel(g, x, axis, scale, shift);
  }

  private static Value instanceNorm(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Value standard =
        standardize(
            g, x, IntStream.range(2, x.rank()).toArray(), null, null, op.number("epsilon", 1e-5));
    return perChannel(g, standard, 1, op.optionalInput("gamma"), op.optionalInput("beta"));
  }

  static Value perChannel(
      GraphBuilder g, Value x, int axis, @Nullable Value scale, @Nullable Value shift) {
    Value scaled = scale == null ? x : g.mul(x, g.alongAxis(scale, x, axis));
    return shift == null ? scaled : g.add(scaled, g.alongAxis(shift, x, axis));
  }

  private static Value layerNorm(Operation op, GraphBuilder g) {
    return standardize(
        g,
        op.input("x"),
        op.axes(),
        op.optionalInput("gamma"),
        op.optionalInput("beta"),
        op.number("epsilon", 1e-5));
  }

  /** Gives mean 0 and variance 1 over the axes. Gamma and beta have x's dimensions along those. */
  static Value standardize(
      GraphBuilder g,
      Value x,
      int[] axes,
      @Nullable Value gamma,
      @Nullable Value beta,
      double epsilon) {
    List<Integer> over = Shape.axes(x.rank(), axes);
    int[] order =
        IntStream.concat(
                IntStream.range(0, x.rank()).filter(axis -> !over.contains(axis)),
                over.stream().mapToInt(axis -> axis))
            .toArray();
    Value last = g.transpose(x, order);
    int firstAxis = x.rank() - over.size();
    Value shape = g.dimensions(last, firstAxis, x.rank());
    Value standard;
    if (x.rank() == 3 && firstAxis == 2) {
      standard = standardizeRows(g, last, epsilon);
    } else {
      Value rows = g.reshape(last, g.vector(g.ints(-1, 1), g.count(last, firstAxis, x.rank())));
      standard = g.reshape(standardizeRows(g, rows, epsilon), g.shapeOf(last));
    }
    Value scaled = gamma == null ? standard : g.mul(standard, g.reshape(gamma, shape));
    Value result = beta == null ? scaled : g.add(scaled, g.reshape(beta, shape));
    int[] back = new int[order.length];
    for (int i = 0; i < order.length; i++) {
      back[order[i]] = i;
    }
    return g.transpose(result, back);
  }

  private static Value standardizeRows(GraphBuilder g, Value x, double epsilon) {
    return g.apply(new Reduction.Standardize((float) epsilon), x, g.vector(g.dimension(x, 1)));
  }

  /** Divides by the length over the last three axes. */
  static Value l2Norm(GraphBuilder g, Value x, double epsilon) {
    return g.div(x, g.sqrt(g.add(g.sum(g.square(x), -3, -2, -1), epsilon)));
  }

  /**
   * At rank 3 the answers in coremltools' tests take the first axis for the channels; its text says
   * the second.
   */
  private static Value localResponseNorm(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    return localResponseNorm(
        g,
        x,
        x.rank() == 3 ? 0 : 1,
        op.integer("size"),
        op.number("alpha", 1e-4),
        op.number("beta", 0.75),
        op.number("k", 1));
  }

  /** An even window has its larger half before the channel. */
  static Value localResponseNorm(
      GraphBuilder g, Value x, int axis, int size, double alpha, double beta, double k) {
    int channel = x.shape().axis(axis);
    Value planes =
        g.reshape(
            g.square(x),
            g.vector(g.count(x, 0, channel), g.integer(1), g.dimension(x, channel), g.integer(-1)));
    Window window =
        Window.of(new int[] {size, 1}, new int[] {1, 1}, new int[] {1, 1})
            .padded(new int[] {size / 2, 0}, new int[] {(size - 1) / 2, 0});
    Value mean =
        g.reshape(g.apply(new Dense.Pool(Dense.Pool.Kind.AVERAGE, window), planes), g.shapeOf(x));
    return g.div(x, Arithmetic.power(g, g.add(g.mul(mean, alpha), k), g.scalar(beta, x)));
  }
}
