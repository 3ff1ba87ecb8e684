package io.github.coreml4j.image;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Adds up weighted rows of bytes in fixed point. Java 25 vectorises no loop that widens bytes, so
 * each row is copied as ints, and each of an int's four bytes has its own array of sums.
 */
final class RowBlender {
  /** Leaves room for 255 times this, and for the rounding of the weights, in an int. */
  private static final int ONE = 1 << 22;

  private final Bitmap source;
  private final int start;
  private final int length;
  private final int[] upper;
  private final int[] lower;
  private final int[][] sums;
  private final float[] line;

  /** Blends the bytes of each row from {@code start} up to {@code end}. */
  RowBlender(Bitmap source, int start, int end) {
    this.source = source;
    this.start = start;
    this.length = end - start;
    this.upper = new int[Math.ceilDiv(length, 4)];
    this.lower = new int[upper.length];
    this.sums = new int[4][upper.length];
    this.line = new float[4 * upper.length];
  }

  /** Returns values from 0 to 255, in an array that the next call overwrites. */
  float[] blend(int firstRow, float[] weights) {
    for (int[] lane : sums) {
      Arrays.fill(lane, 0);
    }
    int[] fixed = toFixedPoint(weights);
    // Two rows at a time halve the traffic to the sums.
    for (int k = 0; k < weights.length; k += 2) {
      load(firstRow + k, upper);
      if (k + 1 < weights.length) {
        load(firstRow + k + 1, lower);
      }
      for (int lane = 0; lane < 4; lane++) {
        add(upper, fixed[k], lower, fixed[k + 1], 8 * lane, sums[lane]);
      }
    }
    interleave(sums[0], sums[1], sums[2], sums[3], line);
    return line;
  }

  /** Rounding the running total keeps the sum exact, however many there are. A zero follows. */
  private static int[] toFixedPoint(float[] weights) {
    int[] fixed = new int[weights.length + 1];
    double total = 0;
    int used = 0;
    for (int k = 0; k < weights.length; k++) {
      total += weights[k];
      fixed[k] = (int) Math.round(total * ONE) - used;
      used += fixed[k];
    }
    return fixed;
  }

  private void load(int row, int[] words) {
    int from = row * source.rowBytes() + start;
    int whole = length / 4;
    ByteBuffer.wrap(source.bytes(), from, length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asIntBuffer()
        .get(words, 0, whole);
    for (int i = length - 1; i >= 4 * whole; i--) {
      // What this leaves in the higher bytes lies past the end of the line.
      words[whole] = words[whole] << 8 | (source.bytes()[from + i] & 0xff);
    }
  }

  /**
   * With masks the loop is too long to be vectorised. Without, a sum also holds 256 times the next
   * byte's, which {@link #interleave} takes off. Overflow cancels in that difference.
   */
  private static void add(int[] a, int aWeight, int[] b, int bWeight, int shift, int[] sums) {
    for (int i = 0; i < a.length; i++) {
      sums[i] += (a[i] >>> shift) * aWeight + (b[i] >>> shift) * bWeight;
    }
  }

  private static void interleave(int[] a, int[] b, int[] c, int[] d, float[] line) {
    for (int i = 0; i < a.length; i++) {
      line[4 * i] = (a[i] - (b[i] << 8)) * (1f / ONE);
      line[4 * i + 1] = (b[i] - (c[i] << 8)) * (1f / ONE);
      line[4 * i + 2] = (c[i] - (d[i] << 8)) * (1f / ONE);
      line[4 * i + 3] = d[i] * (1f / ONE);
    }
  }
}
