package io.github.coreml4j;

import static java.util.stream.Collectors.joining;

import io.github.coreml4j.limits.Limits;
import io.github.coreml4j.memory.Float16;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable array of numbers with a shape, in row-major order. It lives on the Java heap and has
 * nothing to close.
 *
 * <p>The factories copy their argument. Without a shape they make one dimension. They throw {@link
 * IllegalArgumentException} if the shape does not match the number of values, or needs more than 2
 * GiB.
 */
public final class Tensor {
  private static final int PREVIEW_LENGTH = 10;

  private final DataType dataType;
  private final int[] shape;
  // Shared between tensors and threads, so its position never moves.
  private final ByteBuffer data;

  private Tensor(DataType dataType, int[] shape, ByteBuffer data) {
    this.dataType = dataType;
    this.shape = shape;
    this.data = data;
  }

  /** Makes a float32 tensor. */
  public static Tensor of(float[] values, int... shape) {
    Tensor tensor = allocate(DataType.FLOAT32, values.length, shape);
    tensor.data.asFloatBuffer().put(values);
    return tensor;
  }

  /** Makes a float64 tensor. */
  public static Tensor of(double[] values, int... shape) {
    Tensor tensor = allocate(DataType.FLOAT64, values.length, shape);
    tensor.data.asDoubleBuffer().put(values);
    return tensor;
  }

  /** Makes an int32 tensor. */
  public static Tensor of(int[] values, int... shape) {
    Tensor tensor = allocate(DataType.INT32, values.length, shape);
    tensor.data.asIntBuffer().put(values);
    return tensor;
  }

  /**
   * Makes an int32 tensor, since Core ML has no wider one. A value that does not fit is an error.
   */
  public static Tensor of(long[] values, int... shape) {
    Tensor tensor = allocate(DataType.INT32, values.length, shape);
    for (int i = 0; i < values.length; i++) {
      if (values[i] != (int) values[i]) {
        throw doesNotFit(Long.toString(values[i]), i, DataType.INT32);
      }
      tensor.data.putInt(i * Integer.BYTES, (int) values[i]);
    }
    return tensor;
  }

  /** Makes an int8 tensor. */
  public static Tensor of(byte[] values, int... shape) {
    return of(DataType.INT8, ByteBuffer.wrap(values), shape);
  }

  /**
   * Makes a tensor from the remaining bytes of a buffer, read in the buffer's byte order. The
   * buffer's position does not move.
   */
  public static Tensor of(DataType type, ByteBuffer bytes, int... shape) {
    int length = bytes.remaining();
    if (length % type.byteSize() != 0) {
      throw new IllegalArgumentException(
          length + " bytes are no whole number of " + type + " values");
    }
    Tensor tensor = allocate(type, length / type.byteSize(), shape);
    if (bytes.order() == ByteOrder.nativeOrder() || type == DataType.INT8) {
      tensor.data.put(0, bytes, bytes.position(), length);
    } else {
      ByteBuffer swapped = bytes.slice().order(bytes.order());
      for (int i = 0; i < tensor.size(); i++) {
        Elements.put(type, tensor.data, i, Elements.get(type, swapped, i));
      }
    }
    return tensor;
  }

  /** Makes a float16 tensor from IEEE 754 binary16 bit patterns. */
  public static Tensor ofHalves(short[] bits, int... shape) {
    Tensor tensor = allocate(DataType.FLOAT16, bits.length, shape);
    tensor.data.asShortBuffer().put(bits);
    return tensor;
  }

  /** Makes a tensor with one value everywhere. */
  public static Tensor filled(DataType type, double value, int... shape) {
    if (!Elements.fits(type, value)) {
      throw doesNotFit(Elements.format(DataType.FLOAT64, value), 0, type);
    }
    int count = byteSize(type, shape) / type.byteSize();
    Tensor tensor = allocate(type, count, shape);
    for (int i = 0; i < count; i++) {
      Elements.put(type, tensor.data, i, value);
    }
    return tensor;
  }

  /** Returns how many bytes a tensor of this type and shape holds, such as to size a buffer. */
  public static int byteSize(DataType type, int... shape) {
    double bytes = type.byteSize();
    for (int dimension : shape) {
      if (dimension < 0) {
        throw new IllegalArgumentException(
            "the shape " + Arrays.toString(shape) + " has a negative dimension");
      }
      bytes *= dimension;
    }
    if (bytes > Limits.VALUE_BYTES) {
      throw new IllegalArgumentException(
          type + Arrays.toString(shape) + " is larger than the 2 GiB that a tensor can hold");
    }
    return (int) bytes;
  }

