package io.github.coreml4j.graph;

import java.util.List;

/** One use of a primitive. */
public record Node(Primitive primitive, List<Value> inputs, List<Value> outputs, Origin origin) {
  public Value input(int index) {
    return inputs.get(index);
  }

  /** Returns the first output. */
  public Value output() {
    return outputs.get(0);
  }

  /** Returns whether the primitive is declared in a class such as {@link Layout}. */
  public boolean isOf(Class<?> family) {
    return primitive.getClass().getEnclosingClass() == family;
  }

  /** Estimates the arithmetic operations, taking unknown dimensions as 1. */
  public double cost() {
    return primitive.cost(inputs, output());
  }
}
