package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Steering;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives each node to the first back end that accepts it, and groups the nodes into as few turns of
 * the back ends as their order allows.
 */
final class Partitioner {
  /** Nodes that one back end runs at one go. */
  record Turn(Backend backend, List<Node> nodes) {}

  private final Graph graph;
  private final Backends backends;
  private final Steering steering;
  // By each node's first output. A back end that is not worthwhile for a node is struck off.
  private final Map<Value, Deque<Backend>> candidates = new HashMap<>();

  Partitioner(Graph graph, Backends backends) {
    this.graph = graph;
    this.backends = backends;
    this.steering = new Steering(graph);
    for (Node node : graph.nodes()) {
      // A part's shapes are settled before it runs, so it cannot also compute what decides them.
      boolean free =
          Steering.canSettle(node)
              && node.outputs().stream()
                  .noneMatch(x -> steering.steers(x) || steering.isPerStep(x));
      Stream<Backend> able =
          free
              ? backends.all().stream().filter(b -> b.accepts(node))
              : Stream.of(backends.fallback());
      candidates.put(node.output(), able.collect(Collectors.toCollection(ArrayDeque::new)));
    }
  }

  /** Returns whether a node is in no turn, since every part that needs it gets a copy. */
  boolean isCopied(Node node) {
    return steering.folds(node) || (Links.isFloatCast(node) && node.input(0).constant() != null);
  }

  List<Turn> turns() {
    while (true) {
      List<Turn> turns = place();
      List<Node> poor =
          turns.stream()
              .flatMap(turn ->
                  islands(turn.nodes()).stream()
                      .filter(island -> !turn.backend().isWorthwhile(island)))
              .flatMap(List::stream)
              .toList();
      if (poor.isEmpty()) {
        return turns;
      }
      poor.forEach(node -> candidatesOf(node).removeFirst());
    }
  }

  /** Groups nodes that are joined by what they compute, or by an operand that they share. */
  private static Collection<List<Node>> islands(List<Node> nodes) {
    // Each value leads to another of its island, and in the end to the one that stands for it.
    Map<Value, Value> leads = new HashMap<>();
    for (Node node : nodes) {
      Stream.concat(node.inputs().stream(), node.outputs().stream())
          .filter(value -> value.constant() == null)
          .map(value -> end(value, leads))
          .filter(end -> !end.equals(node.output()))
          .forEach(end -> leads.put(end, node.output()));
    }
    return nodes.stream()
        .collect(Collectors.groupingBy(node -> end(node.output(), leads)))
        .values();
  }

  private static Value end(Value start, Map<Value, Value> leads) {
    Value value = start;
    for (Value next = leads.get(value); next != null; next = leads.get(value)) {
      // Skipping every other link keeps the next walk short.
      Value after = leads.getOrDefault(next, next);
      leads.put(value, after);
      value = after;
    }
    return value;
  }

  private Deque<Backend> candidatesOf(Node node) {
    return requireNonNull(candidates.get(node.output()));
  }

  /** Puts each node in its back end's first turn that has all its inputs. */
  private List<Turn> place() {
    List<Turn> turns = new ArrayList<>();
    Map<Backend, NavigableSet<Integer>> indices = new HashMap<>();
    backends.all().forEach(backend -> indices.put(backend, new TreeSet<>()));
    Map<Value, Integer> readyAt = new HashMap<>();
    for (Node node : graph.nodes()) {
      int at = node.inputs().stream().mapToInt(x -> readyAt.getOrDefault(x, 0)).max().orElse(0);
      if (!isCopied(node)) {
        Backend backend = candidatesOf(node).getFirst();
        NavigableSet<Integer> own = requireNonNull(indices.get(backend));
        at = Objects.requireNonNullElse(own.ceiling(at), turns.size());
        if (own.add(at)) {
          turns.add(new Turn(backend, new ArrayList<>()));
        }
        turns.get(at).nodes().add(node);
      }
      for (Value output : node.outputs()) {
        readyAt.put(output, at);
      }
    }
    return turns;
  }
}
