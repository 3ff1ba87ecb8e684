package io.github.coreml4j.ort;

import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.backend.Rotary;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Reduction.Reduce.Kind;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@link Stateful.CachedAttention} into ONNX Runtime's kernel for it.
 *
 * <p>That kernel is causal, while a mask may be anything. So each run looks at the mask once, and
 * where a position may see a later one, the layers attend again in the general way.
 */
final class CausalAttention implements Rewriting.Rule {
  /**
   * Takes the queries, keys and values, both caches, a vector of the last new position, one more
   * than that, a mask as (1, heads or 1, positions, last + 1), and perhaps two tables of angles.
   * Gives the result, then both caches as they now stand.
   */
  record GroupQuery(int heads, float scale) implements Primitive.RowWise {
    @Override
    public List<TensorType> infer(List<Value> inputs) {
      TensorType cache = inputs.get(1).type();
      return List.of(Stateful.CachedAttention.result(heads, inputs), cache, cache);
    }

    @Override
    public double costPerElement(List<Value> inputs) {
      return 4.0 * Math.abs(inputs.get(5).shape().get(3));
    }
  }

  /** What the layers with the same positions and the same mask share. */
  private record Step(List<Value> kernelOperands, Value isCausal) {}

  private final Map<List<Value>, Step> steps = new HashMap<>();
  private final Map<List<Value>, Value> tables = new HashMap<>();

  static List<String> emit(GroupQuery kernel, Node node, OnnxWriter w) {
    boolean rotates = node.inputs().size() > 6;
    List<String> outputs =
        w.op(
                "GroupQueryAttention",
                w.name(node.input(0)),
                OnnxWriter.ABSENT,
                OnnxWriter.ABSENT,
                w.contents(node.input(1)),
                w.contents(node.input(2)),
                w.name(node.input(3)),
                w.name(node.input(4)),
                rotates ? w.name(node.input(6)) : OnnxWriter.ABSENT,
                rotates ? w.name(node.input(7)) : OnnxWriter.ABSENT,
                OnnxWriter.ABSENT,
                w.name(node.input(5)))
            .in(OnnxWriter.MICROSOFT)
            .with("num_heads", kernel.heads())
            .with("kv_num_heads", node.input(1).shape().get(1))
            .with("scale", kernel.scale())
            .with("do_rotary", rotates)
            .emit(3);
    w.overwrite(node.input(1), outputs.get(1));
    w.overwrite(node.input(2), outputs.get(2));
    return outputs;
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder g, UnaryOperator<Value> rewritten) {
    if (!(node.primitive() instanceof Stateful.CachedAttention attention)) {
      return null;
    }
    Stateful.Operands x = Stateful.Operands.of(node.inputs().stream().map(rewritten).toList());
    Step step =
        steps.computeIfAbsent(
            List.of(x.first(), x.count(), x.seen(), x.mask()), _ -> step(attention, x, g));
    List<Value> operands = new ArrayList<>(List.of(x.packed(), x.keys(), x.values()));
    operands.addAll(step.kernelOperands());
    for (Value angles : x.angles()) {
      operands.add(attention.anglesByPosition() ? angles : byPosition(angles, x, g));
    }
    List<Value> results =
        g.applyAll(new GroupQuery(attention.heads(), attention.scale()), operands);
    return isAlwaysCausal(attention, x)
        ? results.get(0)
        : g.branch(
                step.isCausal(),
                () -> results.subList(0, 1),
                () -> List.of(again(attention, x, results, g)))
            .get(0);
  }

  private static boolean isAlwaysCausal(Stateful.CachedAttention attention, Stateful.Operands x) {
    return attention.seesUpToLast() && x.packed().shape().get(1) == 1;
  }

  private Value byPosition(Value angles, Stateful.Operands x, GraphBuilder g) {
    return tables.computeIfAbsent(
        List.of(angles, x.first(), x.count()),
        _ -> {
          Value rows = g.apply(new Layout.Broadcast(), angles, g.vector(x.count(), g.ints(1)));
          return g.pad(rows, g.vector(x.first(), g.ints(0)), g.ints(0, 0), g.scalar(0, rows));
        });
  }

