package io.github.coreml4j.graph;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Nodes in an order in which they can run, each of them needed for an output. */
public record Graph(List<Value> inputs, List<Node> nodes, List<Value> outputs) {
  /** Keeps those of the nodes that the outputs need. */
  public static Graph of(List<Value> inputs, List<Node> nodes, List<Value> outputs) {
    Set<Value> needed = new HashSet<>(outputs);
    List<Node> kept = new ArrayList<>();
    for (Node node : nodes.reversed()) {
      if (node.outputs().stream().anyMatch(needed::contains)) {
        kept.add(node);
        needed.addAll(node.inputs());
      }
    }
    return new Graph(List.copyOf(inputs), List.copyOf(kept.reversed()), List.copyOf(outputs));
  }

  /** Returns whether every shape and every step is known before running. */
  public boolean isStatic() {
    return nodes.stream().noneMatch(node -> node.isOf(Control.class))
        && Stream.concat(inputs.stream(), nodes.stream().flatMap(node -> node.outputs().stream()))
            .allMatch(value -> value.shape().isKnown());
  }

  public double cost() {
    return nodes.stream().mapToDouble(Node::cost).sum();
  }
}
