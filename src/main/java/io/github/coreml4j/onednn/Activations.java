package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.onednn.Operation.Activation;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.dnnl.global.dnnl;
import org.jspecify.annotations.Nullable;

/** Functions of one tensor. */
final class Activations implements Family {
  private static final Activation SIGMOID = new Activation(dnnl.dnnl_eltwise_logistic, 0, 0);

  /** tanh(u) + 1 is 2 sigmoid(2u), so the factors of GELU's polynomial are doubled. */
  private static final float GELU_LINEAR = (float) Math.sqrt(8 / Math.PI);

  private static final float GELU_CUBIC = GELU_LINEAR * 0.044715f;

  @Override
  public boolean accepts(Node node) {
    return of(node.primitive()) != null || node.primitive() == Elementwise.Unary.GELU_TANH;
  }

  private static @Nullable Activation of(Primitive primitive) {
    if (primitive instanceof Elementwise.Clip clip) {
      return clip.min() <= clip.max()
          ? new Activation(dnnl.dnnl_eltwise_clip_v2, clip.min(), clip.max())
          : null;
    }
    if (primitive instanceof Elementwise.LeakyRelu leaky) {
      return new Activation(dnnl.dnnl_eltwise_relu, leaky.alpha(), 0);
    }
    if (primitive instanceof Elementwise.HardSigmoid hard) {
      return new Activation(dnnl.dnnl_eltwise_hardsigmoid, hard.alpha(), hard.beta());
    }
    if (!(primitive instanceof Elementwise.Unary unary)) {
      return null;
    }
    return switch (unary) {
      case RELU -> new Activation(dnnl.dnnl_eltwise_relu, 0, 0);
      case SIGMOID -> SIGMOID;
      case GELU -> new Activation(dnnl.dnnl_eltwise_gelu_erf, 0, 0);
      case SQRT -> new Activation(dnnl.dnnl_eltwise_sqrt, 0, 0);
      case ABS -> new Activation(dnnl.dnnl_eltwise_abs, 0, 0);
      case NEGATE -> Activation.linear(-1, 0);
      default -> null;
    };
  }

  /** Takes in the functions that follow the current node, for its kernel to apply. */
  static List<Activation> absorb(Planner p) {
    List<Activation> functions = new ArrayList<>();
    // oneDNN allows 32, and few networks have more than two in a row.
    while (!p.mayHoldNaN.contains(p.last()) && functions.size() < 4) {
      Activation function = absorbOne(p);
      if (function == null) {
        break;
      }
      functions.add(function);
    }
    return functions;
  }

  private static @Nullable Activation absorbOne(Planner p) {
    Node next = p.next();
    Activation function = next == null ? null : of(next.primitive());
    if (function != null) {
      p.absorbNext();
      return function;
    }
    // x f(x) uses x twice, the second time in the product.
    Value x = p.last();
    Node product = p.links.uses(x) == 2 ? p.links.lastUser(x) : null;
    if (product == null || product.primitive() != Elementwise.Binary.MULTIPLY) {
      return null;
    }
    Node gate = p.links.inner(product.input(product.input(0).equals(x) ? 1 : 0));
    Activation gating =
        gate == null || !gate.inputs().equals(List.of(x)) ? null : of(gate.primitive());
    if (gate == null
        || gating == null
        || !(gating.equals(SIGMOID) || gating.algorithm() == dnnl.dnnl_eltwise_hardsigmoid)) {
      return null;
    }
    p.absorb(gate);
    p.absorb(product);
    return gating.equals(SIGMOID)
        ? new Activation(dnnl.dnnl_eltwise_swish, 1, 0)
        : new Activation(dnnl.dnnl_eltwise_hardswish, gating.alpha(), gating.beta());
  }

  @Override
  public View plan(Node node, Planner p) {
    View given = p.view(node.input(0));
    View x = Copies.dense(p.b, given, given.order());
    boolean keepsNaN = p.mayHoldNaN.contains(node.input(0));
    View y = !keepsNaN && p.mayOverwrite(x) ? x : p.b.allocate(x.sizes(), x.order());
    View[] flat = Copies.aligned(y, x);
    Activation function = of(node.primitive());
    p.b.step(
        Share.cut(flat[0].size(0), p.b.parts(x.count() * 4 * ProgramBuilder.MOVE_COST), 16),
        share -> {
          View from = flat[1].slice(0, share);
          View to = flat[0].slice(0, share);
          if (function != null) {
            p.b.call(function, from, to);
          } else {
            geluTanh(p.b, from, to);
          }
        });
    if (keepsNaN) {
      Copies.inRuns(p.b, 100, length -> (member, addresses) -> copyNaN(addresses, length), x, y);
    }
    return y;
  }

  /** oneDNN's own takes four times as long with AVX2, where its tanh looks coefficients up. */
  private static void geluTanh(ProgramBuilder b, View x, View y) {
    Operation multiply = new Operation.Arithmetic(dnnl.dnnl_binary_mul);
    View gate = b.scratch(Type.FLOAT32, x.sizes());
    b.call(multiply, Epilogue.of(Activation.linear(GELU_CUBIC, GELU_LINEAR)), List.of(x, gate, x));
    b.call(multiply, Epilogue.of(SIGMOID), List.of(gate, gate, x));
    b.call(multiply, x, y, gate);
  }

  private static void copyNaN(long[] addresses, int length) {
    FloatBuffer from = Copies.floats(addresses[0], length);
    FloatBuffer to = Copies.floats(addresses[1], length);
    for (int i = 0; i < length; i++) {
      if (Float.isNaN(from.get(i))) {
        to.put(i, Float.NaN);
      }
    }
  }
}
