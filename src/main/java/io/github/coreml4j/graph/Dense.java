package io.github.coreml4j.graph;

import java.util.List;

/** The primitives in which networks spend their time. */
public final class Dense {
  private Dense() {}

  /**
   * Multiplies matrices in the last two axes, either of them transposed, and broadcasts the other
   * axes. A third input, if any, is a bias with an element per column. Only floats take one.
   */
  public record MatMul(boolean transposeLeft, boolean transposeRight) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Shape left = inputs.get(0).shape();
      Shape right = inputs.get(1).shape();
      if (!Shape.agree(left.get(transposeLeft ? -2 : -1), right.get(transposeRight ? -1 : -2))) {
        throw new IllegalArgumentException(
            "the matrices " + left + " and " + right + " do not match");
      }
      Shape batch = left.range(0, left.rank() - 2).broadcast(right.range(0, right.rank() - 2));
      Shape matrix =
          Shape.of(left.get(transposeLeft ? -1 : -2), right.get(transposeRight ? -2 : -1));
      return inputs.get(0).type().with(batch.plus(matrix));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 2.0 * Math.abs(inputs.get(0).shape().get(transposeLeft ? -2 : -1));
    }
  }

  /**
   * softmax(q k' scale + mask) v for each head. Takes q, k and v as (batch, positions, heads x
   * width), all of one batch size, and perhaps a mask as (batch or 1, heads or 1, q's positions,
   * k's positions).
   */
  public record Attention(int heads, float scale) implements Primitive.Single, Primitive.RowWise {
    @Override
    public TensorType result(List<Value> inputs) {
      Shape query = inputs.get(0).shape();
      Shape values = inputs.get(2).shape();
      Shape keys = query.with(1, values.get(1));
      Shape scores = Shape.of(query.get(0), heads, query.get(1), values.get(1));
      if (!inputs.get(1).shape().agreesWith(keys)
          || !Shape.agree(values.get(0), query.get(0))
          || (inputs.size() > 3 && !scores.broadcast(inputs.get(3).shape()).agreesWith(scores))) {
        throw new IllegalArgumentException(
            "the queries, keys, values and mask " + inputs + " do not match");
      }
      return inputs.get(0).type().with(query.with(2, values.get(2)));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 4.0 * Math.abs(inputs.get(1).shape().get(1));
    }
  }

  /**
   * {@link Attention} over three projections of one input. Takes x as (batch, positions, inputs),
   * the weights of q, k and v side by side as (inputs, 3 x outputs), their biases, and perhaps the
   * mask.
   */
  public record SelfAttention(int heads, float scale)
      implements Primitive.Single, Primitive.RowWise {
    @Override
    public TensorType result(List<Value> inputs) {
      Value x = inputs.get(0);
      return x.type().with(x.shape().with(2, inputs.get(1).shape().get(1) / 3));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      Shape x = inputs.get(0).shape();
      return 6.0 * Math.abs(x.get(2)) + 4.0 * Math.abs(x.get(1));
    }
  }

  /** Takes x, weights as (outputs, inputs per group, kernel...) and perhaps a bias. */
  public record Convolution(Window window, int groups) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Value x = inputs.get(0);
      Shape weights = inputs.get(1).shape();
      int channels = weights.get(1) == Shape.UNKNOWN ? Shape.UNKNOWN : weights.get(1) * groups;
      requireChannels(inputs, groups, channels, weights.get(0));
      return x.type().with(window.slide(x.shape(), weights.get(0)));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 2.0 * inputs.get(1).shape().with(0, 1).leastCount();
    }
  }

  /**
   * Takes x, weights as (inputs, outputs per group, kernel...) and perhaps a bias. The window's
   * padding is cut from the result.
   */
  public record TransposedConvolution(Window window, int groups) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Value x = inputs.get(0);
      Shape weights = inputs.get(1).shape();
      int channels = weights.get(1) == Shape.UNKNOWN ? Shape.UNKNOWN : weights.get(1) * groups;
      requireChannels(inputs, groups, weights.get(0), channels);
      return x.type().with(window.spread(x.shape(), channels));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 2.0 * inputs.get(1).shape().with(1, 1).leastCount() / groups;
    }
  }

  private static void requireChannels(List<Value> inputs, int groups, int in, int out) {
    Shape weights = inputs.get(1).shape();
    if (groups < 1
        || (weights.get(0) != Shape.UNKNOWN && weights.get(0) % groups != 0)
        || !Shape.agree(inputs.get(0).shape().get(1), in)
        || (inputs.size() > 2 && !inputs.get(2).shape().agreesWith(Shape.of(out)))) {
      throw new IllegalArgumentException(
          "the input, weights and bias " + inputs + " do not match in " + groups + " groups");
    }
  }

  /** The padding is smaller than the kernel, and there is no dilation. */
  public record Pool(Kind kind, Window window) implements Primitive.Single {
    /** What is computed over a window. */
    public enum Kind {
      MAXIMUM,
      /** Padding counts as zeros. */
      AVERAGE,
      /** Padding does not count. */
      AVERAGE_INSIDE
    }

    @Override
    public TensorType result(List<Value> inputs) {
      Value x = inputs.get(0);
      return x.type().with(window.slide(x.shape(), x.shape().get(1)));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return window.sizes().stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
    }
  }
}
