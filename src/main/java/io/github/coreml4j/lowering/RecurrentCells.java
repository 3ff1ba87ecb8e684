package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Recurrence;
import io.github.coreml4j.graph.Recurrence.Activation;
import io.github.coreml4j.graph.Recurrence.Activation.Kind;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.lowering.Recurrents.Gate;
import io.github.coreml4j.lowering.Recurrents.Lstm;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a recurrent layer as one primitive or, where that cannot express it, step by step. */
final class RecurrentCells {
  private RecurrentCells() {}

  /** The gates, activations and remaining operands are in the order of {@link Recurrence}. */
  static List<Value> run(
      GraphBuilder g,
      Recurrence.Cell cell,
      List<Activation> activations,
      Value x,
      List<Gate> gates,
      List<Value> rest) {
    List<Value> operands = new ArrayList<>();
    operands.add(x);
    operands.add(joined(g, gates, Gate::input));
    operands.add(joined(g, gates, Gate::recurrent));
    operands.add(joined(g, gates, gate -> orZeros(g, gate, gate.bias())));
    operands.addAll(rest);
    return g.applyAll(new Recurrence(cell, activations), g.unify(operands));
  }

  /**
   * Returns the hidden state of every step, and the last cell state. The primitive cannot clip the
   * cell state, so it serves while no clipping can happen.
   */
  static List<Value> lstm(GraphBuilder g, Value x, Value hidden, Value cell, Lstm layer) {
    Supplier<List<Value>> whole = () -> unclipped(g, x, hidden, cell, layer);
    Supplier<List<Value>> stepwise = () -> stepByStep(g, x, hidden, cell, layer);
    if (layer.coupled()) {
      return stepwise.get();
    }
    if (layer.clip() == Double.POSITIVE_INFINITY) {
      return whole.get();
    }
    if (!growsByAtMostOne(layer)) {
      return stepwise.get();
    }
    Value largest =
        g.reduce(Reduction.Reduce.Kind.MAXIMUM, g.abs(g.cast(cell, ElementType.FLOAT32)), 0, 1);
    Value reach = g.add(largest, g.dimension(x, 0));
    return ControlFlow.branch(
        g, g.lessEqual(reach, g.scalar(layer.clip(), reach)), whole, stepwise);
  }

  private static boolean growsByAtMostOne(Lstm layer) {
    Set<Kind> fractions = EnumSet.of(Kind.SIGMOID, Kind.HARD_SIGMOID, Kind.TANH);
    return layer.activations().stream()
        .limit(2)
        .map(Activation::kind)
        .allMatch(fractions::contains);
  }

  private static List<Value> unclipped(
      GraphBuilder g, Value x, Value hidden, Value cell, Lstm layer) {
    List<Gate> gates = Stream.of(0, 2, 1, 3).map(layer.gates()::get).toList();
    List<Value> rest = new ArrayList<>(List.of(hidden, cell));
    if (gates.stream().anyMatch(gate -> gate.peephole() != null)) {
      rest.add(joined(g, gates.subList(0, 3), gate -> orZeros(g, gate, gate.peephole())));
    }
    return run(g, Recurrence.Cell.LSTM, layer.activations(), x, gates, rest);
  }

  private static List<Value> stepByStep(
      GraphBuilder g, Value x, Value hidden, Value cell, Lstm layer) {
    List<Gate> gates = layer.gates();
    Value fromInput =
        g.linear(
            x,
            joined(g, gates, Gate::input),
            joined(g, gates, gate -> orZeros(g, gate, gate.bias())));
    Value recurrent = joined(g, gates, Gate::recurrent);
    Value steps = g.dimension(x, 0);
    List<Value> results =
        ControlFlow.loop(
            g,
            List.of(g.integer(0), g.cast(hidden, x.element()), g.cast(cell, x.element())),
            values -> g.less(values.get(0), steps),
            values -> {
              Value sums =
                  g.linear(values.get(1), recurrent, g.gather(fromInput, values.get(0), 0));
              List<Value> next = step(g, sums, values.get(2), layer);
              return List.of(g.add(values.get(0), 1), next.get(0), next.get(1), next.get(0));
            });
    Value sequence = results.get(3);
    return List.of(
        g.reshape(sequence, g.vector(g.dimensions(x, 0, 2), g.dimension(sequence, 2))),
        results.get(2));
  }

  /** Returns the next hidden and cell states, given the weighted sums for all four gates. */
  private static List<Value> step(GraphBuilder g, Value sums, Value cell, Lstm layer) {
    Value input = gate(g, sums, 0, cell, layer);
    Value forget =
        layer.coupled() ? g.sub(g.scalar(1, input), input) : gate(g, sums, 1, cell, layer);
    Value next =
        g.apply(
            new Elementwise.Clip((float) -layer.clip(), (float) layer.clip()),
            g.add(g.mul(forget, cell), g.mul(input, gate(g, sums, 3, cell, layer))));
    return List.of(
        g.mul(gate(g, sums, 2, next, layer), activate(g, next, layer.activations().get(2))), next);
  }

  private static Value gate(GraphBuilder g, Value sums, int index, Value cell, Lstm layer) {
    Gate gate = layer.gates().get(index);
    int units = gate.recurrent().shape().get(0);
    Value sum = g.slice(sums, 1, index * units, (index + 1) * units);
    Value peephole = gate.peephole();
    return activate(
        g,
        peephole == null ? sum : g.add(sum, g.mul(cell, peephole)),
        layer.activations().get(index == 3 ? 1 : 0));
  }

  private static Value activate(GraphBuilder g, Value x, Activation f) {
    return switch (f.kind()) {
      case SIGMOID -> g.apply(Elementwise.Unary.SIGMOID, x);
      case TANH -> g.apply(Elementwise.Unary.TANH, x);
      case RELU -> g.relu(x);
      case LINEAR -> Activations.linear(g, x, f.alpha(), f.beta());
      case SCALED_TANH -> Activations.scaledTanh(g, x, f.alpha(), f.beta());
      case HARD_SIGMOID -> g.apply(new Elementwise.HardSigmoid(f.alpha(), f.beta()), x);
    };
  }

  private static Value joined(GraphBuilder g, List<Gate> gates, Function<Gate, Value> part) {
    return g.concat(gates.stream().map(part).toList(), 0);
  }

  private static Value orZeros(GraphBuilder g, Gate gate, @Nullable Value vector) {
    Value weights = gate.recurrent();
    return vector != null ? vector : g.fill(g.dimensions(weights, 0, 1), g.scalar(0, weights));
  }
}
