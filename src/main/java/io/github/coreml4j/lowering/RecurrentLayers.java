package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.number;
import static io.github.coreml4j.lowering.NetworkLayer.orDefault;

import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Recurrence.Activation;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.lowering.Recurrents.Gate;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Recurrent layers. After the sequence their inputs are states, which may be left out, and their
 * outputs are those states after the last step. The steps of a layer that reverses its input stay
 * in the order in which they were computed.
 */
final class RecurrentLayers {
  private static final double DEFAULT_CELL_CLIP = 50;

  private final NetworkLayer layer;
  private final GraphBuilder g;
  private final long features;
  private final long units;

  private RecurrentLayers(NetworkLayer layer, GraphBuilder g, long features, long units) {
    this.layer = layer;
    this.g = g;
    this.features = features;
    this.units = units;
  }

  static void register(NetworkLowerings layers) {
    layers.addMultiple("simpleRecurrent", RecurrentLayers::simple);
    layers.addMultiple("gru", RecurrentLayers::gru);
    layers.addMultiple("uniDirectionalLSTM", RecurrentLayers::lstm);
    layers.addMultiple("biDirectionalLSTM", RecurrentLayers::bidirectionalLstm);
  }

  private static List<Value> simple(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.SimpleRecurrent p = layer.spec().getSimpleRecurrent();
    RecurrentLayers r =
        new RecurrentLayers(layer, g, p.getInputVectorSize(), p.getOutputVectorSize());
    Gate gate =
        r.gate(
            p.getWeightMatrix(), p.getRecursionMatrix(), p.getHasBiasVector(), p.getBiasVector());
    Value steps =
        Recurrents.rnn(
            g, r.sequence(p.getReverseInput()), r.state(1), gate, activation(p.getActivation()));
    return r.outputs(p.getSequenceOutput(), List.of(steps));
  }

  private static List<Value> gru(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.GRU p = layer.spec().getGru();
    RecurrentLayers r =
        new RecurrentLayers(layer, g, p.getInputVectorSize(), p.getOutputVectorSize());
    boolean biased = p.getHasBiasVectors();
    List<Gate> gates =
        List.of(
            r.gate(
                p.getUpdateGateWeightMatrix(),
                p.getUpdateGateRecursionMatrix(),
                biased,
                p.getUpdateGateBiasVector()),
            r.gate(
                p.getResetGateWeightMatrix(),
                p.getResetGateRecursionMatrix(),
                biased,
                p.getResetGateBiasVector()),
            r.gate(
                p.getOutputGateWeightMatrix(),
                p.getOutputGateRecursionMatrix(),
                biased,
                p.getOutputGateBiasVector()));
    Value steps =
        Recurrents.gru(
            g,
            r.sequence(p.getReverseInput()),
            r.state(1),
            gates,
            activations(p.getActivationsList(), 2));
    return r.outputs(p.getSequenceOutput(), List.of(steps));
  }

  private static List<Value> lstm(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.UniDirectionalLSTM p = layer.spec().getUniDirectionalLSTM();
    RecurrentLayers r =
        new RecurrentLayers(layer, g, p.getInputVectorSize(), p.getOutputVectorSize());
    Recurrents.Lstm cell = r.cell(p.getParams(), p.getWeightParams(), p.getActivationsList());
    return r.outputs(
        p.getParams().getSequenceOutput(),
        RecurrentCells.lstm(g, r.sequence(p.getReverseInput()), r.state(1), r.state(2), cell));
  }

  private static List<Value> bidirectionalLstm(NetworkLayer layer, GraphBuilder g) {
    LayerSpec.BiDirectionalLSTM p = layer.spec().getBiDirectionalLSTM();
    RecurrentLayers r =
        new RecurrentLayers(layer, g, p.getInputVectorSize(), p.getOutputVectorSize());
    boolean everyStep = p.getParams().getSequenceOutput();
    Recurrents.Lstm first =
        r.cell(p.getParams(), p.getWeightParams(0), p.getActivationsForwardLSTMList());
    Recurrents.Lstm second =
        r.cell(p.getParams(), p.getWeightParams(1), p.getActivationsBackwardLSTMList());
    List<Value> forward =
        r.outputs(
            everyStep, RecurrentCells.lstm(g, r.sequence(false), r.state(1), r.state(2), first));
    List<Value> backward =
        r.outputs(
            everyStep, RecurrentCells.lstm(g, r.sequence(true), r.state(3), r.state(4), second));
    Value both = g.concat(List.of(forward.get(0), g.reverse(backward.get(0), 0)), 2);
    return List.of(both, forward.get(1), forward.get(2), backward.get(1), backward.get(2));
  }

