package io.github.coreml4j.graph;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Precision;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a constant that is stored as small integers with a scale for each block of a row. It
 * reads as the expanded floats, and a back end that has a kernel for the stored form can take that.
 * A row is an index of the constant's first axis.
 *
 * @param bits 4 or 8
 * @param block a power of two from 16 to 128
 * @param codes uint8 (rows, bytes of a row): the integers, made unsigned and packed from the lowest
 *     bit
 * @param scales floats as (rows, blocks of a row)
 * @param zeros the code that stands for 0, as uint8 in the scales' shape; null for half the range
 */
public record Quantized(
    ByteSource expanded,
    int bits,
    int block,
    Constant codes,
    Constant scales,
    @Nullable Constant zeros)
    implements ByteSource {
  /** Returns the stored form of a value, unless it has none or was reshaped to other rows. */
  public static @Nullable Quantized of(Value value) {
    Constant constant = value.constant();
    return constant != null
            && constant.bytes() instanceof Quantized stored
            && value.rank() > 1
            && value.shape().get(0) == stored.rows()
        ? stored
        : null;
  }

  /** Joins the rows of several, or returns null unless they are stored alike. */
  static @Nullable Quantized stack(ByteSource expanded, List<Quantized> parts) {
    Quantized first = parts.get(0);
    boolean alike =
        parts.stream()
            .allMatch(part ->
                part.bits == first.bits
                    && part.block == first.block
                    && (part.zeros == null) == (first.zeros == null));
    if (!alike) {
      return null;
    }
    return new Quantized(
        expanded,
        first.bits,
        first.block,
        Constant.stack(parts.stream().map(Quantized::codes).toList()),
        Constant.stack(parts.stream().map(Quantized::scales).toList()),
        first.zeros == null
            ? null
            : Constant.stack(parts.stream().map(part -> requireNonNull(part.zeros)).toList()));
  }

  /**
   * Returns whether matrix products have a kernel for this. The one for 8 bits rounds the other
   * operand to 8 bits too, which is coarser than any model declares.
   */
  public boolean suitsProducts(Precision precision) {
    return bits == 4 || precision == Precision.REDUCED;
  }

  public int rows() {
    return scales.type().shape().get(0);
  }

  public int blocksPerRow() {
    return scales.type().shape().get(1);
  }

  @Override
  public long size() {
    return expanded.size();
  }

  @Override
  public void read(long offset, ByteBuffer into) {
    expanded.read(offset, into);
  }
}
