package io.github.coreml4j.memory;

import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/** The conversions of IEEE 754 binary16 that {@link Float} lacks. */
public final class Float16 {
  /** The smallest magnitude that rounds to infinity. */
  public static final double OVERFLOW = 65520;

  /** The bits of a double's fraction that a float has no room for. */
  private static final long BEYOND_FLOAT = (1L << (Double.PRECISION - Float.PRECISION)) - 1;

  /** Loops over arrays are vectorised, and arrays of this length stay in the nearest cache. */
  private static final int CHUNK = 2048;

  private Float16() {}

  /** Converts all that remain of some halves, and advances both buffers. */
  public static void widen(ShortBuffer from, FloatBuffer to) {
    short[] halves = new short[Math.min(from.remaining(), CHUNK)];
    float[] floats = new float[halves.length];
    while (from.hasRemaining()) {
      int length = Math.min(from.remaining(), halves.length);
      from.get(halves, 0, length);
      for (int i = 0; i < length; i++) {
        floats[i] = Float.float16ToFloat(halves[i]);
      }
      to.put(floats, 0, length);
    }
  }

  /** Rounds all that remain of some floats, and advances both buffers. */
  public static void narrow(FloatBuffer from, ShortBuffer to) {
    float[] floats = new float[Math.min(from.remaining(), CHUNK)];
    short[] halves = new short[floats.length];
    while (from.hasRemaining()) {
      int length = Math.min(from.remaining(), floats.length);
      from.get(floats, 0, length);
      for (int i = 0; i < length; i++) {
        halves[i] = Float.floatToFloat16(floats[i]);
      }
      to.put(halves, 0, length);
    }
  }

  /** Rounds to the nearest value, ties to even. */
  public static short fromDouble(double value) {
    // Rounding to a float could make a tie. Cutting to one that is odd if it is inexact cannot.
    long bits = Double.doubleToRawLongBits(value);
    long odd = (bits | ((bits & BEYOND_FLOAT) + BEYOND_FLOAT)) & ~BEYOND_FLOAT;
    return Float.floatToFloat16((float) Double.longBitsToDouble(odd));
  }
}
