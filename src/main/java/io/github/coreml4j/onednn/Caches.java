package io.github.coreml4j.onednn;

import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import java.util.List;

/** Attention over a key-value cache, whose positions {@link CacheSteps} has checked. */
final class Caches implements Family {
  @Override
  public boolean accepts(Node node) {
    return node.primitive() instanceof Stateful.CachedAttention;
  }

  @Override
  public View plan(Node node, Planner p) {
    Stateful.Operands x = Stateful.Operands.of(node.inputs());
    int positions = x.packed().shape().get(1);
    Sight sight =
        p.shared(
            List.of(x.first(), x.seen(), x.mask(), positions),
            Sight.class,
            () -> Sight.plan(x, positions, p));
    View result = p.b.allocate(node.output().shape().toArray());
    new CacheLayer((Stateful.CachedAttention) node.primitive(), x, sight).plan(x, result, p);
    return result;
  }
}
