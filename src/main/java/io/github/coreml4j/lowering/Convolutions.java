package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Convolution and its transpose, in one to three dimensions. */
final class Convolutions {
  private Convolutions() {}

  static void register(Lowerings ops) {
    ops.add("conv", (op, g) -> conv(op, g, op.input("weight")));
    ops.add("conv_quantized", Convolutions::convQuantized);
    ops.add("conv_transpose", Convolutions::convTranspose);
  }

  /** The operation has no parameter that could hold the table for its other type, "lut". */
  private static Value convQuantized(Operation op, GraphBuilder g) {
    if (!op.text("quantization_type").equals("linear")) {
      throw op.unsupported("quantization_type");
    }
    Value weights = op.input("weight");
    Value scaled = g.mul(weights, g.alongAxis(op.input("quant_scale"), weights, 0));
    return conv(op, g, g.add(scaled, g.alongAxis(op.input("quant_bias"), weights, 0)));
  }

  private static Value conv(Operation op, GraphBuilder g, Value weights) {
    Value x = op.input("x");
    Window window = window(op, weights);
    return convolve(
        g,
        x,
        weights,
        op.optionalInput("bias"),
        window,
        Padding.of(op, g, x, window),
        op.integer("groups", 1));
  }

  /** The window has no padding of its own. */
  static Value convolve(
      GraphBuilder g,
      Value x,
      Value weights,
      @Nullable Value bias,
      Window window,
      Padding padding,
      int groups) {
    Window padded = padding.into(window);
    return padded != null
        ? g.combine(new Dense.Convolution(padded, groups), operands(x, weights, bias))
        : g.combine(
            new Dense.Convolution(window, groups), operands(padding.apply(g, x, 0), weights, bias));
  }

  private static Value convTranspose(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Value weights = op.input("weight");
    Window window = window(op, weights);
    boolean same = op.text("pad_type", "valid").equalsIgnoreCase("same");
    Padding cut =
        transposedPadding(
            g,
            x,
            window,
            same ? null : Padding.of(op, g, x, window),
            op.has("output_shape") ? op.integers("output_shape") : null);
    return convolveTransposed(
        g, x, weights, op.optionalInput("bias"), window, cut, op.integer("groups", 1));
  }

  /**
   * Returns what is cut from the full result. It is negative where the output is larger than that.
   *
   * @param given the padding, or null for "same"
   * @param wanted the output's shape or just its spatial sizes, if the model says
   */
  static Padding transposedPadding(
      GraphBuilder g, Value x, Window window, @Nullable Padding given, int @Nullable [] wanted) {
    // A converter fills in output_shape for the one size that it saw, which says nothing about
    // others.
    if (wanted == null || !x.shape().range(2, x.rank()).isKnown()) {
      Value surplus =
          g.ints(
              IntStream.range(0, window.rank())
                  .map(axis -> window.extent(axis) - window.strides().get(axis))
                  .toArray());
      return given == null ? sameCut(g, surplus) : given;
    }
    Value surplus =
        g.ints(
            IntStream.range(0, window.rank())
                .map(axis ->
                    (x.shape().get(axis + 2) - 1) * window.strides().get(axis)
                        + window.extent(axis)
                        - wanted[wanted.length - window.rank() + axis])
                .toArray());
    return given == null
        ? sameCut(g, surplus)
        : new Padding(given.before(), g.sub(surplus, given.before()));
  }

  /** Cuts a surplus evenly from both ends, and makes up a shortfall at the far end. */
  private static Padding sameCut(GraphBuilder g, Value surplus) {
    Value before = Padding.halves(g, g.max(surplus, g.integer(0)), false).before();
    return new Padding(before, g.sub(surplus, before));
  }

  /**
   * The cut is constant. Where it is negative the result grows by elements that hold only the bias.
   */
  static Value convolveTransposed(
      GraphBuilder g,
      Value x,
      Value weights,
      @Nullable Value bias,
      Window window,
      Padding cut,
      int groups) {
    Value kept = g.max(cut.after(), g.integer(0));
    Window cutting = new Padding(cut.before(), kept).into(window);
    if (cutting == null) {
      throw new Unsupported("a computed pad");
    }
    Dense.TransposedConvolution primitive = new Dense.TransposedConvolution(cutting, groups);
    Value growth = g.sub(kept, cut.after());
    if (Arrays.stream(growth.knownInts()).allMatch(amount -> amount == 0)) {
      return g.combine(primitive, operands(x, weights, bias));
    }
    Padding grown = new Padding(g.ints(new int[window.rank()]), growth);
    Value result = grown.apply(g, g.combine(primitive, x, weights), 0);
    return bias == null ? result : g.add(result, g.alongAxis(bias, result, 1));
  }

  private static Window window(Operation op, Value weights) {
    Shape kernel = weights.shape().range(2, weights.rank());
    if (!kernel.isKnown()) {
      throw new Unsupported("a kernel of flexible size");
    }
    return Window.of(
        kernel.toArray(),
        op.integers("strides", kernel.rank(), 1),
        op.integers("dilations", kernel.rank(), 1));
  }

  private static Value[] operands(Value x, Value weights, @Nullable Value bias) {
    return bias == null ? new Value[] {x, weights} : new Value[] {x, weights, bias};
  }
}