  private static Step step(
      Stateful.CachedAttention attention, Stateful.Operands x, GraphBuilder g) {
    Value end = g.add(x.first(), x.count());
    List<Value> checked;
    if (attention.seesUpToLast() && x.packed().shape().get(1) == Shape.UNKNOWN) {
      // Decoding one token is always causal, and is spared some eighty nodes.
      Value isSingle = g.equal(g.max(x.count(), g.dimension(x.mask(), 2)), g.integer(1));
      checked = g.branch(isSingle, () -> List.of(x.mask(), isSingle), () -> check(true, end, x, g));
    } else {
      checked = check(attention.seesUpToLast(), end, x, g);
    }
    return new Step(List.of(g.vector(g.add(end, -1)), end, checked.get(0)), checked.get(1));
  }

  /** Returns the mask that the kernel takes, and whether the model's is causal. */
  private static List<Value> check(
      boolean seesUpToLast, Value end, Stateful.Operands x, GraphBuilder g) {
    Value mask = g.apply(new Layout.Broadcast(), x.mask(), g.vector(x.count(), g.ints(1)));
    // Stacking fails unless the mask has a row for each position that is written. The kernel checks
    // that it has one for each query, so a step that does not fit the cache fails.
    Value column = g.reshape(g.slice(g.slice(mask, 3, 0, 1), 1, 0, 1), -1);
    Value written = g.add(g.countTo(x.count()), x.first());
    Value stacked = g.stack(List.of(written, g.cast(column, ElementType.INT32)), 1);
    Value upToLast = mask;
    if (!seesUpToLast) {
      Value missing = g.max(g.sub(end, x.seen()), g.integer(0));
      Value padded = g.pad(mask, g.ints(0), missing, g.scalar(Stateful.LOWEST_MASK, mask));
      upToLast = g.slice(padded, 3, g.integer(0), end);
    }
    Value none = g.scalar(Double.NEGATIVE_INFINITY, mask);
    Value ahead = g.less(g.slice(stacked, 1, 0, 1), g.countTo(x.seen()));
    Value bestAhead = g.reduce(Kind.MAXIMUM, g.select(ahead, mask, none), 3);
    Value bestBehind = g.reduce(Kind.MAXIMUM, g.select(ahead, none, mask), 3);
    Value causalRows =
        g.cast(g.lessEqual(bestAhead, g.add(bestBehind, -Stateful.HIDDEN)), ElementType.INT32);
    Value isCausal = g.cast(g.reshape(g.reduce(Kind.MINIMUM, causalRows, 1, 2)), ElementType.BOOL);
    return List.of(upToLast, isCausal);
  }

  /** Attends under any mask to the caches that the kernel has brought up to date. */
  private static Value again(
      Stateful.CachedAttention attention,
      Stateful.Operands x,
      List<Value> results,
      GraphBuilder g) {
    int heads = attention.heads();
    Value query =
        Rotary.rotate(g, Rotary.heads(g, x, 0, heads), Rotary.angles(g, attention, x, x.count()));
    int group = heads / x.keys().shape().get(1);
    Value shared = g.ints(IntStream.range(0, heads).map(head -> head / group).toArray());
    UnaryOperator<Value> forEachHead =
        cache -> g.gather(g.slice(cache, 2, g.integer(0), x.seen()), shared, 1);
    Value scores =
        g.matMul(g.mul(query, attention.scale()), false, forEachHead.apply(results.get(1)), true);
    Value weights = g.softmax(g.add(scores, x.mask()), -1);
    Value attended = g.matMul(weights, false, forEachHead.apply(results.get(2)), false);
    Value joined = g.reshape(g.transpose(attended, 0, 2, 1, 3), g.shapeOf(results.get(0)));
    return g.cast(joined, x.packed().element());
  }
}
