package io.github.coreml4j.ort;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Quantized;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Dense} primitives. */
final class DenseEmitters {
  private DenseEmitters() {}

  static void register(Emitters emitters) {
    emitters.add(Dense.MatMul.class, DenseEmitters::matMul);
    emitters.add(Dense.Convolution.class, DenseEmitters::convolution);
    emitters.add(
        Dense.TransposedConvolution.class,
        (p, node, w) -> convolution("ConvTranspose", p.window(), p.groups(), node, w));
    emitters.add(
        Dense.Attention.class,
        (p, node, w) -> attention("MultiHeadAttention", p.heads(), p.scale(), node, w));
    emitters.add(
        Dense.SelfAttention.class,
        (p, node, w) -> attention("Attention", p.heads(), p.scale(), node, w));
    emitters.add(Dense.Pool.class, DenseEmitters::pool);
  }

  private static String matMul(Dense.MatMul product, Node node, OnnxWriter w) {
    Quantized stored = QuantizedEmitters.forProduct(node.input(1), w.precision());
    if (stored != null
        && node.input(1).rank() == 2
        && product.equals(new Dense.MatMul(false, true))) {
      return QuantizedEmitters.product(w.name(node.input(0)), stored, node, w);
    }
    boolean transposes = product.transposeLeft() || product.transposeRight();
    boolean biased = hasBias(node);
    if (biased || (transposes && node.output().element().isFloat())) {
      // These read a transposed operand in place. Gemm also takes in the bias and the activation.
      boolean matrices = node.output().rank() == 2;
      OnnxWriter.Pending kernel =
          matrices
              ? w.op("Gemm", node)
              : w.op("FusedMatMul", w.name(node.input(0)), w.name(node.input(1)))
                  .in(OnnxWriter.MICROSOFT);
      String result =
          kernel
              .with("transA", product.transposeLeft())
              .with("transB", product.transposeRight())
              .emit();
      return biased && !matrices ? w.op("Add", result, w.name(node.input(2))).emit() : result;
    }
    return w.op(
            "MatMul",
            operand(node.input(0), product.transposeLeft(), w),
            operand(node.input(1), product.transposeRight(), w))
        .emit();
  }

  /** The converter gives a bias of zeros to every linear layer that has none. */
  static boolean hasBias(Node node) {
    if (node.inputs().size() < 3) {
      return false;
    }
    Constant bias = node.input(2).constant();
    return bias == null || Arrays.stream(bias.toDoubles()).anyMatch(term -> term != 0);
  }

  /** Models for the Neural Engine spell a linear layer as a 1 x 1 convolution along a sequence. */
  private static String convolution(Dense.Convolution convolution, Node node, OnnxWriter w) {
    Quantized stored = QuantizedEmitters.forProduct(node.input(1), w.precision());
    int[] ones = {1, 1};
    Shape x = node.input(0).shape();
    if (stored == null
        || !convolution.equals(new Dense.Convolution(Window.of(ones, ones, ones), 1))
        || (x.get(2) != 1 && x.get(3) != 1)) {
      return convolution("Conv", convolution.window(), convolution.groups(), node, w);
    }
    String rows = w.op("Transpose", w.name(node.input(0))).with("perm", List.of(0, 2, 3, 1)).emit();
    return w.op("Transpose", QuantizedEmitters.product(rows, stored, node, w))
        .with("perm", List.of(0, 3, 1, 2))
        .emit();
  }

  private static String operand(Value matrix, boolean transpose, OnnxWriter w) {
    if (!transpose) {
      return w.name(matrix);
    }
    List<Integer> order = new ArrayList<>(IntStream.range(0, matrix.rank()).boxed().toList());
    Collections.swap(order, order.size() - 2, order.size() - 1);
    return w.op("Transpose", w.name(matrix)).with("perm", order).emit();
  }

  /** Attention's scores, as (batch, heads, queries, the positions of the keys). */
  record Scores(int heads, Value keys) {}

  /** Returns null unless a node's kernel holds all its scores at once. */
  static @Nullable Scores storedScores(Node node) {
    if (node.primitive() instanceof Dense.SelfAttention attention) {
      return new Scores(attention.heads(), node.input(0));
    }
    return node.primitive() instanceof Dense.Attention attention
            && (node.inputs().size() > 3
                || node.input(1).shape().get(2) != node.input(2).shape().get(2))
        ? new Scores(attention.heads(), node.input(1))
        : null;
  }

  private static String attention(String type, int heads, float scale, Node node, OnnxWriter w) {
    List<String> operands = new ArrayList<>(node.inputs().stream().map(w::name).toList());
    if (operands.size() > 3) {
      // In both operators, two inputs that we leave out come before this kind of mask.
      operands.addAll(3, List.of("", ""));
    }
    return w.op(type, operands.toArray(String[]::new))
        .in(OnnxWriter.MICROSOFT)
        .with("num_heads", heads)
        .with("scale", scale)
        .emit();
  }

  private static String convolution(
      String type, Window window, int groups, Node node, OnnxWriter w) {
    return sliding(type, window, node, w)
        .with("dilations", window.dilations())
        .with("group", groups)
        .emit();
  }

  private static String pool(Dense.Pool pool, Node node, OnnxWriter w) {
    if (pool.kind() == Dense.Pool.Kind.MAXIMUM) {
      return sliding("MaxPool", pool.window(), node, w).emit();
    }
    return sliding("AveragePool", pool.window(), node, w)
        .with("count_include_pad", pool.kind() == Dense.Pool.Kind.AVERAGE)
        .emit();
  }

  private static OnnxWriter.Pending sliding(String type, Window window, Node node, OnnxWriter w) {
    return w.op(type, node)
        .with("kernel_shape", window.sizes())
        .with("strides", window.strides())
        .with(
            "pads",
            Stream.concat(window.padBefore().stream(), window.padAfter().stream()).toList());
  }
}
