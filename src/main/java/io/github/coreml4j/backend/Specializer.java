package io.github.coreml4j.backend;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes static graphs from a part, for a back end that plans for each size of input. It keeps
 * nothing that lives only while the model loads. Thread-safe.
 */
public final class Specializer {
  /** Shape inference reads constants up to this size, so the heap keeps them. */
  private static final int MAX_PARAMETER_BYTES = 1024;

  private final Graph graph;
  private final boolean[] steers;
  // The inputs whose last dimension is read as the part runs.
  private final boolean[] grows;
  private final IntUnaryOperator room;

  /** What decides a specialisation: each input's shape, then its elements if they steer. */
  public static final class Key {
    private final int[][] parts;

    private Key(int[][] parts) {
      this.parts = parts;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that && Arrays.deepEquals(parts, that.parts);
    }

    @Override
    public int hashCode() {
      return Arrays.deepHashCode(parts);
    }
  }

  /**
   * @param keep takes each large constant once, and returns the back end's own handle on it, which
   *     then is the {@link Constant#bytes} of that constant and of its reshapes in every result
   * @param room gives the last dimension that a result has for an input that {@link
   *     Primitive#isPerStep}, from the true one
   */
  public Specializer(Graph part, Function<Constant, ByteSource> keep, IntUnaryOperator room) {
    this.room = room;
    Map<ByteSource, ByteSource> kept = new HashMap<>();
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    Stream.concat(part.nodes().stream().flatMap(n -> n.inputs().stream()), part.outputs().stream())
        .distinct()
        .forEach(value -> {
          Constant constant = value.constant();
          if (constant != null) {
            ByteSource bytes =
                kept.computeIfAbsent(
                    constant.bytes(),
                    old -> old.size() > MAX_PARAMETER_BYTES ? keep.apply(constant) : copy(old));
            values.put(value, g.constant(new Constant(constant.type(), bytes)));
          }
        });
    part.inputs().forEach(input -> values.put(input, g.input(input.type())));
    graph = Rewriting.copy(part, g, values);
    Steering steering = new Steering(graph);
    steers = new boolean[graph.inputs().size()];
    grows = new boolean[steers.length];
    Set<Value> sized = new HashSet<>(graph.outputs());
    for (Node node : graph.nodes()) {
      IntStream.range(0, node.inputs().size())
          .filter(operand -> !node.primitive().isPerStep(operand))
          .forEach(operand -> sized.add(node.input(operand)));
    }
    for (int i = 0; i < steers.length; i++) {
      Value input = graph.inputs().get(i);
      steers[i] = steering.steers(input);
      grows[i] =
          steering.isPerStep(input)
              && !sized.contains(input)
              && input.rank() > 0
              && input.shape().get(-1) == Shape.UNKNOWN;
    }
  }

  private static ByteSource copy(ByteSource source) {
    ByteBuffer bytes = ByteBuffer.allocate((int) source.size());
    source.read(0, bytes);
    return ByteSource.of(bytes.flip());
  }

  /** Returns the part with its unknown dimensions, and with the constants that were kept. */
  public Graph generic() {
    return graph;
  }

  public Key key(List<TensorBuffer> inputs) {
    int[][] parts = new int[2 * steers.length][];
    for (int i = 0; i < steers.length; i++) {
      parts[2 * i] = inputs.get(i).shape();
      if (grows[i]) {
        int last = parts[2 * i].length - 1;
        parts[2 * i][last] = room.applyAsInt(parts[2 * i][last]);
      } else if (steers[i]) {
        parts[2 * i + 1] = inputs.get(i).toTensor().toIntArray();
      }
    }
    return new Key(parts);
  }

  /** Returns the only key of a part that has just one. */
  public Optional<Key> onlyKey() {
    int[][] parts = new int[2 * steers.length][];
    for (int i = 0; i < steers.length; i++) {
      Shape shape = graph.inputs().get(i).shape();
      if (steers[i] || !shape.isKnown()) {
        return Optional.empty();
      }
      parts[2 * i] = shape.toArray();
    }
    return Optional.of(new Key(parts));
  }

  /**
   * Returns the part with every shape known and every parameter a constant. It has the same inputs
   * and outputs, although it no longer reads the inputs that steer.
   *
   * @throws ModelException if the model cannot take such inputs
   */
  public Graph specialize(Key key) {
    GraphBuilder g = new GraphBuilder();
    Map<Value, Value> values = new HashMap<>();
    for (int i = 0; i < steers.length; i++) {
      Value generic = graph.inputs().get(i);
      Shape shape = Shape.of(key.parts[2 * i]);
      try {
        values.put(generic, g.input(generic.type().with(shape)));
      } catch (IllegalArgumentException e) {
        throw new ModelException(
            ModelException.Stage.PREDICT, "an input is too large: " + e.getMessage() + ".", e);
      }
      if (steers[i]) {
        double[] elements = Arrays.stream(key.parts[2 * i + 1]).asDoubleStream().toArray();
        values.put(generic, g.constant(Constant.of(generic.element(), shape, elements)));
      }
    }
    Graph result = Rewriting.copy(graph, g, values);
    for (Node node : result.nodes()) {
      if (!node.output().shape().isKnown()) {
        throw node.origin().failure("its inputs give it no valid shape");
      }
    }
    return result;
  }
}
