package io.github.coreml4j.onednn;

import io.github.coreml4j.DataType;
import io.github.coreml4j.TensorBuffer;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/**
 * Looks for NaN, or an infinity that may become one, at about the speed of copying. Not
 * thread-safe.
 */
final class NaNScanner {
  private final int[] chunk = new int[1024];

  boolean mayMakeNaN(TensorBuffer tensor) {
    boolean halves = tensor.dataType() == DataType.FLOAT16;
    if (!halves && tensor.dataType() != DataType.FLOAT32) {
      return false;
    }
    int signs = halves ? 0x8000_8000 : 0x8000_0000;
    int steps = halves ? 0x0400_0400 : 0x0080_0000;
    ByteBuffer bytes = tensor.bytes();
    int sums = bytes.limit() % 4 == 0 ? 0 : (bytes.getShort(bytes.limit() - 2) & 0x7fff) + steps;
    for (IntBuffer words = bytes.asIntBuffer(); words.hasRemaining(); ) {
      int length = Math.min(words.remaining(), chunk.length);
      words.get(chunk, 0, length);
      sums |= sums(chunk, length, ~signs, steps);
    }
    return (sums & signs) != 0;
  }

  /** Adding 1 to an exponent reaches the sign bit only if all its bits are set. */
  private static int sums(int[] words, int length, int magnitudes, int steps) {
    int all = 0;
    for (int i = 0; i < length; i++) {
      all |= (words[i] & magnitudes) + steps;
    }
    return all;
  }
}
