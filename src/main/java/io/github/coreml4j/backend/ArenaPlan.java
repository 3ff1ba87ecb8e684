package io.github.coreml4j.backend;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Places blocks in one arena, so that those in use at the same step never overlap. */
public final class ArenaPlan {
  /** Bytes that are in use from one step up to and including another. */
  public record Block(long bytes, int first, int last) {
    private boolean meets(Block other) {
      return first <= other.last && other.first <= last;
    }
  }

  private final long[] offsets;
  private long size;

  /**
   * Gives each block, in the order of their first steps, the smallest gap that holds it.
   *
   * @param alignment what every offset is a multiple of
   */
  public ArenaPlan(List<Block> blocks, int alignment) {
    offsets = new long[blocks.size()];
    List<Integer> order =
        IntStream.range(0, blocks.size())
            .boxed()
            .sorted(
                Comparator.<Integer>comparingInt(i -> blocks.get(i).first())
                    .thenComparingLong(i -> -blocks.get(i).bytes()))
            .toList();
    NavigableMap<Long, Block> live = new TreeMap<>();
    for (int index : order) {
      Block block = blocks.get(index);
      live.values().removeIf(other -> !other.meets(block));
      long bytes = padded(block, alignment);
      long best = -1;
      long bestGap = Long.MAX_VALUE;
      long end = 0;
      for (Map.Entry<Long, Block> taken : live.entrySet()) {
        long gap = taken.getKey() - end;
        if (gap >= bytes && gap < bestGap) {
          best = end;
          bestGap = gap;
        }
        end = taken.getKey() + padded(taken.getValue(), alignment);
      }
      offsets[index] = best < 0 ? end : best;
      live.put(offsets[index], block);
      size = Math.max(size, offsets[index] + bytes);
    }
  }

  private static long padded(Block block, int alignment) {
    return Math.ceilDiv(Math.max(block.bytes(), 1), alignment) * alignment;
  }

  public long offset(int block) {
    return offsets[block];
  }

  public long size() {
    return size;
  }
}
