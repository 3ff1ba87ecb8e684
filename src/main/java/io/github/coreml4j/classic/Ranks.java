package io.github.coreml4j.classic;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts how many of its thresholds each feature exceeds. Several binary searches go in lockstep
 * and without a branch, as a {@link Forest}'s trees do.
 */
final class Ranks {
  private static final int LANES = 8;

  // By falling count of thresholds, so that a group's searches are about equally deep.
  private final int[] features;
  // One for each group. A lane starts at LANES + lane, and goes from i to 2i or 2i + 1.
  private final double[][] heaps;

  /** Takes each feature's finite thresholds, in ascending order. */
  Ranks(Map<Integer, double[]> thresholds) {
    List<Map.Entry<Integer, double[]>> sorted = new ArrayList<>(thresholds.entrySet());
    sorted.sort(Comparator.comparingInt(entry -> -entry.getValue().length));
    heaps = new double[Math.ceilDiv(sorted.size(), LANES)][];
    features = new int[heaps.length * LANES];
    for (int i = 0; i < sorted.size(); i++) {
      double[] own = sorted.get(i).getValue();
      features[i] = sorted.get(i).getKey();
      if (i % LANES == 0) {
        heaps[i / LANES] = new double[LANES << bitsFor(own.length)];
      }
      fill(heaps[i / LANES], LANES + i % LANES, own, 0);
    }
  }

  static int bitsFor(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  /** Fills a subtree in order from {@code first}, and returns the next threshold's index. */
  private static int fill(double[] heap, int place, double[] thresholds, int first) {
    if (place >= heap.length) {
      return first;
    }
    int own = fill(heap, 2 * place, thresholds, first);
    heap[place] = own < thresholds.length ? thresholds[own] : Double.MAX_VALUE;
    return fill(heap, 2 * place + 1, thresholds, own + 1);
  }

  /** Returns where {@link #of} puts each feature's rank. */
  Map<Integer, Integer> positions() {
    Map<Integer, Integer> positions = new HashMap<>();
    for (int i = 0; i < features.length; i++) {
      // Spare lanes come last, and read feature 0.
      positions.putIfAbsent(features[i], i);
    }
    return positions;
  }

  /** Returns how many bits the highest rank takes. */
  int bits() {
    return heaps.length == 0 ? 0 : bitsFor(heaps[0].length / LANES - 1);
  }

  /** The rank of NaN means nothing, and that of infinity may be more than there are thresholds. */
  int[] of(double[] row) {
    int[] ranks = new int[features.length];
    for (int group = 0; group < heaps.length; group++) {
      search(heaps[group], group * LANES, row, ranks);
    }
    return ranks;
  }

  private void search(double[] heap, int first, double[] row, int[] ranks) {
    double xa = row[features[first]];
    double xb = row[features[first + 1]];
    double xc = row[features[first + 2]];
    double xd = row[features[first + 3]];
    double xe = row[features[first + 4]];
    double xf = row[features[first + 5]];
    double xg = row[features[first + 6]];
    double xh = row[features[first + 7]];
    int a = LANES;
    int b = LANES + 1;
    int c = LANES + 2;
    int d = LANES + 3;
    int e = LANES + 4;
    int f = LANES + 5;
    int g = LANES + 6;
    int h = LANES + 7;
    for (int level = LANES; level < heap.length; level *= 2) {
      a = step(heap, a, xa);
      b = step(heap, b, xb);
      c = step(heap, c, xc);
      d = step(heap, d, xd);
      e = step(heap, e, xe);
      f = step(heap, f, xf);
      g = step(heap, g, xg);
      h = step(heap, h, xh);
    }
    int mask = heap.length / LANES - 1;
    ranks[first] = a & mask;
    ranks[first + 1] = b & mask;
    ranks[first + 2] = c & mask;
    ranks[first + 3] = d & mask;
    ranks[first + 4] = e & mask;
    ranks[first + 5] = f & mask;
    ranks[first + 6] = g & mask;
    ranks[first + 7] = h & mask;
  }

  private static int step(double[] heap, int place, double x) {
    return 2 * place + (int) (Double.doubleToRawLongBits(heap[place] - x) >>> (Long.SIZE - 1));
  }
}
