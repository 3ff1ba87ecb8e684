package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Quantized;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Keeps beside expanded weights the {@link Quantized} form that kernels take, if they have one. */
final class BlockWeights {
  private static final int LEAST_BLOCK = 16;
  private static final int GREATEST_BLOCK = 128;

  private BlockWeights() {}

  /** The arguments are those of {@link Weights#shiftAndScale}, after its result. */
  static Constant keep(
      Constant expanded, Constant data, @Nullable Constant offset, Constant scale) {
    ElementType element = data.type().element();
    Shape shape = data.type().shape();
    if (element.isFloat()
        || element == ElementType.BOOL
        || (element.bits() != 4 && element.bits() != 8)
        || shape.rank() < 2
        || shape.count() == 0
        || shape.count() > Integer.MAX_VALUE
        || (offset != null && offset.type().element() != element)) {
      return expanded;
    }
    int rows = shape.get(0);
    int columns = (int) (shape.count() / rows);
    int block = Math.min(block(columns, scale), offset == null ? columns : block(columns, offset));
    if (block < LEAST_BLOCK) {
      return expanded;
    }
    Shape blocks = Shape.of(rows, columns / block);
    boolean signed = element == ElementType.INT4 || element == ElementType.INT8;
    int bias = signed ? 1 << (element.bits() - 1) : 0;
    Constant zeros = null;
    if (offset != null) {
      zeros = perBlock(offset, bias, new TensorType(ElementType.UINT8, blocks));
    } else if (!signed) {
      zeros =
          Constant.computed(
              new TensorType(ElementType.UINT8, blocks), (first, length) -> new float[length]);
    }
    Constant codes =
        new Constant(
            new TensorType(ElementType.UINT8, Shape.of(rows, columns / (8 / element.bits()))),
            flipped(data.bytes(), (byte) (bias | (element.bits() == 4 ? bias << 4 : 0))));
    Constant scales = perBlock(scale, 0, new TensorType(ElementType.FLOAT32, blocks));
    return new Constant(
        expanded.type(),
        new Quantized(
            expanded.bytes(),
            element.bits(),
            block,
            codes.madeBy("codes", expanded),
            scales.madeBy("scales", expanded),
            zeros == null ? null : zeros.madeBy("zeros", expanded)));
  }

  /** Returns the longest block for a kernel within which a parameter stays the same. */
  private static int block(int columns, Constant parameter) {
    Shape counts = parameter.type().shape();
    boolean runs = counts.range(2, counts.rank()).count() == 1;
    return runs ? Math.min(Integer.lowestOneBit(columns / counts.get(1)), GREATEST_BLOCK) : 0;
  }

  /** Repeats a parameter for each of the kernel's blocks, and adds a term to it. */
  private static Constant perBlock(Constant parameter, int term, TensorType type) {
    Shape counts = parameter.type().shape().range(0, 2);
    Constant repeated = parameter.reshaped(counts);
    for (int axis = 0; axis < 2; axis++) {
      repeated = Weights.repeat(repeated, type.shape().get(axis) / counts.get(axis), axis);
    }
    Constant source = repeated;
    return Constant.computed(
        type,
        (first, length) -> {
          float[] values = source.floats(first, length);
          for (int i = 0; i < length; i++) {
            values[i] += term;
          }
          return values;
        });
  }

  /** Flipping the sign bit of an integer adds half its range. */
  private static ByteSource flipped(ByteSource source, byte bits) {
    return new ByteSource() {
      @Override
      public long size() {
        return source.size();
      }

      @Override
      public void read(long offset, ByteBuffer into) {
        int start = into.position();
        int end = into.limit();
        source.read(offset, into);
        for (int i = start; i < end; i++) {
          into.put(i, (byte) (into.get(i) ^ bits));
        }
      }
    };
  }
}
