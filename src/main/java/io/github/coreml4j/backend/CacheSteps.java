package io.github.coreml4j.backend;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * Checks the positions of a static graph's {@link Stateful.CachedAttention} nodes on the host,
 * before any kernel trusts them. Thread-safe.
 */
public final class CacheSteps {
  public static final CacheSteps NONE = new CacheSteps(new Graph(List.of(), List.of(), List.of()));

  /** A number that a run's inputs give, or that is the same for every run. */
  private interface Reading extends ToIntFunction<List<TensorBuffer>> {}

  private record Step(
      Origin origin,
      int positions,
      int capacity,
      Reading first,
      Reading count,
      Reading seen,
      Reading maskWidth) {}

  private final Map<List<Object>, Step> steps = new LinkedHashMap<>();

  /**
   * @throws ModelException if the shapes of some node's operands do not suit one another
   */
  public CacheSteps(Graph graph) {
    for (Node node : graph.nodes()) {
      if (node.primitive() instanceof Stateful.CachedAttention attention) {
        Stateful.Operands x = Stateful.Operands.of(node.inputs());
        int positions = x.packed().shape().get(1);
        int capacity = x.keys().shape().get(2);
        if (!suit(attention, x, positions)) {
          throw node.origin().failure("its mask or its angles do not suit " + x.packed());
        }
        steps.computeIfAbsent(
            List.of(x.first(), x.count(), x.seen(), x.mask(), positions, capacity),
            _ ->
                new Step(
                    node.origin(),
                    positions,
                    capacity,
                    number(x.first(), graph),
                    number(x.count(), graph),
                    number(x.seen(), graph),
                    width(x.mask(), graph)));
      }
    }
  }

  private static boolean suit(
      Stateful.CachedAttention attention, Stateful.Operands x, int positions) {
    Shape mask = x.mask().shape();
    return mask.get(0) == 1
        && spreads(mask.get(1), attention.heads())
        && spreads(mask.get(2), positions)
        && (attention.anglesByPosition()
            || x.angles().stream().allMatch(angles -> spreads(angles.shape().get(0), positions)));
  }

  private static boolean spreads(int size, int over) {
    return size == 1 || size == over;
  }

  private static Reading number(Value scalar, Graph graph) {
    int index = graph.inputs().indexOf(scalar);
    int known = (int) scalar.knownInts()[0];
    return index < 0 ? inputs -> known : inputs -> inputs.get(index).ints().get();
  }

  private static Reading width(Value mask, Graph graph) {
    int index = graph.inputs().indexOf(mask);
    int known = mask.shape().get(3);
    return index < 0 ? inputs -> known : inputs -> inputs.get(index).shape()[3];
  }

  /** Throws a {@link ModelException} if a step does not fit its cache or its mask. */
  public void check(List<TensorBuffer> inputs) {
    for (Step step : steps.values()) {
      int first = step.first.applyAsInt(inputs);
      int count = step.count.applyAsInt(inputs);
      int seen = step.seen.applyAsInt(inputs);
      int width = step.maskWidth.applyAsInt(inputs);
      if (count != step.positions || first < 0 || first > step.capacity - count) {
        throw step.origin.failure(
            "it has %s new positions, but room for %s from position %s of a cache of %s"
                .formatted(step.positions, count, first, step.capacity));
      }
      if (seen < 1 || seen > step.capacity || width != seen) {
        throw step.origin.failure(
            "it attends to %s positions of a cache of %s, with a mask for %s"
                .formatted(seen, step.capacity, width));
      }
    }
  }
}
