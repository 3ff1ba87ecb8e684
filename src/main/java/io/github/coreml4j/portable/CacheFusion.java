package io.github.coreml4j.portable;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Projections;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.GraphBuilder.Cut;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Lineage;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes each layer that {@link CacheFinder} finds one {@link Stateful.CachedAttention}, which reads
 * and writes the cache where it lies.
 */
final class CacheFusion implements Rewriting.Rule {
  /** What the layers with the same positions and the same mask share. */
  private record Step(Value first, Value count, Value seen, Value mask) {}

  private final GraphBuilder g = new GraphBuilder();
  private final Links links;
  private final Lineage lineage;
  private final Map<Value, CacheFinder.Layer> layers;
  private final Map<StateView, Value> inputs = new LinkedHashMap<>();
  private final Set<Value> caches = new HashSet<>();
  private final Map<List<Object>, Step> steps = new HashMap<>();
  private final Map<Value, Value> halves = new HashMap<>();
  private final Map<Value, Boolean> equalHalves = new HashMap<>();
  private UnaryOperator<Value> rewritten = UnaryOperator.identity();

  private CacheFusion(Graph graph, Map<Value, CacheFinder.Layer> layers) {
    this.links = new Links(graph);
    this.lineage = Lineage.of(graph);
    this.layers = layers;
  }

  /** Takes the result of {@link InPlaceStates#apply}, with its states whole. */
  static ViewedGraph apply(ViewedGraph whole) {
    Map<Value, CacheFinder.Layer> layers =
        whole.views().isEmpty() ? Map.of() : CacheFinder.layers(whole.graph(), whole.states());
    return layers.isEmpty() ? whole : new CacheFusion(whole.graph(), layers).rewrite(whole);
  }

  private ViewedGraph rewrite(ViewedGraph before) {
    Graph graph = before.graph();
    List<Value> states = before.states();
    Map<Value, Value> values = new HashMap<>();
    graph.inputs().stream()
        .filter(input -> !states.contains(input))
        .forEach(input -> values.put(input, g.input(input.type())));
    for (CacheFinder.Layer layer : layers.values()) {
      for (CacheFinder.Plane plane : List.of(layer.keys(), layer.values())) {
        inputs.put(plane.view(), g.input(plane.view().type()));
        caches.add(plane.read().input(0));
      }
    }
    for (StateView whole : before.views()) {
      Value state = states.get(whole.state());
      if (!caches.contains(state)) {
        inputs.put(whole, g.input(state.type()));
        values.put(state, requireNonNull(inputs.get(whole)));
      }
    }
    return new ViewedGraph(Rewriting.rebuild(graph, g, values, this), List.copyOf(inputs.keySet()));
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder unused, UnaryOperator<Value> current) {
    rewritten = current;
    if (node.primitive() instanceof Stateful.Access && caches.contains(node.input(0))) {
      return node.primitive() instanceof Stateful.Write
          ? rewritten.apply(node.input(4))
          : likeRead(node);
    }
    CacheFinder.Layer layer = layers.get(node.output());
    return layer == null ? null : g.cast(attend(layer), node.output().element());
  }

  /** The model may still ask for the shape of what it read, but not for the elements. */
  private Value likeRead(Node read) {
    int[] shape = read.output().shape().toArray();
    Value sizes =
        g.vector(
            g.ints(Arrays.copyOf(shape, shape.length - 2)),
            g.dimension(positions(read), 0),
            g.integer(shape[shape.length - 1]));
    return g.fill(sizes, g.scalar(0, read.output()));
  }

  private Value positions(Node access) {
    Value state = access.input(0);
    List<Cut> cuts =
        g.cuts(CacheFinder.region(access), access.inputs().stream().map(rewritten).toList());
    return g.slice(
        g.countTo(g.integer(state.shape().get(-2))),
        cuts.stream().filter(c -> c.axis() == state.rank() - 2).map(c -> c.along(0)).toList());
  }

  private Value attend(CacheFinder.Layer layer) {
    Rotation query = Rotation.of(layer.query(), links);
    Rotation key = Rotation.of(layer.keys().update(), links);
    if (query == null
        || key == null
        || !key.equals(new Rotation(key.x(), query.cos(), query.sin()))
        || !hasEqualHalves(query.cos())
        || !hasEqualHalves(query.sin())) {
      return attend(layer, layer.query(), layer.keys().update(), List.of());
    }
    return attend(layer, query.x(), key.x(), List.of(query.cos(), query.sin()));
  }

