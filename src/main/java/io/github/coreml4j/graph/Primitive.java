package io.github.coreml4j.graph;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node computes. Implementations are records of the attributes, grouped by family. Axes
 * count from the front, indices and shapes are int32, and operands that meet have one element type.
 *
 * <p>A back end may compute and keep a type more exactly than it is declared.
 */
public interface Primitive {
  /**
   * Returns the types of the outputs.
   *
   * @throws IllegalArgumentException if the inputs do not suit
   */
  List<TensorType> infer(List<Value> inputs);

  /**
   * Returns what is known of the only output's elements, or null for nothing. Called only if that
   * output is a short vector of integers or truth values: see {@link Value#knownInts}.
   */
  default long @Nullable [] fold(List<Value> inputs) {
    return null;
  }

  /** Returns whether an operand's elements decide a shape, as a slice's bounds do. */
  default boolean isParameter(int operand) {
    return false;
  }

  /**
   * Returns whether an operand follows the position in a text, and decides no shape. A back end
   * that plans for each size leaves the making of it to another, and reads it as it runs. That
   * includes its last dimension, if that is unknown.
   */
  default boolean isPerStep(int operand) {
    return false;
  }

  /** Estimates the arithmetic operations per element of the first output. */
  default double costPerElement(List<Value> inputs) {
    return 1;
  }

  /** Estimates the arithmetic operations in all, taking unknown dimensions as 1. */
  default double cost(List<Value> inputs, Value output) {
    return costPerElement(inputs) * output.shape().leastCount();
  }

  /**
   * Marks a primitive whose results have the first operand's dimensions, but for the last and for
   * those that are fixed.
   */
  interface RowWise extends Primitive {}

  /** A primitive with one output. */
  interface Single extends Primitive {
    TensorType result(List<Value> inputs);

    @Override
    default List<TensorType> infer(List<Value> inputs) {
      return List.of(result(inputs));
    }
  }
}
