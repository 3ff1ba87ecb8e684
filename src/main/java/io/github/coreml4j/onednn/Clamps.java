package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import java.util.HashSet;
import java.util.Set;

/** Activations that bound their input. oneDNN's kernels for them turn a NaN into a bound. */
final class Clamps {
  private Clamps() {}

  static boolean isClamp(Node node) {
    Primitive primitive = node.primitive();
    return primitive == Elementwise.Unary.RELU
        || primitive instanceof Elementwise.Clip
        || primitive instanceof Elementwise.HardSigmoid
        || (primitive instanceof Elementwise.LeakyRelu leaky && leaky.alpha() == 0);
  }

  /** Returns the inputs of clamps that may hold a NaN, short of an overflow. */
  static Set<Value> doubtfulInputs(Graph graph, boolean finiteInputs) {
    Set<Value> doubtful = new HashSet<>(finiteInputs ? Set.of() : graph.inputs());
    Set<Value> clamped = new HashSet<>();
    for (Node node : graph.nodes()) {
      if (makesNaN(node) || node.inputs().stream().anyMatch(doubtful::contains)) {
        doubtful.addAll(node.outputs());
        if (isClamp(node)) {
          clamped.add(node.input(0));
        }
      }
    }
    return clamped;
  }

  private static boolean makesNaN(Node node) {
    return node.primitive() == Elementwise.Unary.SQRT
        || (node.primitive() == Elementwise.Binary.DIVIDE && node.input(1).constant() == null);
  }
}
