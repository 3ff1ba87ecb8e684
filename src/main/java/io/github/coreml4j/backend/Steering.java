package io.github.coreml4j.backend;

import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Noise;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Search;
import io.github.coreml4j.graph.Value;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The values of a graph that decide shapes, such as a slice's bounds, and what they come from. */
public final class Steering {
  private final Set<Value> values = new HashSet<>();
  private final Set<Value> perStep = new HashSet<>();

  public Steering(Graph graph) {
    for (int i = graph.nodes().size() - 1; i >= 0; i--) {
      Node node = graph.nodes().get(i);
      boolean reads = !(node.primitive() instanceof Layout.ShapeOf);
      boolean all = reads && folds(node);
      boolean feedsStep = reads && node.outputs().stream().anyMatch(perStep::contains);
      for (int operand = 0; operand < node.inputs().size(); operand++) {
        if (all || node.primitive().isParameter(operand)) {
          values.add(node.input(operand));
        }
        if (feedsStep || node.primitive().isPerStep(operand)) {
          perStep.add(node.input(operand));
        }
      }
    }
  }

  public boolean steers(Value value) {
    return values.contains(value);
  }

  /** Returns whether a value is an operand that {@link Primitive#isPerStep}, or goes into one. */
  public boolean isPerStep(Value value) {
    return perStep.contains(value);
  }

  /** Returns whether a node is arithmetic on shapes, which vanishes once its inputs are known. */
  public boolean folds(Node node) {
    return steers(node.output()) && node.output().isFoldable();
  }

  /** Returns whether the shapes of a graph's inputs settle every other shape in it. */
  public static boolean followsInputShapes(Graph graph) {
    Set<Value> settled = new HashSet<>();
    Predicate<Value> isSettled = value -> value.constant() != null || settled.contains(value);
    for (Node node : graph.nodes()) {
      Primitive primitive = node.primitive();
      if (node.isOf(Search.class)
          || node.isOf(Control.class)
          || !parameters(node).allMatch(isSettled)) {
        return false;
      }
      if (primitive instanceof Layout.ShapeOf
          || (!(primitive instanceof Noise) && node.inputs().stream().allMatch(isSettled))) {
        settled.addAll(node.outputs());
      }
    }
    return true;
  }

  private static Stream<Value> parameters(Node node) {
    return IntStream.range(0, node.inputs().size())
        .filter(node.primitive()::isParameter)
        .mapToObj(node::input);
  }

  /** Returns whether a {@link Specializer} can make constants of all a node's parameters. */
  public static boolean canSettle(Node node) {
    return parameters(node)
        .allMatch(value -> value.constant() != null || Value.isTracked(value.type()));
  }
}
