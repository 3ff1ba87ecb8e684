package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.unknown;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;

/** Activation layers. */
final class ActivationLayers {
  private ActivationLayers() {}

  static void register(NetworkLowerings layers) {
    layers.addBatchwise("activation", ActivationLayers::activation);
    layers.addBatchwise("clampedReLU", ActivationLayers::clampedRelu);
    layers.addBatchwise("gelu", ActivationLayers::gelu);
    layers.addBatchwise("softmax", (layer, g) -> g.softmax(layer.input(0), -3));
    layers.add(
        "softmaxND",
        (layer, g) -> g.softmax(layer.input(0), narrow(layer.spec().getSoftmaxND().getAxis())));
  }

  private static Value activation(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.Activation activation = layer.spec().getActivation();
    // Converters write this to rename a blob, which may be a shape.
    boolean renames =
        activation.getLinear().getAlpha() == 1 && activation.getLinear().getBeta() == 0;
    return renames ? layer.data(0) : activate(g, activation, layer.input(0));
  }

  private static Value activate(GraphBuilder g, LayerSpec.Activation p, Value x) {
    return switch (p.getNonlinearityTypeCase()) {
      case LINEAR -> Activations.linear(g, x, p.getLinear().getAlpha(), p.getLinear().getBeta());
      case RELU -> g.relu(x);
      case LEAKYRELU -> Activations.leakyRelu(g, x, p.getLeakyReLU().getAlpha());
      case THRESHOLDEDRELU -> Activations.thresholdedRelu(g, x, p.getThresholdedReLU().getAlpha());
      case PRELU ->
          Activations.prelu(g, x, NetworkWeights.perChannel(g, p.getPReLU().getAlpha(), x));
      case TANH -> g.apply(Unary.TANH, x);
      case SCALEDTANH ->
          Activations.scaledTanh(g, x, p.getScaledTanh().getAlpha(), p.getScaledTanh().getBeta());
      case SIGMOID -> g.apply(Unary.SIGMOID, x);
      case SIGMOIDHARD ->
          g.apply(
              new Elementwise.HardSigmoid(
                  p.getSigmoidHard().getAlpha(), p.getSigmoidHard().getBeta()),
              x);
      case ELU -> Activations.elu(g, x, p.getELU().getAlpha());
      case SOFTSIGN -> Activations.softsign(g, x);
      case SOFTPLUS -> g.apply(Unary.SOFTPLUS, x);
      case PARAMETRICSOFTPLUS -> {
        Value alpha = NetworkWeights.perChannel(g, p.getParametricSoftplus().getAlpha(), x);
        Value beta = NetworkWeights.perChannel(g, p.getParametricSoftplus().getBeta(), x);
        yield Activations.parametricSoftplus(g, x, alpha, beta);
      }
      case NONLINEARITYTYPE_NOT_SET -> throw unknown("function");
    };
  }

  private static Value clampedRelu(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.AlphaBeta p = layer.spec().getClampedReLU();
    return Activations.clampedRelu(g, layer.input(0), p.getAlpha(), p.getBeta());
  }

  private static Value gelu(NetworkLayer layer, GraphBuilder g) {
    Value x = layer.input(0);
    return switch (layer.spec().getGelu().getMode()) {
      case EXACT -> g.apply(Unary.GELU, x);
      case TANH_APPROXIMATION -> g.apply(Unary.GELU_TANH, x);
      case SIGMOID_APPROXIMATION -> Activations.sigmoidGelu(g, x);
      case UNRECOGNIZED -> throw unknown("mode");
    };
  }
}