  /**
   * The format says that {@code forgetBias} adds 1 to the forget gate. It must not: coremltools'
   * Keras converter set it for biases that had the 1 in them already.
   */
  private Recurrents.Lstm cell(
      LayerSpec.LSTMOptions p, LayerSpec.LSTMWeights w, List<LayerSpec.Activation> functions) {
    boolean biased = p.getHasBiasVectors();
    BiFunction<Gate, LayerSpec.Weights, Gate> peeping =
        (gate, peephole) ->
            new Gate(
                gate.input(),
                gate.recurrent(),
                gate.bias(),
                NetworkWeights.bias(g, p.getHasPeepholeVectors(), peephole, units));
    Gate input =
        gate(
            w.getInputGateWeightMatrix(),
            w.getInputGateRecursionMatrix(),
            biased,
            w.getInputGateBiasVector());
    Gate forget =
        gate(
            w.getForgetGateWeightMatrix(),
            w.getForgetGateRecursionMatrix(),
            biased,
            w.getForgetGateBiasVector());
    Gate output =
        gate(
            w.getOutputGateWeightMatrix(),
            w.getOutputGateRecursionMatrix(),
            biased,
            w.getOutputGateBiasVector());
    return new Recurrents.Lstm(
        List.of(
            peeping.apply(input, w.getInputGatePeepholeVector()),
            peeping.apply(forget, w.getForgetGatePeepholeVector()),
            peeping.apply(output, w.getOutputGatePeepholeVector()),
            gate(
                w.getBlockInputWeightMatrix(),
                w.getBlockInputRecursionMatrix(),
                biased,
                w.getBlockInputBiasVector())),
        activations(functions, 3),
        orDefault(p.getCellClipThreshold(), DEFAULT_CELL_CLIP),
        p.getCoupledInputAndForgetGate());
  }

  private Gate gate(
      LayerSpec.Weights input,
      LayerSpec.Weights recurrent,
      boolean biased,
      LayerSpec.Weights bias) {
    return new Gate(
        NetworkWeights.read(g, input, units, features),
        NetworkWeights.read(g, recurrent, units, units),
        NetworkWeights.bias(g, biased, bias, units),
        null);
  }

  private Value sequence(boolean reversed) {
    Value x = layer.input(0);
    Value steps = g.reshape(x, g.vector(g.dimensions(x, 0, 2), g.integer(narrow(features))));
    return reversed ? g.reverse(steps, 0) : steps;
  }

  /** A single state serves a whole batch. */
  private Value state(int index) {
    Value given =
        layer.has(index) ? g.reshape(layer.input(index), -1, narrow(units)) : number(g, 0);
    return g.fill(g.vector(g.dimension(layer.data(0), 1), g.integer(narrow(units))), given);
  }

  /** Takes the hidden state of every step, and perhaps the last cell state. */
  private List<Value> outputs(boolean everyStep, List<Value> results) {
    Value last = g.unsqueeze(Recurrents.last(g, results.get(0)), 0, 3, 4);
    return Stream.concat(
            Stream.of(everyStep ? g.unsqueeze(results.get(0), 3, 4) : last, last),
            results.stream().skip(1).map(cell -> g.unsqueeze(cell, 0, 3, 4)))
        .toList();
  }

  private static List<Activation> activations(List<LayerSpec.Activation> functions, int count) {
    if (functions.size() != count) {
      throw new IllegalArgumentException(
          "it needs " + count + " activations but has " + functions.size());
    }
    return functions.stream().map(RecurrentLayers::activation).toList();
  }

  /** coremltools leaves the parameters unset, which stands for the usual ones. */
  private static Activation activation(LayerSpec.Activation p) {
    return switch (p.getNonlinearityTypeCase()) {
      case SIGMOID -> Activation.of(Activation.Kind.SIGMOID);
      case TANH -> Activation.of(Activation.Kind.TANH);
      case RELU -> Activation.of(Activation.Kind.RELU);
      case LINEAR -> activation(Activation.Kind.LINEAR, p.getLinear(), 1, 0);
      case SIGMOIDHARD -> activation(Activation.Kind.HARD_SIGMOID, p.getSigmoidHard(), 0.2f, 0.5f);
      case SCALEDTANH -> activation(Activation.Kind.SCALED_TANH, p.getScaledTanh(), 1, 1);
      default -> throw new Unsupported("the activation " + p.getNonlinearityTypeCase());
    };
  }

  private static Activation activation(
      Activation.Kind kind, LayerSpec.AlphaBeta p, float alpha, float beta) {
    return p.getAlpha() == 0
        ? new Activation(kind, alpha, beta)
        : new Activation(kind, p.getAlpha(), p.getBeta());
  }
}
