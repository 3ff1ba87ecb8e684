package io.github.coreml4j.onednn;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.bytedeco.dnnl.global.dnnl;

/**
 * How the right matrix of a product is packed: in panels of some columns, one after another.
 *
 * @param left the type that the left matrix must then have
 * @param tag oneDNN's name for the layout
 */
record PanelFormat(Type left, Type type, int tag, int width) {
  private static final Map<List<Object>, Boolean> OPTIMIZED = new ConcurrentHashMap<>();

  static final PanelFormat BFLOAT16 =
      new PanelFormat(Type.BFLOAT16, Type.BFLOAT16, dnnl.dnnl_BA16a64b2a, 64);

  /** Takes float32 or float16, which the kernel widens as it goes, and a width of 16, 32 or 64. */
  static PanelFormat exact(Type type, int width) {
    int tag =
        width == 16 ? dnnl.dnnl_BA16a16b : width == 32 ? dnnl.dnnl_BA16a32b : dnnl.dnnl_BA16a64b;
    return new PanelFormat(Type.FLOAT32, type, tag, width);
  }

  /**
   * Cuts a matrix's rows into slabs that are multiplied one by one. Where oneDNN 3.11 would do that
   * itself, it looks for float16 rows in the wrong place.
   */
  List<Share> slabs(int rows) {
    int most = !type.equals(Type.FLOAT16) ? rows : width == 64 ? 512 : 1024;
    return Share.cut(rows, Math.ceilDiv(rows, most), 16);
  }

  Descriptor descriptor(int rows, int columns) {
    return new Descriptor.Tagged(type, List.of(rows, columns), tag);
  }

  /** oneDNN has kernels for some formats only on some processors, and for some remainders. */
  boolean isOptimized(int rows, int columns) {
    int likeRows = rows < 4 ? rows : 16 + rows % 4;
    int likeColumns = columns < 2 ? columns : width + columns % 8;
    return OPTIMIZED.computeIfAbsent(
        List.of(this, likeRows, likeColumns), _ -> ask(likeRows, likeColumns));
  }

  private boolean ask(int rows, int columns) {
    Region none = Region.at(0);
    return IntStream.of(1, width)
        .allMatch(height ->
            Kernel.isOptimized(
                new Kernel.Spec(
                    new Operation.Product(),
                    List.of(
                        View.dense(none, left, height, rows).descriptor(),
                        View.dense(none, Type.FLOAT32, height, columns).descriptor(),
                        descriptor(rows, columns)),
                    Epilogue.NONE)));
  }
}
