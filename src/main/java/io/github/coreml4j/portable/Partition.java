package io.github.coreml4j.portable;

import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A graph cut into closed parts, in the order in which they run. Wires join them: the first are the
 * graph's inputs, the next its outputs, and the rest carry values from one part to later ones.
 */
record Partition(List<Piece> pieces, int inputs, int outputs, int wires) {
  /** One part, with the wire of each of its inputs and outputs. */
  record Piece(Backend backend, Graph graph, List<Integer> reads, List<Integer> writes) {}

  /** Returns the type in which a value travels between parts, without being rounded. */
  static ElementType carrier(ElementType type) {
    if (type == ElementType.FLOAT64) {
      return type;
    }
    return type.isFloat() ? ElementType.FLOAT32 : ElementType.INT32;
  }

  static Partition whole(Graph graph, Backend backend) {
    int inputs = graph.inputs().size();
    int wires = inputs + graph.outputs().size();
    Piece piece = new Piece(backend, graph, range(0, inputs), range(inputs, wires));
    return new Partition(List.of(piece), inputs, wires - inputs, wires);
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  static Partition of(Graph graph, Backends backends) {
    Partitioner partitioner = new Partitioner(graph, backends);
    List<Partitioner.Turn> turns = new ArrayList<>(partitioner.turns());
    Map<Value, Integer> makers = new HashMap<>();
    for (int i = 0; i < turns.size(); i++) {
      for (Node node : turns.get(i).nodes()) {
        for (Value output : node.outputs()) {
          makers.put(output, i);
        }
      }
    }
    // No turn makes an output that is an input, a constant or a shape.
    if (turns.isEmpty() || !makers.keySet().containsAll(graph.outputs())) {
      if (turns.isEmpty() || !turns.getLast().backend().equals(backends.fallback())) {
        turns.add(new Partitioner.Turn(backends.fallback(), List.of()));
      }
    }
    return turns.size() == 1
        ? whole(graph, turns.get(0).backend())
        : new Cutter(graph, partitioner, makers).cut(turns);
  }

  /** Works from the last turn to the first, so that each knows what later ones need of it. */
  private static final class Cutter {
    private final Graph graph;
    private final Partitioner partitioner;
    private final Links links;
    private final Map<Value, Integer> makers;
    private final Map<Value, Integer> wires = new HashMap<>();
    private final int edges;
    private int nextWire;

    Cutter(Graph graph, Partitioner partitioner, Map<Value, Integer> makers) {
      this.graph = graph;
      this.partitioner = partitioner;
      this.links = new Links(graph);
      this.makers = makers;
      graph.inputs().forEach(input -> wires.put(input, wires.size()));
      edges = graph.inputs().size() + graph.outputs().size();
      nextWire = edges;
    }

    Partition cut(List<Partitioner.Turn> turns) {
      Deque<Piece> pieces = new ArrayDeque<>();
      for (int i = turns.size() - 1; i >= 0; i--) {
        pieces.addFirst(piece(turns.get(i), i, turns.size() - 1));
      }
      return new Partition(
          List.copyOf(pieces), graph.inputs().size(), graph.outputs().size(), nextWire);
    }

    private Piece piece(Partitioner.Turn turn, int index, int last) {
      List<Value> results = new ArrayList<>();
      List<Integer> writes = new ArrayList<>();
      for (int i = 0; i < graph.outputs().size(); i++) {
        if (makers.getOrDefault(graph.outputs().get(i), last) == index) {
          results.add(graph.outputs().get(i));
          writes.add(graph.inputs().size() + i);
        }
      }
      for (Node node : turn.nodes()) {
        for (Value output : node.outputs()) {
          if (wires.containsKey(output)) {
            results.add(output);
            writes.add(wires.get(output));
          }
        }
      }

      Set<Value> seen = new HashSet<>();
      List<Node> nodes = new ArrayList<>();
      List<Value> needs = new ArrayList<>();
      for (Node node : turn.nodes()) {
        node.inputs().forEach(input -> provide(input, seen, nodes, needs));
        nodes.add(node);
        seen.addAll(node.outputs());
      }
      results.forEach(result -> provide(result, seen, nodes, needs));

      GraphBuilder g = new GraphBuilder();
      Map<Value, Value> values = new HashMap<>();
      List<Integer> reads = new ArrayList<>();
      for (Value need : needs) {
        int wire = wires.computeIfAbsent(need, _ -> nextWire++);
        reads.add(wire);
        Value input = g.input(need.type().with(onWire(need, wire)));
        values.put(need, g.cast(input, need.element()));
      }
      List<Value> copies = Rewriting.copy(new Graph(needs, nodes, results), g, values).outputs();
      g.from(new Origin("output", ""));
      List<Value> outputs =
          IntStream.range(0, copies.size())
              .mapToObj(i -> g.cast(copies.get(i), onWire(copies.get(i), writes.get(i))))
              .toList();
      return new Piece(turn.backend(), g.build(outputs), reads, writes);
    }

    private ElementType onWire(Value value, int wire) {
      return wire < edges ? value.element() : carrier(value.element());
    }

    /** Adds copies of the nodes that make a value, or else notes it as an input of the part. */
    private void provide(Value wanted, Set<Value> seen, List<Node> nodes, List<Value> needs) {
      // A stack of our own, since arithmetic on shapes may be chained to any depth.
      Deque<Value> pending = new ArrayDeque<>(List.of(wanted));
      while (!pending.isEmpty()) {
        Value value = pending.getFirst();
        Node producer = links.producer(value);
        boolean copied = producer != null && partitioner.isCopied(producer);
        if (producer != null && copied && !seen.containsAll(producer.inputs())) {
          producer.inputs().stream().filter(x -> !seen.contains(x)).forEach(pending::addFirst);
        } else if (seen.add(pending.removeFirst()) && value.constant() == null) {
          if (producer != null && copied) {
            nodes.add(producer);
          } else {
            needs.add(value);
          }
        }
      }
    }
  }
}
