package io.github.coreml4j.onednn;

import org.bytedeco.dnnl.dnnl_stream;
import org.bytedeco.dnnl.global.dnnl;

/** What one thread of a team runs kernels with. Its memory grows only between rounds. */
final class Member implements AutoCloseable {
  private static final int MAX_OPERANDS = 12;

  private final int index;
  private final dnnl_stream stream = new dnnl_stream();
  private final Growing kernelScratch = new Growing();
  private final Growing taskScratch = new Growing();
  private final long[] operands = new long[MAX_OPERANDS];
  private final NaNScanner scanner = new NaNScanner();

  Member(int index) {
    this.index = index;
    Library.check(
        dnnl.dnnl_stream_create(stream, Library.ENGINE, dnnl.dnnl_stream_default_flags),
        "starting");
  }

  int index() {
    return index;
  }

  NaNScanner scanner() {
    return scanner;
  }

  dnnl_stream stream() {
    return stream;
  }

  /** Returns an array for the addresses of one call. */
  long[] operands() {
    return operands;
  }

  void reserve(long kernelBytes, long taskBytes) {
    kernelScratch.reserve(kernelBytes);
    taskScratch.reserve(taskBytes);
  }

  long kernelScratch() {
    return kernelScratch.address();
  }

  long taskScratch() {
    return taskScratch.address();
  }

  @Override
  public void close() {
    dnnl.dnnl_stream_destroy(stream);
    kernelScratch.close();
    taskScratch.close();
  }
}