  private static Tensor allocate(DataType type, int count, int[] shape) {
    int[] checked = checkedShape(type, count, shape);
    ByteBuffer data = ByteBuffer.allocate(count * type.byteSize()).order(ByteOrder.nativeOrder());
    return new Tensor(type, checked, data);
  }

  private static int[] checkedShape(DataType type, int count, int[] shape) {
    int[] copy = shape.length == 0 ? new int[] {count} : shape.clone();
    int needed = byteSize(type, copy) / type.byteSize();
    if (needed != count) {
      throw new IllegalArgumentException(
          "the shape " + Arrays.toString(copy) + " needs " + needed + " values but got " + count);
    }
    return copy;
  }

  private static IllegalArgumentException doesNotFit(String value, int index, DataType type) {
    return new IllegalArgumentException(value + " (at index " + index + ") does not fit " + type);
  }

  public DataType dataType() {
    return dataType;
  }

  /** Returns a copy of the dimensions. There is at least one. */
  public int[] shape() {
    return shape.clone();
  }

  /** Returns the number of elements. */
  public int size() {
    return data.capacity() / dataType.byteSize();
  }

  /** Returns the element at a row-major index. */
  public double get(int index) {
    return Elements.get(dataType, data, Objects.checkIndex(index, size()));
  }

  /** Returns an element boxed in its own type, so that it prints with just the digits it has. */
  public Number number(int index) {
    double value = get(index);
    return switch (dataType) {
      case INT8, INT32 -> Integer.valueOf((int) value);
      case FLOAT16, FLOAT32 -> Float.valueOf((float) value);
      case FLOAT64 -> Double.valueOf(value);
    };
  }

  /** Returns a read-only view of the elements, in native byte order. Nothing is copied. */
  public ByteBuffer bytes() {
    return data.asReadOnlyBuffer().order(ByteOrder.nativeOrder());
  }

  /** Returns the same elements in another shape. Nothing is copied. */
  public Tensor reshape(int... newShape) {
    return new Tensor(dataType, checkedShape(dataType, size(), newShape), data);
  }

  /**
   * Converts to another type.
   *
   * @throws IllegalArgumentException if more than floating-point rounding would be lost, as with
   *     2.5 for an integer or 70000 for float16
   */
  public Tensor to(DataType type) {
    if (type == dataType) {
      return this;
    }
    int count = size();
    Tensor converted = allocate(type, count, shape);
    if (dataType == DataType.FLOAT16 && type == DataType.FLOAT32) {
      Float16.widen(data.asShortBuffer(), converted.data.asFloatBuffer());
      return converted;
    }
    for (int i = 0; i < count; i++) {
      double value = Elements.get(dataType, data, i);
      if (!Elements.fits(type, value)) {
        throw doesNotFit(Elements.format(dataType, value), i, type);
      }
      Elements.put(type, converted.data, i, value);
    }
    return converted;
  }

  /** Returns the elements in a new array, converted as by {@link #to}. */
  public float[] toFloatArray() {
    float[] values = new float[size()];
    if (dataType == DataType.FLOAT16) {
      Float16.widen(data.asShortBuffer(), FloatBuffer.wrap(values));
    } else {
      to(DataType.FLOAT32).data.asFloatBuffer().get(values);
    }
    return values;
  }

  /** Returns the elements in a new array. */
  public double[] toDoubleArray() {
    double[] values = new double[size()];
    to(DataType.FLOAT64).data.asDoubleBuffer().get(values);
    return values;
  }

  /** Returns the elements in a new array, converted as by {@link #to}. */
  public int[] toIntArray() {
    int[] values = new int[size()];
    to(DataType.INT32).data.asIntBuffer().get(values);
    return values;
  }

  /** Tensors are equal when their types, shapes and bits are. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tensor that
        && dataType == that.dataType
        && Arrays.equals(shape, that.shape)
        && data.equals(that.data);
  }

  @Override
  public int hashCode() {
    return Objects.hash(dataType, Arrays.hashCode(shape), data);
  }

  /** Returns the type, the shape and the first few elements. */
  @Override
  public String toString() {
    return IntStream.range(0, Math.min(size(), PREVIEW_LENGTH))
        .mapToObj(i -> Elements.format(dataType, get(i)))
        .collect(
            joining(
                ", ",
                dataType + Arrays.toString(shape) + " {",
                size() > PREVIEW_LENGTH ? ", ...}" : "}"));
  }
}
