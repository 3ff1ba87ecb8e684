package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Shape;
import java.util.Arrays;

/**
 * Says which elements of a sparse weight are stored. Results are computed as in {@link Weights}.
 */
final class SparseMask {
  private static final int SECTION = 2048;

  private final Constant mask;
  private final long count;
  // How many elements are stored before each section, and in all.
  private final long[] storedBefore;

  SparseMask(Constant mask) {
    this.mask = mask;
    this.count = mask.count();
    this.storedBefore = new long[Math.toIntExact(Math.ceilDiv(count, SECTION) + 1)];
    for (int i = 1; i < storedBefore.length; i++) {
      storedBefore[i] = storedBefore[i - 1] + countSet(section(mask, i - 1));
    }
  }

  /** Puts the stored elements in their places, and zeros in the others. */
  Constant spread(Constant stored) {
    if (stored.count() != total()) {
      throw new IllegalArgumentException(
          "the mask has " + total() + " places for " + stored.count() + " values");
    }
    return Constant.computed(
            stored.type().with(mask.type().shape()),
            (first, length) -> {
              int skipped = (int) (first % SECTION);
              long before =
                  storedBefore[(int) (first / SECTION)]
                      + countSet(mask.floats(first - skipped, skipped));
              float[] values = mask.floats(first, length);
              float[] source = stored.floats(before, countSet(values));
              int next = 0;
              for (int i = 0; i < length; i++) {
                if (values[i] != 0) {
                  values[i] = source[next++];
                }
              }
              return values;
            })
        .madeBy("spread", mask, stored);
  }

  /** The inverse of {@link #spread}. */
  Constant pick(Constant dense) {
    return Constant.computed(
            dense.type().with(Shape.of(Math.toIntExact(total()))),
            (first, length) -> {
              int found = Arrays.binarySearch(storedBefore, first);
              int section = found >= 0 ? found : -found - 2;
              float[] values = new float[length];
              for (long next = storedBefore[section] - first; next < length; section++) {
                float[] flags = section(mask, section);
                float[] source = section(dense, section);
                for (int i = 0; i < flags.length && next < length; i++) {
                  if (flags[i] != 0 && next++ >= 0) {
                    values[(int) next - 1] = source[i];
                  }
                }
              }
              return values;
            })
        .madeBy("picked", mask, dense);
  }

  private long total() {
    return storedBefore[storedBefore.length - 1];
  }

  private float[] section(Constant constant, int index) {
    long first = (long) index * SECTION;
    return constant.floats(first, (int) Math.min(SECTION, count - first));
  }

  private static int countSet(float[] flags) {
    int set = 0;
    for (float flag : flags) {
      set += flag == 0 ? 0 : 1;
    }
    return set;
  }
}
