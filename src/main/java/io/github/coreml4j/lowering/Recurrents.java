package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Recurrence;
import io.github.coreml4j.graph.Recurrence.Activation;
import io.github.coreml4j.graph.Recurrence.Activation.Kind;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Recurrent layers. A sequence is (steps, batch, features) and a state is (batch, units). The
 * helpers run forward; a layer that runs backward reverses its input first.
 */
final class Recurrents {
  private Recurrents() {}

  static void register(Lowerings ops) {
    ops.addMultiple("rnn", Recurrents::rnn);
    ops.addMultiple("gru", Recurrents::gru);
    ops.addMultiple("lstm", Recurrents::lstm);
  }

  /** The weights of one gate: (units, inputs), (units, units) and two vectors of units. */
  record Gate(Value input, Value recurrent, @Nullable Value bias, @Nullable Value peephole) {}

  /**
   * An LSTM in one direction.
   *
   * @param gates input, forget, output and candidate
   * @param activations for the gates, the candidate and the cell state
   * @param clip bounds the cell state, and may be infinite
   * @param coupled whether the forget gate is 1 minus the input gate
   */
  record Lstm(List<Gate> gates, List<Activation> activations, double clip, boolean coupled) {}

  private static List<Value> rnn(Operation op, GraphBuilder g) {
    Gate gate = gates(op, g, "", 1).get(0);
    return outputs(
        op,
        g,
        rnn(g, sequence(op, g), op.input("initial_h"), gate, activation(op, "activation", "tanh")));
  }

  private static List<Value> gru(Operation op, GraphBuilder g) {
    List<Gate> stored = gates(op, g, "", 3);
    List<Activation> activations =
        List.of(
            activation(op, "recurrent_activation", "sigmoid"),
            activation(op, "activation", "tanh"));
    List<Gate> gates = List.of(stored.get(2), stored.get(0), stored.get(1));
    return outputs(op, g, gru(g, sequence(op, g), op.input("initial_h"), gates, activations));
  }

  private static List<Value> lstm(Operation op, GraphBuilder g) {
    Value hidden = op.input("initial_h");
    Value cell = op.input("initial_c");
    if (!op.text("direction", "forward").equals("bidirectional")) {
      List<Value> results = RecurrentCells.lstm(g, sequence(op, g), hidden, cell, lstm(op, g, ""));
      List<Value> outputs = outputs(op, g, results.get(0));
      return List.of(outputs.get(0), outputs.get(1), results.get(1));
    }
    Value x = op.input("x");
    int units = op.input("weight_hh").shape().get(1);
    List<Value> forward =
        RecurrentCells.lstm(
            g, x, g.slice(hidden, 1, 0, units), g.slice(cell, 1, 0, units), lstm(op, g, ""));
    List<Value> backward =
        RecurrentCells.lstm(
            g,
            g.reverse(x, 0),
            g.slice(hidden, 1, units, 2 * units),
            g.slice(cell, 1, units, 2 * units),
            lstm(op, g, "_back"));
    Value last = g.concat(List.of(last(g, forward.get(0)), last(g, backward.get(0))), 1);
    return List.of(
        op.flag("output_sequence", false)
            ? g.concat(List.of(forward.get(0), g.reverse(backward.get(0), 0)), 2)
            : g.unsqueeze(last, 0),
        last,
        g.concat(List.of(forward.get(1), backward.get(1)), 1));
  }

  private static Lstm lstm(Operation op, GraphBuilder g, String suffix) {
    return new Lstm(
        gates(op, g, suffix, 4),
        List.of(
            activation(op, "recurrent_activation", "sigmoid"),
            activation(op, "cell_activation", "tanh"),
            activation(op, "activation", "tanh")),
        op.number("clip", Double.POSITIVE_INFINITY),
        false);
  }

  private static Value sequence(Operation op, GraphBuilder g) {
    return switch (op.text("direction", "forward")) {
      case "forward" -> op.input("x");
      case "reverse" -> g.reverse(op.input("x"), 0);
      default -> throw op.unsupported("direction");
    };
  }

  /** The steps of a reversed layer stay in the order in which they were computed. */
  private static List<Value> outputs(Operation op, GraphBuilder g, Value steps) {
    Value last = last(g, steps);
    return List.of(op.flag("output_sequence", false) ? steps : g.unsqueeze(last, 0), last);
  }

  private static List<Gate> gates(Operation op, GraphBuilder g, String suffix, int count) {
    Value input = op.input("weight_ih" + suffix);
    Value recurrent = op.input("weight_hh" + suffix);
    Value bias = op.optionalInput("bias" + suffix);
    Value peephole = op.optionalInput("peephole" + suffix);
    int units = recurrent.shape().get(1);
    List<Gate> gates = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int first = i * units;
      UnaryOperator<Value> part = all -> g.slice(all, 0, first, first + units);
      gates.add(
          new Gate(
              part.apply(input),
              part.apply(recurrent),
              bias == null ? null : part.apply(bias),
              peephole == null || i == 3 ? null : part.apply(peephole)));
    }
    return gates;
  }

  private static Activation activation(Operation op, String name, String fallback) {
    return switch (op.text(name, fallback).toLowerCase(Locale.ROOT)) {
      case "sigmoid" -> Activation.of(Kind.SIGMOID);
      case "tanh", "scaled_tanh" -> Activation.of(Kind.TANH);
      case "relu" -> Activation.of(Kind.RELU);
      case "linear" -> new Activation(Kind.LINEAR, 1, 0);
      case "hard_sigmoid", "sigmoid_hard" -> new Activation(Kind.HARD_SIGMOID, 0.2f, 0.5f);
      default -> throw op.unsupported(name);
    };
  }

  /** Returns the state that the last step of a sequence holds. */
  static Value last(GraphBuilder g, Value steps) {
    return g.gather(steps, g.integer(-1), 0);
  }

  /** Returns the hidden state of every step. */
  static Value rnn(GraphBuilder g, Value x, Value hidden, Gate gate, Activation activation) {
    return RecurrentCells.run(
            g, Recurrence.Cell.SIMPLE, List.of(activation), x, List.of(gate), List.of(hidden))
        .get(0);
  }

  /**
   * Returns the hidden state of every step.
   *
   * @param gates update, reset and candidate
   * @param activations for the gates and the candidate
   */
  static Value gru(
      GraphBuilder g, Value x, Value hidden, List<Gate> gates, List<Activation> activations) {
    return RecurrentCells.run(g, Recurrence.Cell.GRU, activations, x, gates, List.of(hidden))
        .get(0);
  }
}
