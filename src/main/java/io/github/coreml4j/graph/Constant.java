package io.github.coreml4j.graph;

import io.github.coreml4j.memory.ByteSource;
import io.github.coreml4j.memory.Float16;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Elements as a model stores them: little-endian and row-major, and packed from the lowest bit when
 * narrower than a byte. They are read only when asked for, and only while the model loads.
 */
public record Constant(TensorType type, ByteSource bytes) {
  /** A multiple of 8, so that every chunk starts at a whole byte. */
  private static final int CHUNK_ELEMENTS = 16 << 10;

  public Constant {
    long count = type.shape().count();
    if (count < 0 || bytes.size() != byteSize(type.element(), count)) {
      throw new IllegalArgumentException(
          "a constant of " + type + " has " + bytes.size() + " bytes");
    }
  }

  public static Constant of(ElementType element, Shape shape, double... values) {
    ByteBuffer bytes = littleEndian(byteSize(element, values.length));
    for (double value : values) {
      put(element, bytes, value);
    }
    return new Constant(new TensorType(element, shape), ByteSource.of(bytes.flip()));
  }

  /** Gives any run of a tensor's elements, in a new array. */
  public interface Source {
    float[] floats(long first, int length);
  }

  /**
   * Makes a constant whose elements are computed whenever they are read. A type narrower than a
   * byte becomes a byte.
   */
  public static Constant computed(TensorType type, Source source) {
    ElementType element = type.element().widened();
    int width = element.bits() / Byte.SIZE;
    long size = byteSize(element, type.shape().count());
    return new Constant(
        type.with(element),
        new ByteSource() {
          @Override
          public long size() {
            return size;
          }

          @Override
          public void read(long offset, ByteBuffer into) {
            ByteBuffer out = into.slice().order(ByteOrder.LITTLE_ENDIAN);
            while (out.hasRemaining()) {
              int length = Math.min(out.remaining() / width, CHUNK_ELEMENTS);
              for (float value : source.floats((offset + out.position()) / width, length)) {
                put(element, out, value);
              }
            }
            into.position(into.limit());
          }
        });
  }

  /** Joins constants of one type, and of at least a byte, along their first axis. */
  public static Constant stack(List<Constant> parts) {
    TensorType first = parts.get(0).type;
    int rows = parts.stream().mapToInt(part -> part.type.shape().get(0)).sum();
    ByteSource joined = ByteSource.concat(parts.stream().map(Constant::bytes).toList());
    List<Quantized> stored =
        parts.stream().map(part -> Quantized.of(new Value(part))).filter(Objects::nonNull).toList();
    Quantized kept = stored.size() == parts.size() ? Quantized.stack(joined, stored) : null;
    return new Constant(first.with(first.shape().with(0, rows)), kept == null ? joined : kept);
  }

  /**
   * Returns the same elements, with bytes that equal any that have an equal recipe. That lets the
   * functions of a model share what each of them decodes from the same stored weights.
   *
   * @param recipe all that decides the bytes
   */
  public Constant madeBy(Object... recipe) {
    return new Constant(type, new Made(List.of(recipe), bytes));
  }

  private record Made(List<Object> recipe, ByteSource bytes) implements ByteSource {
    @Override
    public long size() {
      return bytes.size();
    }

    @Override
    public void read(long offset, ByteBuffer into) {
      bytes.read(offset, into);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Made that && recipe.equals(that.recipe);
    }

    @Override
    public int hashCode() {
      return recipe.hashCode();
    }
  }

  public Constant reshaped(Shape shape) {
    return new Constant(type.with(shape), bytes);
  }

  /** Returns some consecutive elements as a vector. The first must start at a whole byte. */
  public Constant run(long first, int length) {
    long start = byteSize(type.element(), first);
    return new Constant(
        type.with(Shape.of(length)), bytes.slice(start, byteSize(type.element(), length)));
  }

