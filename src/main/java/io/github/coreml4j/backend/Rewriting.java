package io.github.coreml4j.backend;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds a graph anew, node by node, so that a pass can replace some and the builder can tidy up
 * after it. The graphs inside branches and loops stay as they are. A pass may learn a size that was
 * unknown, and fails with a {@link ModelException} at a node that it does not suit.
 */
public final class Rewriting {
  /** What a pass does. */
  public interface Rule {
    /** Returns the new value of a node with one output, or null to keep the node as it is. */
    @Nullable Value replace(Node node, GraphBuilder g, UnaryOperator<Value> rewritten);
  }

  private Rewriting() {}

  /** Runs a pass, unless the graph has none of the primitive that its pattern needs. */
  public static Graph apply(
      Graph graph, Class<? extends Primitive> needed, Function<Graph, Rule> pass) {
    if (graph.nodes().stream().map(Node::primitive).noneMatch(needed::isInstance)) {
      return graph;
    }
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    graph.inputs().forEach(input -> values.put(input, g.input(input.type())));
    return rebuild(graph, g, values, pass.apply(graph));
  }

  /**
   * Builds the same graph in a builder that has its inputs already.
   *
   * @param values what stands for each input, and for any other value that is to be replaced
   */
  public static Graph copy(Graph graph, GraphBuilder g, Map<Value, Value> values) {
    return rebuild(graph, g, values, (node, builder, rewritten) -> null);
  }

  /** Adds a graph's nodes to a builder, with values for its inputs, and returns its outputs. */
  public static List<Value> inline(Graph graph, GraphBuilder g, List<Value> inputs) {
    Map<Value, Value> values = new HashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      values.put(graph.inputs().get(i), inputs.get(i));
    }
    return copy(graph, g, values).outputs();
  }

  /** Builds as {@link #copy} does, with a rule. */
  public static Graph rebuild(Graph graph, GraphBuilder g, Map<Value, Value> values, Rule rule) {
    UnaryOperator<Value> rewritten = value -> values.getOrDefault(value, value);
    for (Node node : graph.nodes()) {
      g.from(node.origin());
      List<Value> outputs;
      try {
        Value replacement = rule.replace(node, g, rewritten);
        outputs =
            replacement != null
                ? List.of(replacement)
                : add(node.primitive(), node.inputs().stream().map(rewritten).toList(), g);
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw node.origin().failure(e.getMessage(), e);
      }
      for (int i = 0; i < outputs.size(); i++) {
        values.putIfAbsent(node.outputs().get(i), outputs.get(i));
      }
    }
    return g.build(graph.outputs().stream().map(rewritten).toList());
  }

  private static List<Value> add(Primitive primitive, List<Value> operands, GraphBuilder g) {
    if (primitive instanceof Layout.Reshape) {
      return List.of(g.reshape(operands.get(0), operands.get(1)));
    }
    if (primitive instanceof Layout.Transpose transpose) {
      return List.of(
          g.transpose(
              operands.get(0), transpose.order().stream().mapToInt(axis -> axis).toArray()));
    }
    if (primitive instanceof Indexing.Gather gather) {
      return List.of(g.gather(operands.get(0), operands.get(1), gather.axis()));
    }
    return g.applyAll(primitive, operands);
  }
}
