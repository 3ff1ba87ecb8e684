package io.github.coreml4j.graph;

import java.util.List;

/** Primitives that combine the elements along axes. */
public final class Reduction {
  private Reduction() {}

  /** Keeps the axes, with size 1. There is at least one. */
  public record Reduce(Kind kind, List<Integer> axes) implements Primitive.Single {
    /** What is computed. */
    public enum Kind {
      SUM,
      MEAN,
      PRODUCT,
      MINIMUM,
      MAXIMUM
    }

    @Override
    public TensorType result(List<Value> inputs) {
      Value x = inputs.get(0);
      return x.type()
          .with(Shape.of(x.rank(), axis -> axes.contains(axis) ? 1 : x.shape().get(axis)));
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return (double) inputs.get(0).shape().leastCount()
          / Math.max(result(inputs).shape().leastCount(), 1);
    }
  }

  /** The index of the first largest or smallest element. Keeps the axis, with size 1. */
  public record ArgExtreme(int axis, boolean largest) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return new TensorType(ElementType.INT32, inputs.get(0).shape().with(axis, 1));
    }
  }

  /** Running sums. An exclusive one leaves out the element at its own position. */
  public record CumulativeSum(int axis, boolean exclusive, boolean reverse)
      implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /**
   * Takes x and a vector holding k. Gives the sorted values, then their indices. Ties keep their
   * order.
   */
  public record TopK(int axis, boolean largest) implements Primitive {
    @Override
    public boolean isParameter(int operand) {
      return operand == 1;
    }

    @Override
    public List<TensorType> infer(List<Value> inputs) {
      Value x = inputs.get(0);
      TensorType values = x.type().with(x.shape().with(axis, inputs.get(1).asShape().get(0)));
      return List.of(values, values.with(ElementType.INT32));
    }
  }

  /** Computed without overflow. */
  public record Softmax(int axis) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /**
   * Takes a, r, a scale, a shift and a bias, and gives {@link Standardize} of a + bias + r, scaled
   * and shifted per column. The variance is taken in one pass, so each row's mean must be small
   * beside its spread.
   */
  public record ResidualNorm(float epsilon) implements Primitive.Single, Primitive.RowWise {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** Takes x and a scale per column. Gives x / sqrt(mean(x x) + epsilon) by rows, scaled. */
  public record RmsNorm(float epsilon) implements Primitive.Single, Primitive.RowWise {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /**
   * Takes x as (batch, rows, length) and a vector that holds the number of rows. Gives each row
   * mean 0 and variance 1, with epsilon added to the variance.
   */
  public record Standardize(float epsilon) implements Primitive.Single, Primitive.RowWise {
    @Override
    public boolean isParameter(int operand) {
      return operand == 1;
    }

    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }
}
