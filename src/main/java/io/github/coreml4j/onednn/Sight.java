package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.memory.Address;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;

/**
 * What the new positions of one step see, which all layers with the same mask share. It is worked
 * out as the program runs, so that one program serves every position.
 *
 * @param mask with its rows as far apart as {@code maskWidth} says, whatever its view does
 * @param limits an int for each new position: how many it attends to, hidden ones at the end apart
 */
record Sight(Operand first, View mask, Operand maskWidth, View limits) {
  /** Adds a step, which fails if the positions do not fit the cache. */
  static Sight plan(Origin origin, Stateful.Operands x, Planner p) {
    int positions = x.packed().shape().get(1);
    int capacity = x.keys().shape().get(2);
    Sight sight =
        new Sight(
            p.number(x.first()),
            Copies.dense(p.b, p.view(x.mask())),
            p.width(x.mask()),
            p.b.allocate(1, positions));
    p.b.step();
    p.b.task();
    p.b.work(
        (member, at) -> {
          long first = at[0];
          long seen = at[2];
          long width = at[3];
          if (at[1] != positions || first < 0 || first + positions > capacity) {
            throw origin.failure(
                "it has %s new positions, but room for %s from position %s of a cache of %s"
                    .formatted(positions, at[1], first, capacity));
          }
          if (seen < 1 || seen > capacity || (width != 1 && width != seen)) {
            throw origin.failure(
                "a mask that is %s wide does not suit the %s positions that it attends to"
                    .formatted(width, seen));
          }
          IntBuffer limits = Address.bytes(at[5], positions * Integer.BYTES).asIntBuffer();
          for (int position = 0; position < positions; position++) {
            int own = (int) Math.min(first + position, seen - 1);
            limits.put(width == 1 ? (int) seen : sight.limit(at[4], (int) width, position, own));
          }
        },
        List.of(
            sight.first,
            p.number(x.count()),
            p.number(x.seen()),
            sight.maskWidth,
            sight.mask,
            sight.limits));
    return sight;
  }

  /** A row's best is at least its own position's, so what is hidden from that one is hidden. */
  private int limit(long address, int width, int position, int own) {
    int limit = own + 1;
    for (int head = 0; head < mask.size(1); head++) {
      FloatBuffer row =
          Copies.floats(address + rowStart(head, position, width) * Float.BYTES, width);
      float hidden = row.get(own) - Stateful.HIDDEN;
      int last = width - 1;
      while (last >= limit && row.get(last) <= hidden) {
        last--;
      }
      limit = last + 1;
    }
    return limit;
  }

  /** Returns how many elements of the mask come before a query's. */
  long rowStart(int head, int position, long width) {
    return ((long) (head % mask.size(1)) * mask.size(2) + position % mask.size(2)) * width;
  }
}