  /** Reads a run of the elements. Floats hold every type of compressed weights exactly. */
  public float[] floats(long first, int length) {
    ElementType stored = type.element();
    // Every eighth element starts at a whole byte.
    int skipped = stored.bits() < Byte.SIZE ? (int) (first % 8) : 0;
    int size = (int) byteSize(stored, skipped + length);
    ByteBuffer chunk = littleEndian(size + 1L);
    bytes.read(byteSize(stored, first - skipped), chunk.slice(0, size));
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) get(stored, chunk, skipped + i);
    }
    return values;
  }

  private static long byteSize(ElementType element, long count) {
    return Math.ceilDiv(Math.multiplyExact(count, element.bits()), 8);
  }

  private static ByteBuffer littleEndian(long bytes) {
    return ByteBuffer.allocate(Math.toIntExact(bytes)).order(ByteOrder.LITTLE_ENDIAN);
  }

  public long count() {
    return type.shape().count();
  }

  /** Reads the elements onto the heap. This is for parameters, not weights. */
  public double[] toDoubles() {
    ByteBuffer doubles = littleEndian(count() * Double.BYTES);
    copyTo(doubles, ElementType.FLOAT64);
    double[] values = new double[(int) count()];
    doubles.flip().asDoubleBuffer().get(values);
    return values;
  }

  public int[] toInts() {
    return Arrays.stream(toDoubles()).mapToInt(value -> (int) value).toArray();
  }

  /** Fills a little-endian buffer with the elements as a type of at least a byte. */
  public void copyTo(ByteBuffer into, ElementType wanted) {
    ElementType stored = type.element();
    if (wanted == stored) {
      bytes.read(0, into);
      return;
    }
    long count = count();
    // One byte more lets an element that ends a chunk be read as part of a short.
    ByteBuffer chunk = littleEndian(byteSize(stored, Math.min(count, CHUNK_ELEMENTS)) + 1);
    for (long first = 0; first < count; first += CHUNK_ELEMENTS) {
      int length = (int) Math.min(count - first, CHUNK_ELEMENTS);
      bytes.read(byteSize(stored, first), chunk.slice(0, (int) byteSize(stored, length)));
      convert(stored, chunk, length, wanted, into);
    }
  }

  private static void convert(
      ElementType stored, ByteBuffer chunk, int length, ElementType wanted, ByteBuffer into) {
    if (stored == ElementType.FLOAT16 && wanted == ElementType.FLOAT32) {
      // Most weights of most models take this way, so it has a loop without dispatch.
      Float16.widen(chunk.asShortBuffer().limit(length), into.asFloatBuffer());
      into.position(into.position() + length * Float.BYTES);
    } else {
      for (int i = 0; i < length; i++) {
        put(wanted, into, get(stored, chunk, i));
      }
    }
  }

  private static double get(ElementType element, ByteBuffer from, int index) {
    return switch (element) {
      case UINT1, UINT2, UINT3, UINT4, UINT6 -> bitField(from, index, element.bits());
      case INT4 -> (bitField(from, index, 4) << 28) >> 28;
      case BOOL, UINT8 -> Byte.toUnsignedInt(from.get(index));
      case INT8 -> from.get(index);
      case UINT16 -> from.getChar(index * 2);
      case INT16 -> from.getShort(index * 2);
      case INT32 -> from.getInt(index * 4);
      case FLOAT16 -> Float.float16ToFloat(from.getShort(index * 2));
      case FLOAT32 -> from.getFloat(index * 4);
      case FLOAT64 -> from.getDouble(index * 8);
    };
  }

  private static int bitField(ByteBuffer from, int index, int bits) {
    int offset = index * bits;
    return (from.getChar(offset / 8) >> (offset % 8)) & ((1 << bits) - 1);
  }

  private static void put(ElementType element, ByteBuffer into, double value) {
    switch (element) {
      case BOOL -> into.put((byte) (value == 0 ? 0 : 1));
      case UINT8, INT8 -> into.put((byte) value);
      case UINT16, INT16 -> into.putShort((short) value);
      case INT32 -> into.putInt((int) value);
      case FLOAT16 -> into.putShort(Float16.fromDouble(value));
      case FLOAT32 -> into.putFloat((float) value);
      case FLOAT64 -> into.putDouble(value);
      default -> throw new IllegalArgumentException(element + " can only be read");
    }
  }
}
