package io.github.coreml4j.onednn;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Attention over a key-value cache. */
final class Caches implements Family {
  @Override
  public boolean accepts(Node node) {
    return node.primitive() instanceof Stateful.CachedAttention;
  }

  /** A step reads only a part of such a value, and must cost no more than that. */
  static boolean isCache(Value value, Links links) {
    Node user = links.soleUser(value);
    return user != null
        && user.primitive() instanceof Stateful.CachedAttention
        && user.inputs().subList(1, 3).contains(value);
  }

  @Override
  public View plan(Node node, Planner p) {
    Stateful.CachedAttention attention = (Stateful.CachedAttention) node.primitive();
    Stateful.Operands x = Stateful.Operands.of(node.inputs());
    int positions = x.packed().shape().get(1);
    Shape scores = Shape.of(1, attention.heads(), positions);
    Stream<Integer> angleRows = x.angles().stream().map(angles -> angles.shape().get(0));
    if (!IntStream.range(0, 3).allMatch(i -> spreads(x.mask().shape().get(i), scores.get(i)))
        || !(attention.anglesByPosition() || angleRows.allMatch(n -> spreads(n, positions)))) {
      throw node.origin().failure("its mask or its angles do not suit " + x.packed());
    }
    Sight sight =
        p.shared(
            List.of(x.first(), x.count(), x.seen(), x.mask(), x.keys().shape(), positions),
            Sight.class,
            () -> Sight.plan(node.origin(), x, p));
    View result = p.b.allocate(node.output().shape().toArray());
    new CacheLayer(attention, x, sight).plan(x, result, p);
    return result;
  }

  private static boolean spreads(int size, int over) {
    return size == 1 || size == over;
  }
}