  private boolean hasEqualHalves(Value table) {
    return equalHalves.computeIfAbsent(table, _ -> Rotation.hasEqualHalves(table, links));
  }

  /** The angles are the cosines and the sines, or none if the kernel is not to rotate. */
  private Value attend(CacheFinder.Layer layer, Value query, Value key, List<Value> angles) {
    int heads = query.shape().get(1);
    int width = query.shape().get(3);
    Step step = step(layer);
    List<Value> parts =
        Stream.of(query, key, layer.values().update()).map(this::sideBySide).toList();
    Value packed =
        Objects.requireNonNullElseGet(Projections.join(g, parts), () -> g.concat(parts, 2));
    List<Value> tables =
        angles.stream()
            .map(each -> wholeTable(each, layer.keys()))
            .filter(Objects::nonNull)
            .toList();
    boolean byPosition = tables.size() == angles.size();
    Stateful.Operands operands =
        new Stateful.Operands(
            packed,
            requireNonNull(inputs.get(layer.keys().view())),
            requireNonNull(inputs.get(layer.values().view())),
            step.first(),
            step.count(),
            step.seen(),
            step.mask(),
            (byPosition ? tables : angles).stream().map(this::firstHalf).toList());
    Value result =
        g.apply(
            new Stateful.CachedAttention(
                heads, layer.scale(), endsAtLastWritten(layer.keys()), byPosition),
            operands.toArray());
    return g.transpose(g.reshape(result, 1, -1, heads, width), 0, 2, 1, 3);
  }

  private boolean endsAtLastWritten(CacheFinder.Plane keys) {
    return CacheFinder.bounds(keys.read(), lineage)
        .get(1)
        .equals(CacheFinder.bounds(keys.write(), lineage).get(1));
  }

  private Value sideBySide(Value apart) {
    int columns = apart.shape().get(1) * apart.shape().get(3);
    return g.reshape(g.transpose(rewritten.apply(apart), 0, 2, 1, 3), 1, -1, columns);
  }

  /** Returns the table that angles are cut from, if it is cut just as the cache is. */
  private @Nullable Value wholeTable(Value angles, CacheFinder.Plane keys) {
    Node slice = links.producer(angles, new Layout.Slice(List.of(angles.rank() - 2), List.of(1)));
    return slice != null
            && slice.input(0).shape().get(-2) == keys.view().type().shape().get(2)
            && List.of(lineage.identity(slice.input(1), 0), lineage.identity(slice.input(2), 0))
                .equals(CacheFinder.bounds(keys.write(), lineage))
        ? slice.input(0)
        : null;
  }

  private Value firstHalf(Value angles) {
    int width = angles.shape().get(-1);
    return halves.computeIfAbsent(
        angles, _ -> g.slice(g.reshape(rewritten.apply(angles), -1, width), 1, 0, width / 2));
  }

  private Step step(CacheFinder.Layer layer) {
    CacheFinder.Plane keys = layer.keys();
    return steps.computeIfAbsent(
        List.of(
            CacheFinder.bounds(keys.write(), lineage),
            CacheFinder.bounds(keys.read(), lineage),
            keys.view().type(),
            Optional.ofNullable(layer.mask())),
        _ -> step(keys, layer.mask()));
  }

  private Step step(CacheFinder.Plane keys, @Nullable Value given) {
    Value written = positions(keys.write());
    Value mask = g.cast(given == null ? g.integer(0) : rewritten.apply(given), ElementType.FLOAT32);
    Value floored = g.max(mask, g.scalar(Stateful.LOWEST_MASK, mask));
    Value wide =
        given != null
                && given.rank() > 0
                && lineage
                    .dimension(given, given.rank() - 1)
                    .equals(CacheFinder.bounds(keys.read(), lineage).get(1))
            ? floored
            : g.apply(new Layout.Broadcast(), floored, g.shapeOf(positions(keys.read())));
    return new Step(
        g.element(written, 0),
        g.dimension(written, 0),
        g.dimension(wide, -1),
        g.unsqueeze(wide, IntStream.range(0, 4 - wide.rank()).toArray()));
  }
}
