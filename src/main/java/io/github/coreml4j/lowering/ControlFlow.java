package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Branches and loops. */
final class ControlFlow {
  private ControlFlow() {}

  static void register(Lowerings ops) {
    ops.addMultiple("cond", ControlFlow::cond);
    ops.addMultiple("while_loop", ControlFlow::whileLoop);
  }

  private static List<Value> cond(Operation op, GraphBuilder g) {
    List<Value> states = op.writtenStates();
    return op.takeStates(
        branch(g, op.input("pred"), () -> op.runBlock(0, states), () -> op.runBlock(1, states)));
  }

  private static List<Value> whileLoop(Operation op, GraphBuilder g) {
    List<Value> start =
        Stream.concat(op.inputs("loop_vars").stream(), op.writtenStates().stream()).toList();
    return op.takeStates(
        loop(g, start, values -> op.runBlock(0, values).get(0), values -> op.runBlock(1, values)));
  }

  /**
   * Computes one of two lists of values, which match in number and rank. The condition has one
   * element. What a side adds to the graph exists only within it.
   */
  static List<Value> branch(
      GraphBuilder g,
      Value condition,
      Supplier<List<Value>> whenTrue,
      Supplier<List<Value>> whenFalse) {
    List<TensorType> types = new ArrayList<>();
    return g.branch(
        truth(g, condition),
        () -> {
          List<Value> first = whenTrue.get();
          types.addAll(typesOf(first));
          return first;
        },
        () -> conform(g, whenFalse.get(), types));
  }

  /**
   * Replaces values by what a body makes of them, while a condition of one element holds. They keep
   * their types and ranks, but may change size. Both functions are called more than once, and what
   * they add to the graph exists only within that call.
   *
   * @return the last values, then any further results of the body, stacked round by round
   */
  static List<Value> loop(
      GraphBuilder g,
      List<Value> start,
      Function<List<Value>, Value> condition,
      UnaryOperator<List<Value>> body) {
    int carried = start.size();
    List<TensorType> types = typesOf(start);
    // Each attempt that fails finds at least one more dimension that varies.
    while (true) {
      List<TensorType> assumed = types;
      Graph round =
          g.nested(
              assumed,
              values -> {
                List<Value> next = conform(g, body.apply(values), assumed);
                return join(truth(g, condition.apply(next.subList(0, carried))), next);
              });
      types =
          IntStream.range(0, carried)
              .mapToObj(i ->
                  assumed
                      .get(i)
                      .with(assumed.get(i).shape().commonWith(round.outputs().get(i + 1).shape())))
              .toList();
      if (types.equals(assumed)) {
        List<Value> operands =
            Stream.concat(start.stream(), round.inputs().stream().skip(carried)).toList();
        return g.applyAll(
            new Control.Loop(round, carried), join(truth(g, condition.apply(start)), operands));
      }
    }
  }

  /** Gives the first values the types and ranks of their counterparts. */
  private static List<Value> conform(GraphBuilder g, List<Value> values, List<TensorType> types) {
    List<Value> result = new ArrayList<>(values);
    for (int i = 0; i < types.size(); i++) {
      Shape shape = types.get(i).shape();
      Value value = g.cast(values.get(i), types.get(i).element());
      boolean single = shape.count() == 1 && value.shape().count() == 1;
      result.set(i, single ? g.reshape(value, shape.toArray()) : value);
    }
    return result;
  }

  private static Value truth(GraphBuilder g, Value condition) {
    return g.reshape(g.cast(condition, ElementType.BOOL));
  }

  private static List<TensorType> typesOf(List<Value> values) {
    return values.stream().map(Value::type).toList();
  }

  private static List<Value> join(Value first, List<Value> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }
}
