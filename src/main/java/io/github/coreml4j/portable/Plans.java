package io.github.coreml4j.portable;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.lowering.Lowered;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/** Explains a partitioned model in terms of its own operations. */
final class Plans {
  private final Map<Origin, Double> costs = new HashMap<>();
  private final Map<Origin, Backend> runners = new HashMap<>();
  private final Map<Origin, Set<ComputePlan.Device>> supported = new HashMap<>();

  /** Costs come from the graph as it was lowered, since fusing blurs whose they are. */
  private Plans(Graph lowered, Partition partition, Backends backends) {
    Map<Origin, Double> dearest = new HashMap<>();
    for (Partition.Piece piece : partition.pieces()) {
      for (Node node : piece.graph().nodes()) {
        // An operation that was split counts as running where its dearest node does.
        if (node.cost() >= dearest.merge(node.origin(), node.cost(), Math::max)) {
          runners.put(node.origin(), piece.backend());
          supported.put(
              node.origin(),
              backends.all().stream()
                  .filter(backend -> backend.equals(piece.backend()) || backend.accepts(node))
                  .map(Backend::device)
                  .collect(Collectors.toSet()));
        }
      }
    }
    Set<Value> invariant = Folding.invariants(lowered);
    Links links = new Links(lowered);
    Backend last = partition.pieces().getLast().backend();
    for (int i = lowered.nodes().size() - 1; i >= 0; i--) {
      Node node = lowered.nodes().get(i);
      if (!invariant.contains(node.output())) {
        costs.merge(node.origin(), node.cost(), Double::sum);
        // An operation that was fused away runs with the one that took it in.
        Origin user = Objects.requireNonNullElse(links.lastUser(node.output()), node).origin();
        runners.putIfAbsent(node.origin(), runners.getOrDefault(user, last));
        supported.putIfAbsent(node.origin(), supported.getOrDefault(user, Set.of(last.device())));
      }
    }
  }

  /** An operation that leaves nothing to do at run time, such as a constant, runs nowhere. */
  static ComputePlan of(Lowered lowered, Partition partition, Backends backends) {
    Plans plans = new Plans(atDefaultShapes(lowered), partition, backends);
    double total =
        lowered.operations().stream().mapToDouble(op -> plans.costs.getOrDefault(op, 0.0)).sum();
    String function =
        lowered.description().function().isEmpty() ? "main" : lowered.description().function();
    return new ComputePlan(
        lowered.operations().stream()
            .map(origin -> plans.step(function, origin, Math.max(total, 1)))
            .toList());
  }

  /** Attention, for one, would look free if each flexible dimension counted as 1. */
  private static Graph atDefaultShapes(Lowered lowered) {
    Graph graph = lowered.graph();
    if (graph.inputs().stream().allMatch(input -> input.shape().isKnown())) {
      return graph;
    }
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    List<Feature> features = lowered.description().inputs();
    for (Value input : graph.inputs()) {
      FeatureType type =
          values.size() < features.size() ? features.get(values.size()).type() : null;
      int[] usual =
          type instanceof FeatureType.Array array
              ? array.shapes().preferredShape()
              : type instanceof FeatureType.Picture picture
                  ? picture.sizes().preferredShape()
                  : new int[0];
      int leading = Math.max(input.rank() - usual.length, 0);
      Shape shape = input.shape().range(0, leading).plus(Shape.of(usual));
      values.put(
          input,
          g.input(shape.agreesWith(input.shape()) ? input.type().with(shape) : input.type()));
    }
    try {
      return Rewriting.copy(graph, g, values);
    } catch (ModelException e) {
      // A converter does not check that a model can run at its default shapes.
      return graph;
    }
  }

  private ComputePlan.Step step(String function, Origin origin, double total) {
    Double cost = costs.get(origin);
    Optional<Backend> runner = Optional.ofNullable(cost == null ? null : runners.get(origin));
    return new ComputePlan.Step(
        function,
        origin.type(),
        origin.output(),
        runner.map(Backend::name).orElse(""),
        runner.map(Backend::device),
        cost == null ? Set.of() : supported.getOrDefault(origin, Set.of()),
        cost == null ? OptionalDouble.empty() : OptionalDouble.of(cost / total));
  }
}
