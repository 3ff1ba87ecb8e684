package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Slot;
import io.github.coreml4j.backend.Slots;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Noise;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.memory.ByteSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Computes, while loading, whatever depends on constants alone. */
final class Folding implements AutoCloseable {
  private final Slots slots = new Slots();

  /** Returns the values that are the same at every run. Broadcasts stay small by staying nodes. */
  static Set<Value> invariants(Graph graph) {
    Set<Value> invariant = new HashSet<>();
    for (Node node : graph.nodes()) {
      Primitive primitive = node.primitive();
      if (!(primitive instanceof Noise
              || primitive instanceof Control.Branch
              || primitive instanceof Control.Loop
              || primitive instanceof Layout.Broadcast
              || primitive instanceof Layout.Tile)
          && node.outputs().stream().allMatch(output -> output.shape().isKnown())
          && node.inputs().stream().allMatch(x -> x.constant() != null || invariant.contains(x))) {
        invariant.addAll(node.outputs());
      }
    }
    return invariant;
  }

  /** The new constants are valid until this is closed. */
  Graph fold(Graph graph, Backend evaluator) {
    Set<Value> invariant = invariants(graph);
    Links links = new Links(graph);
    List<Value> needed =
        Stream.concat(
                graph.nodes().stream()
                    .filter(node -> !invariant.contains(node.output()))
                    .flatMap(node -> node.inputs().stream()),
                graph.outputs().stream())
            .filter(value -> invariant.contains(value) && links.constant(value) == null)
            .distinct()
            .toList();
    if (needed.isEmpty()) {
      return graph;
    }
    List<Constant> results = evaluate(Graph.of(List.of(), graph.nodes(), needed), evaluator);
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    graph.inputs().forEach(input -> values.put(input, g.input(input.type())));
    for (int i = 0; i < needed.size(); i++) {
      Value value = needed.get(i);
      g.from(requireNonNull(links.producer(value)).origin());
      values.put(value, declared(g, results.get(i), value.element()));
    }
    return Rewriting.copy(graph, g, values);
  }

  /** A float keeps its digits behind a cast. Any other type is exact as it is declared. */
  private static Value declared(GraphBuilder g, Constant result, ElementType element) {
    if (element.isFloat() || element == result.type().element()) {
      return g.cast(g.constant(result), element);
    }
    return g.constant(Constant.computed(result.type().with(element), result::floats));
  }

  private List<Constant> evaluate(Graph graph, Backend evaluator) {
    GraphBuilder g = new GraphBuilder();
    Graph copy = Rewriting.copy(graph, g, new HashMap<>());
    List<Value> outputs =
        copy.outputs().stream().map(x -> g.cast(x, Partition.carrier(x.element()))).toList();
    List<Slot.Tenant> results = outputs.stream().map(_ -> slots.newTenant()).toList();
    try (Executable executable = evaluator.compile(g.build(outputs), false);
        Runner runner = executable.newRunner()) {
      runner.run(List.of(), results, Abort.NEVER);
    }
    return IntStream.range(0, outputs.size())
        .mapToObj(i ->
            new Constant(outputs.get(i).type(), ByteSource.of(results.get(i).buffer().bytes())))
        .toList();
  }

  @Override
  public void close() {
    slots.close();
  }
}
