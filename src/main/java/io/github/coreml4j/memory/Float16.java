package io.github.coreml4j.memory;

import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/** IEEE 754 binary16, which Java 17 lacks. */
public final class Float16 {
  /** The smallest magnitude that rounds to infinity. */
  public static final double OVERFLOW = 65520;

  private static final int SMALLEST_NORMAL_BITS = Float.floatToRawIntBits(0x1p-14f);
  private static final int OVERFLOW_BITS = Float.floatToRawIntBits((float) OVERFLOW);

  /** Arrays of this many elements stay in the processor's nearest cache. */
  private static final int CHUNK = 2048;

  private Float16() {}

  public static float toFloat(short half) {
    int sign = (half & 0x8000) << 16;
    int magnitude = (half & 0x7fff) << 13;
    if (magnitude >= 0x7c00 << 13) {
      return Float.intBitsToFloat(sign | 0x7f80_0000 | magnitude);
    }
    // Scaling moves the exponent's bias from 15 to 127, and normalises subnormals on the way.
    return Float.intBitsToFloat(sign | magnitude) * 0x1p112f;
  }

  /** Converts all that remain of some halves, and advances both buffers. */
  public static void widen(ShortBuffer from, FloatBuffer to) {
    short[] halves = new short[Math.min(from.remaining(), CHUNK)];
    float[] floats = new float[halves.length];
    while (from.hasRemaining()) {
      int length = Math.min(from.remaining(), halves.length);
      from.get(halves, 0, length);
      Table.lookUp(halves, floats, length);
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
        halves[i] = fromFloat(floats[i]);
      }
      to.put(halves, 0, length);
    }
  }

  /** Every half's float, which is quicker to look up than to work out. */
  private static final class Table {
    private static final float[] FLOATS = new float[1 << Short.SIZE];

    static {
      for (int bits = 0; bits < FLOATS.length; bits++) {
        FLOATS[bits] = toFloat((short) bits);
      }
    }

    static void lookUp(short[] halves, float[] floats, int length) {
      for (int i = 0; i < length; i++) {
        floats[i] = FLOATS[halves[i] & 0xffff];
      }
    }
  }

  /** Gives what {@link #fromDouble} does, several times as quickly. */
  public static short fromFloat(float value) {
    int bits = Float.floatToRawIntBits(value);
    int magnitude = bits & 0x7fff_ffff;
    if (magnitude < SMALLEST_NORMAL_BITS || magnitude >= OVERFLOW_BITS) {
      return magnitude == 0 ? (short) (bits >>> 16) : fromDouble(value);
    }
    // Adding just under half a step, and the step's own lowest bit, sends ties to the even side.
    int rounded = (magnitude + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    return (short) (((bits >>> 16) & 0x8000) | (rounded - ((127 - 15) << 10)));
  }

  /** Rounds to the nearest value, ties to even. */
  public static short fromDouble(double value) {
    int sign = (int) (Double.doubleToRawLongBits(value) >>> 48) & 0x8000;
    double magnitude = Math.abs(value);
    if (!(magnitude < OVERFLOW)) {
      return (short) (Double.isNaN(value) ? 0x7e00 : sign | 0x7c00);
    }
    int exponent = Math.max(Math.getExponent(magnitude), -14);
    double stepsPerUnit = Double.longBitsToDouble((long) (1023 + 10 - exponent) << 52);
    // The steps include the hidden bit, so rounding up carries into the exponent.
    int steps = (int) Math.rint(magnitude * stepsPerUnit);
    return (short) (sign | (((exponent + 14) << 10) + steps));
  }
}
