package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.GraphBuilder.Cut;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a graph that takes its states and gives new ones into one that uses them in place, so that
 * a step costs what it reads and writes. The result has the same inputs. Its outputs are the
 * features, then the last turn of the {@link Stateful} primitives.
 */
final class InPlaceStates implements Rewriting.Rule {
  private final GraphBuilder g = new GraphBuilder();
  private final Links links;
  // The state that each update changes, by the update's result.
  private final Map<Value, Value> updated = new HashMap<>();
  private final List<Node> writes = new ArrayList<>();
  // How many writes came before each read, by its result.
  private final Map<Value, Integer> ages = new HashMap<>();
  private Value turn = g.ints(0);

  private InPlaceStates(Graph graph) {
    links = new Links(graph);
  }

  /** The last inputs and outputs are the states. {@link #ordered} must follow. */
  static Graph apply(Graph graph, int states) {
    return states == 0 ? graph : new InPlaceStates(graph).rewrite(graph, states);
  }

  private Graph rewrite(Graph graph, int states) {
    int features = graph.inputs().size() - states;
    int results = graph.outputs().size() - states;
    Map<Value, Value> values = new HashMap<>();
    graph.inputs().forEach(input -> values.put(input, g.input(input.type())));
    // Each state that is not just updated, by the index of the output that replaces it.
    Map<Integer, Value> replaced = new TreeMap<>();
    for (int i = 0; i < states; i++) {
      Value input = graph.inputs().get(features + i);
      Value state = requireNonNull(values.get(input));
      g.from(new Origin("state", ""));
      values.put(input, read(state, List.of()));
      List<Value> updates = updatesBetween(input, graph.outputs().get(results + i));
      if (updates == null) {
        replaced.put(results + i, state);
      } else {
        updates.forEach(update -> updated.put(update, state));
      }
    }
    List<Value> outputs = Rewriting.rebuild(graph, g, values, this).outputs();
    replaced.forEach((output, state) -> write(state, List.of(), outputs.get(output)));
    return g.build(Stream.concat(outputs.stream().limit(results), Stream.of(turn)).toList());
  }

  /** Returns the results of the updates that lead from one to the other, or null if none do. */
  private @Nullable List<Value> updatesBetween(Value first, Value last) {
    List<Value> updates = new ArrayList<>();
    Value version = last;
    while (!version.equals(first)) {
      Node node = links.producer(version);
      if (node == null) {
        return null;
      }
      if (node.primitive() instanceof Layout.Update) {
        // Whoever else takes a result of a wider type expects digits that the state does not keep.
        if (version.element() != first.element() && links.uses(version) > 1) {
          return null;
        }
        updates.add(version);
      } else if (!Links.isFloatCast(node)) {
        return null;
      }
      version = node.input(0);
    }
    return updates;
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder unused, UnaryOperator<Value> rewritten) {
    Value state = updated.get(node.output());
    List<Value> operands = node.inputs().stream().map(rewritten).toList();
    Value result = null;
    if (state != null && node.primitive() instanceof Layout.Update update) {
      write(state, g.cuts(update.region(), operands), operands.get(3));
      result = read(state, List.of());
    } else if (node.primitive() instanceof Layout.Slice slice) {
      result = narrowed(operands.get(0), () -> g.cuts(slice, operands));
    }
    return result == null ? null : g.cast(result, node.output().element());
  }

  /** Reads a slice of what was read straight from the state, or returns null if that cannot be. */
  private @Nullable Value narrowed(Value whole, Supplier<List<Cut>> cuts) {
    Node node = g.producer(whole);
    while (node != null && Links.isFloatCast(node)) {
      node = g.producer(node.input(0));
    }
    if (node != null && node.primitive() instanceof Layout.Squeeze squeeze) {
      int[] kept =
          IntStream.range(0, node.input(0).rank())
              .filter(axis -> !squeeze.axes().contains(axis))
              .toArray();
      Value part =
          narrowed(
              node.input(0),
              () -> cuts.get().stream().map(cut -> cut.along(kept[cut.axis()])).toList());
      return part == null ? null : g.apply(squeeze, part);
    }
    if (node == null || !(node.primitive() instanceof Stateful.Read earlier)) {
      return null;
    }
    Value state = node.input(0);
    List<Cut> all = new ArrayList<>(g.cuts(earlier.region(), node.inputs()));
    all.addAll(cuts.get());
    if (all.stream().map(Cut::axis).distinct().count() < all.size()) {
      return null;
    }
    Value part = read(state, all);
    Node reading = requireNonNull(g.producer(part));
    List<Node> since = writes.subList(requireNonNull(ages.get(node.output())), writes.size());
    return since.stream().anyMatch(write -> Stateful.mayOverlap(write, reading)) ? null : part;
  }

  private Value read(Value state, List<Cut> cuts) {
    Value part = g.inRegion(Stateful.Read::new, state, cuts, turn);
    ages.put(part, writes.size());
    return part;
  }

  private void write(Value state, List<Cut> cuts, Value update) {
    turn = g.inRegion(Stateful.Write::new, state, cuts, g.cast(update, state.element()), turn);
    writes.add(requireNonNull(g.producer(turn)));
  }

  /**
   * Makes each write wait for the earlier reads of its region. That keeps those reads in the graph,
   * so it comes after the passes that drop some.
   */
  static Graph ordered(Graph graph) {
    List<Node> reads = new ArrayList<>();
    Rewriting.Rule rule =
        (node, g, rewritten) -> {
          if (node.primitive() instanceof Stateful.Read) {
            reads.add(node);
          }
          if (!(node.primitive() instanceof Stateful.Write write)) {
            return null;
          }
          Stream<Value> first =
              reads.stream().filter(read -> Stateful.mayOverlap(read, node)).map(Node::output);
          return g.apply(
              write,
              Stream.concat(node.inputs().stream(), first).map(rewritten).toArray(Value[]::new));
        };
    return Rewriting.apply(graph, Stateful.Write.class, _ -> rule);
  }
}
