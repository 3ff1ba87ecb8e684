package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;

/** Activation functions. */
final class Activations {
  private Activations() {}

  static void register(Lowerings ops) {
    ops.addUnary("relu", Unary.RELU);
    ops.addUnary("relu6", new Elementwise.Clip(0, 6));
    ops.addUnary("sigmoid", Unary.SIGMOID);
    ops.addUnary("softplus", Unary.SOFTPLUS);
    ops.add(
        "clamped_relu",
        (op, g) -> clampedRelu(g, op.input("x"), op.number("alpha"), op.number("beta")));
    ops.add("elu", (op, g) -> elu(g, op.input("x"), op.number("alpha")));
    ops.add("gelu", Activations::gelu);
    ops.add("leaky_relu", (op, g) -> leakyRelu(g, op.input("x"), op.number("alpha")));
    ops.add(
        "linear_activation",
        (op, g) -> linear(g, op.input("x"), op.number("alpha"), op.number("beta")));
    ops.add(
        "prelu",
        (op, g) -> prelu(g, op.input("x"), g.alongAxis(op.input("alpha"), op.input("x"), 1)));
    ops.add(
        "scaled_tanh",
        (op, g) -> scaledTanh(g, op.input("x"), op.number("alpha"), op.number("beta")));
    ops.add("sigmoid_hard", Activations::hardSigmoid);
    ops.add("silu", (op, g) -> silu(g, op.input("x")));
    ops.add("softmax", (op, g) -> g.softmax(op.input("x"), op.integer("axis", -1)));
    ops.add("softplus_parametric", Activations::parametricSoftplus);
    ops.add("softsign", (op, g) -> softsign(g, op.input("x")));
    ops.add("thresholded_relu", (op, g) -> thresholdedRelu(g, op.input("x"), op.number("alpha")));
  }

  static Value linear(GraphBuilder g, Value x, double alpha, double beta) {
    return g.add(g.mul(x, alpha), beta);
  }

  static Value leakyRelu(GraphBuilder g, Value x, double alpha) {
    return g.apply(new Elementwise.LeakyRelu((float) alpha), x);
  }

  /** The exponential sees only the negative part, so it cannot overflow. */
  static Value elu(GraphBuilder g, Value x, double alpha) {
    return g.add(g.relu(x), g.mul(g.add(g.exp(negativePart(g, x)), -1), alpha));
  }

  static Value prelu(GraphBuilder g, Value x, Value alpha) {
    return g.add(g.relu(x), g.mul(negativePart(g, x), alpha));
  }

  static Value scaledTanh(GraphBuilder g, Value x, double alpha, double beta) {
    return g.mul(g.apply(Unary.TANH, g.mul(x, beta)), alpha);
  }

  static Value softsign(GraphBuilder g, Value x) {
    return g.div(x, g.add(g.abs(x), 1));
  }

  static Value thresholdedRelu(GraphBuilder g, Value x, double alpha) {
    return g.select(g.less(x, g.scalar(alpha, x)), g.scalar(0, x), x);
  }

  static Value clampedRelu(GraphBuilder g, Value x, double alpha, double beta) {
    return alpha == 0 && beta >= 0
        ? Arithmetic.clip(g, x, 0, beta)
        : g.min(leakyRelu(g, x, alpha), g.scalar(beta, x));
  }

  static Value sigmoidGelu(GraphBuilder g, Value x) {
    return g.mul(x, g.apply(Unary.SIGMOID, g.mul(x, 1.702)));
  }

  static Value parametricSoftplus(GraphBuilder g, Value x, Value alpha, Value beta) {
    return g.mul(g.apply(Unary.SOFTPLUS, g.mul(x, beta)), alpha);
  }

  private static Value negativePart(GraphBuilder g, Value x) {
    return g.min(x, g.scalar(0, x));
  }

  private static Value silu(GraphBuilder g, Value x) {
    return g.mul(x, g.apply(Unary.SIGMOID, x));
  }

  private static Value gelu(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    return switch (op.text("mode", "EXACT")) {
      case "EXACT" -> g.apply(Unary.GELU, x);
      case "TANH_APPROXIMATION" -> g.apply(Unary.GELU_TANH, x);
      case "SIGMOID_APPROXIMATION" -> sigmoidGelu(g, x);
      default -> throw op.unsupported("mode");
    };
  }

  private static Value hardSigmoid(Operation op, GraphBuilder g) {
    return g.apply(
        new Elementwise.HardSigmoid((float) op.number("alpha"), (float) op.number("beta")),
        op.input("x"));
  }

  private static Value parametricSoftplus(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    return parametricSoftplus(
        g, x, g.alongAxis(op.input("alpha"), x, 1), g.alongAxis(op.input("beta"), x, 1));
  }
}
