package io.github.coreml4j;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/**
 * Native memory that a {@link Binding} shares with the engine: packed, row-major, in native byte
 * order. The memory stays valid while any view of it is reachable, even after the binding closes.
 *
 * <p>Each accessor returns a new view that starts at the first element. An accessor for another
 * type than {@link #dataType()} throws {@link IllegalStateException}.
 */
public final class TensorBuffer {
  private final DataType dataType;
  private final int[] shape;
  private final ByteBuffer memory;

  private TensorBuffer(DataType dataType, int[] shape, ByteBuffer memory) {
    this.dataType = dataType;
    this.shape = shape;
    this.memory = memory;
  }

  /**
   * Shares the remaining bytes of a buffer.
   *
   * @throws IllegalArgumentException unless the buffer is direct, in native byte order, aligned for
   *     the type and exactly as large as the shape needs
   */
  public static TensorBuffer wrap(ByteBuffer buffer, DataType type, int... shape) {
    int needed = Tensor.byteSize(type, shape);
    if (!buffer.isDirect()) {
      throw new IllegalArgumentException(
          "the buffer is on the Java heap. Make it with ByteBuffer.allocateDirect.");
    }
    if (buffer.remaining() != needed) {
      throw new IllegalArgumentException(
          "%s%s needs %s bytes but the buffer has %s remaining."
              .formatted(type, Arrays.toString(shape), needed, buffer.remaining()));
    }
    if (buffer.alignmentOffset(buffer.position(), type.byteSize()) != 0) {
      throw new IllegalArgumentException(
          "the buffer is not aligned for %s. Use alignedSlice(%s)."
              .formatted(type, type.byteSize()));
    }
    if (type != DataType.INT8 && buffer.order() != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException(
          "the buffer is "
              + buffer.order()
              + ". Call order(ByteOrder.nativeOrder()) before filling it.");
    }
    return new TensorBuffer(type, shape.clone(), buffer.slice());
  }

  public DataType dataType() {
    return dataType;
  }

  /** Returns a copy of the dimensions. */
  public int[] shape() {
    return shape.clone();
  }

  /** Returns the memory as bytes, whatever its type. This is the view for int8. */
  public ByteBuffer bytes() {
    return memory.duplicate().order(ByteOrder.nativeOrder());
  }

  /** Returns the bit patterns of float16 elements. */
  public ShortBuffer halves() {
    return bytesOf(DataType.FLOAT16).asShortBuffer();
  }

  public FloatBuffer floats() {
    return bytesOf(DataType.FLOAT32).asFloatBuffer();
  }

  public DoubleBuffer doubles() {
    return bytesOf(DataType.FLOAT64).asDoubleBuffer();
  }

  public IntBuffer ints() {
    return bytesOf(DataType.INT32).asIntBuffer();
  }

  /** Copies the present contents into a tensor. */
  public Tensor toTensor() {
    return Tensor.of(dataType, bytes(), shape);
  }

  /**
   * Copies a tensor of the same shape in, converted as by {@link Tensor#to}.
   *
   * @throws IllegalArgumentException if the shape differs or a value does not fit
   */
  public void put(Tensor tensor) {
    if (!Arrays.equals(shape, tensor.shape())) {
      throw new IllegalArgumentException(
          "the buffer is "
              + this
              + " but the tensor's shape is "
              + Arrays.toString(tensor.shape()));
    }
    memory.put(0, tensor.to(dataType).bytes(), 0, memory.capacity());
  }

  private ByteBuffer bytesOf(DataType wanted) {
    if (wanted != dataType) {
      String accessor =
          switch (dataType) {
            case FLOAT16 -> "halves()";
            case FLOAT32 -> "floats()";
            case FLOAT64 -> "doubles()";
            case INT32 -> "ints()";
            case INT8 -> "bytes()";
          };
      throw new IllegalStateException(
          "The buffer holds %s, not %s. Use %s, or convert with put() and toTensor()."
              .formatted(dataType, wanted, accessor));
    }
    return bytes();
  }

  @Override
  public String toString() {
    return dataType + Arrays.toString(shape);
  }
}
