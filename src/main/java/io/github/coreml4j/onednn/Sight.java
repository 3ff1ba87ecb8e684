package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.memory.Address;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;

/**
 * What the new positions of one step see, which all layers with the same mask share. It is worked
 * out as the program runs, so that one program serves every position.
 *
 * @param mask with its rows as far apart as {@code seen} says, whatever its view does
 * @param limits an int for each new position: how many it attends to, hidden ones at the end apart
 */
record Sight(Operand first, Operand seen, View mask, View limits) {
  /** Adds a step. */
  static Sight plan(Stateful.Operands x, int positions, Planner p) {
    Sight sight =
        new Sight(
            p.number(x.first()),
            p.number(x.seen()),
            Copies.dense(p.b, p.view(x.mask())),
            p.b.allocate(1, positions));
    p.b.step();
    p.b.task();
    p.b.work(
        (member, at) -> {
          int seen = (int) at[1];
          IntBuffer limits = Address.bytes(at[3], positions * Integer.BYTES).asIntBuffer();
          for (int position = 0; position < positions; position++) {
            int own = (int) Math.min(at[0] + position, seen - 1L);
            limits.put(sight.limit(at[2], seen, position, own));
          }
        },
        List.of(sight.first, sight.seen, sight.mask, sight.limits));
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
