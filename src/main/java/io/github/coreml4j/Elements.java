package io.github.coreml4j;

import io.github.coreml4j.memory.Float16;
import java.nio.ByteBuffer;

/** Reads, writes and checks single numbers of any {@link DataType}. A double holds each exactly. */
final class Elements {
  private Elements() {}

  static double get(DataType type, ByteBuffer data, int index) {
    return switch (type) {
      case FLOAT16 -> Float.float16ToFloat(data.getShort(index * 2));
      case FLOAT32 -> data.getFloat(index * 4);
      case FLOAT64 -> data.getDouble(index * 8);
      case INT32 -> data.getInt(index * 4);
      case INT8 -> data.get(index);
    };
  }

  static void put(DataType type, ByteBuffer data, int index, double value) {
    switch (type) {
      case FLOAT16 -> data.putShort(index * 2, Float16.fromDouble(value));
      case FLOAT32 -> data.putFloat(index * 4, (float) value);
      case FLOAT64 -> data.putDouble(index * 8, value);
      case INT32 -> data.putInt(index * 4, (int) value);
      case INT8 -> data.put(index, (byte) value);
    }
  }

  /** Whether the type holds the value with nothing lost but floating-point rounding. */
  static boolean fits(DataType type, double value) {
    return switch (type) {
      case FLOAT16 -> Math.abs(value) < Float16.OVERFLOW || !Double.isFinite(value);
      case FLOAT32 -> Float.isFinite((float) value) || !Double.isFinite(value);
      case FLOAT64 -> true;
      case INT32 -> value == (int) value;
      case INT8 -> value == (byte) value;
    };
  }

  static String format(DataType type, double value) {
    if (value == (long) value && Math.abs(value) < 1e15) {
      return Long.toString((long) value);
    }
    return type == DataType.FLOAT64 ? Double.toString(value) : Float.toString((float) value);
  }
}
