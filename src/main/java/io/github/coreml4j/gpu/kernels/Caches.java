package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.backend.Rotary;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@link Stateful.CachedAttention} into plain attention over as many positions as the plan's
 * mask has room for. The kernels read the positions as they run, so one plan serves many. The host
 * has checked them with {@link CacheSteps}.
 */
final class Caches implements Rewriting.Rule {
  /**
   * Takes a cache, new rows as (1, heads, positions, width) and the first position. Gives a turn.
   */
  private record Append() implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(2).type();
    }
  }

  /**
   * Takes a cache, how many positions are seen, and the turn of its {@link Append}. Gives (1,
   * length, heads x width), with zeros for what is not seen, which may hold anything.
   */
  private record Seen(int heads, int length) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Value cache = inputs.get(0);
      return cache.type().with(Shape.of(1, length, heads * cache.shape().get(3)));
    }
  }

  /** Takes a mask whose rows in fact have only so many elements, and hides the rest of each. */
  private record Widened() implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  private final Map<List<Object>, List<Value>> angles = new HashMap<>();

  static void register(Families families) {
    Families.Access moved = Families.Access.MOVED;
    families.addAnchor(Append.class, moved, Caches::append);
    families.addFormula(Seen.class, moved, Caches::seen);
    families.addFormula(Widened.class, moved, Caches::widened);
  }

  /** Returns whether a node only looks at a cache or a mask, and is not worth storing. */
  static boolean isLook(Node node) {
    return node.primitive() instanceof Seen || node.primitive() instanceof Widened;
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder g, UnaryOperator<Value> rewritten) {
    if (!(node.primitive() instanceof Stateful.CachedAttention attention)) {
      return null;
    }
    Stateful.Operands x = Stateful.Operands.of(node.inputs().stream().map(rewritten).toList());
    int heads = attention.heads();
    int cached = x.keys().shape().get(1);
    int positions = x.packed().shape().get(1);
    List<Value> rows =
        angles.computeIfAbsent(
            List.of(x.angles(), x.first(), positions),
            _ -> Rotary.angles(g, attention, x, g.integer(positions)));
    BiFunction<Integer, Integer, Value> take =
        (first, count) -> g.cast(Rotary.heads(g, x, first, count), ElementType.FLOAT32);
    Seen window = new Seen(heads, x.mask().shape().get(3));
    BinaryOperator<Value> updated =
        (cache, update) ->
            g.apply(window, cache, x.seen(), g.apply(new Append(), cache, update, x.first()));
    Value query = Rotary.rotate(g, take.apply(0, heads), rows);
    Value attended =
        g.apply(
            new Dense.Attention(heads, attention.scale()),
            g.reshape(g.transpose(query, 0, 2, 1, 3), node.output().shape().toArray()),
            updated.apply(x.keys(), Rotary.rotate(g, take.apply(heads, cached), rows)),
            updated.apply(x.values(), take.apply(heads + cached, cached)),
            g.apply(new Widened(), x.mask(), x.seen()));
    return g.cast(attended, node.output().element());
  }

  private static void append(Append append, Node node, Stage stage) {
    int[] cache = node.input(0).shape().toArray();
    Value update = node.input(1);
    Slices.store(
        stage,
        node.input(0),
        update,
        (w, at) -> {
          Index[] place = w.coordinates(update, at);
          String first = w.read(node.input(2), Index.ZERO);
          place[2] = place[2].plus(w.position(first, cache[2] - update.shape().get(2) + 1L));
          return Index.join(place, cache);
        });
  }

  private static List<String> isSeen(Index position, Node node, Writer w) {
    return List.of("%s < (uint)%s".formatted(w.text(position), w.read(node.input(1), Index.ZERO)));
  }

  private static String seen(Seen seen, Node node, Index at, Writer w) {
    Shape cache = node.input(0).shape();
    Index[] place =
        w.split(at, seen.length(), cache.get(1), seen.heads() / cache.get(1), cache.get(3));
    Index[] from = {Index.ZERO, place[1], place[0], place[3]};
    return w.choose("float", isSeen(place[0], node, w), () -> w.read(node.input(0), from), "0.0f");
  }

  private static String widened(Widened widened, Node node, Index at, Writer w) {
    Value mask = node.input(0);
    int length = mask.shape().get(3);
    Index[] place = w.split(at, (int) (mask.shape().count() / length), length);
    String from =
        "%s * (uint)%s + %s"
            .formatted(w.text(place[0]), w.read(node.input(1), Index.ZERO), w.text(place[1]));
    return w.choose(
        "float",
        isSeen(place[1], node, w),
        () -> w.read(mask, w.position(from, mask.shape().count())),
        "-INFINITY");
  }
}
