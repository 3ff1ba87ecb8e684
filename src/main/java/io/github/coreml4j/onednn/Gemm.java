package io.github.coreml4j.onednn;

import io.github.coreml4j.memory.Address;
import org.bytedeco.dnnl.global.dnnl;
import org.bytedeco.javacpp.FloatPointer;

/** Products of float32 matrices whose sizes are known only as they run, on the calling thread. */
final class Gemm {
  /** The stride is in elements, from one row to the next. */
  record Matrix(long address, int rows, int columns, int stride) {
    FloatPointer pointer() {
      return new FloatPointer(new Address().at(address));
    }
  }

  private Gemm() {}

  static void multiply(Matrix left, Matrix right, Matrix result) {
    run(1, left, 'N', right, 0, result);
  }

  /** Adds to the result a multiple of the left times the transpose of the right. */
  static void addTransposed(float factor, Matrix left, Matrix right, Matrix result) {
    run(factor, left, 'T', right, 1, result);
  }

  private static void run(
      float factor, Matrix left, char layout, Matrix right, float kept, Matrix result) {
    int status =
        Library.alone(() ->
            dnnl.dnnl_sgemm(
                (byte) 'N',
                (byte) layout,
                result.rows,
                result.columns,
                left.columns,
                factor,
                left.pointer(),
                left.stride,
                right.pointer(),
                right.stride,
                kept,
                result.pointer(),
                result.stride));
    Library.check(status, "a product over a cache");
  }
}
