package io.github.coreml4j.ort;

import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Turns many branches of one result and one condition into one branch between two copies of the
 * graph. Entering a branch takes as long as ten small nodes, and the copies share their weights.
 */
final class BranchHoisting {
  /** Of the branch that this makes, both of whose sides are the whole model. */
  static final Origin ORIGIN = new Origin("cond", "the model");

  private static final int MIN_BRANCHES = 2;

  private BranchHoisting() {}

  static Graph apply(Graph graph) {
    List<Value> conditions =
        graph.nodes().stream().filter(BranchHoisting::isPlain).map(node -> node.input(0)).toList();
    if (conditions.size() < MIN_BRANCHES || conditions.stream().distinct().count() > 1) {
      return graph;
    }
    Value condition = conditions.get(0);
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    graph.inputs().forEach(input -> values.put(input, g.input(input.type())));
    Graph deciding = Graph.of(graph.inputs(), graph.nodes(), List.of(condition));
    Value decided = Rewriting.copy(deciding, g, values).outputs().get(0);
    g.from(ORIGIN);
    return g.build(
        g.branch(
            decided,
            () -> taking(Control.Branch::whenTrue, graph, g, values),
            () -> taking(Control.Branch::whenFalse, graph, g, values)));
  }

  private static boolean isPlain(Node node) {
    return node.primitive() instanceof Control.Branch && node.outputs().size() == 1;
  }

  private static List<Value> taking(
      Function<Control.Branch, Graph> side, Graph graph, GraphBuilder g, Map<Value, Value> known) {
    Rewriting.Rule inlining =
        (node, builder, rewritten) ->
            node.primitive() instanceof Control.Branch branch && isPlain(node)
                ? Rewriting.inline(
                        side.apply(branch),
                        g,
                        node.inputs().stream().skip(1).map(rewritten).toList())
                    .get(0)
                : null;
    return Rewriting.rebuild(graph, g, new HashMap<>(known), inlining).outputs();
  }
}
