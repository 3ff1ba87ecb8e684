package io.github.coreml4j.backend;

import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.List;

/** Spells out the parts of {@link Stateful.CachedAttention} that a back end has no kernel for. */
public final class Rotary {
  private Rotary() {}

  /** Returns some of the heads of the new positions, as (1, heads, positions, width). */
  public static Value heads(GraphBuilder g, Stateful.Operands x, int first, int count) {
    int width = x.keys().shape().get(3);
    Value columns = g.slice(x.packed(), 2, first * width, (first + count) * width);
    return g.transpose(g.reshape(columns, 1, -1, count, width), 0, 2, 1, 3);
  }

  /** Returns the cosines and sines of so many new positions, or nothing if there are none. */
  public static List<Value> angles(
      GraphBuilder g, Stateful.CachedAttention attention, Stateful.Operands x, Value count) {
    if (!attention.anglesByPosition()) {
      return x.angles();
    }
    Value written = g.add(g.countTo(count), x.first());
    return x.angles().stream().map(table -> g.gather(table, written, 0)).toList();
  }

  /** Takes what the other two methods give. */
  public static Value rotate(GraphBuilder g, Value heads, List<Value> angles) {
    if (angles.isEmpty()) {
      return heads;
    }
    int width = heads.shape().get(3);
    Value first = g.slice(heads, 3, 0, width / 2);
    Value second = g.slice(heads, 3, width / 2, width);
    return g.concat(
        List.of(
            g.sub(g.mul(first, angles.get(0)), g.mul(second, angles.get(1))),
            g.add(g.mul(second, angles.get(0)), g.mul(first, angles.get(1)))),
        3);
  }
}
