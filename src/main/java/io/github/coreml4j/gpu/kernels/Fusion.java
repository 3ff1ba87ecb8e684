package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which values are stored, and what the kernel of each computes on the way.
 *
 * <p>A kernel has at most one anchor, such as a product. Formulas before it run as it loads its
 * operands, and those after it run on its registers.
 */
final class Fusion {
  /** These leave a kernel room for its sizes, and bound the depth of its expressions. */
  private static final int MAX_OPERANDS = 16;

  private static final int MAX_NODES = 96;

  /** What is computed for one stored value. */
  static final class Group {
    private final Value root;
    private @Nullable Node anchor;
    private int operands = 1;
    private int nodes;

    Group(Value root) {
      this.root = root;
    }

    Value root() {
      return root;
    }

    @Nullable Node anchor() {
      return anchor;
    }
  }

  /**
   * One way in which a kernel reads a value.
   *
   * @param path stands for the map from the root's positions to the value's. It is the group itself
   *     where they are the same.
   */
  private record Reading(Group group, Object path, boolean repeated) {}

  private final Map<Value, Set<Reading>> readings = new HashMap<>();
  private final Map<Value, Group> stored = new HashMap<>();
  // What follows from constants alone, such as packed weights with their scales.
  private final Set<Value> weights = new HashSet<>();

  Fusion(Graph graph) {
    Set<Value> pinned = new HashSet<>(graph.outputs());
    for (Node node : graph.nodes()) {
      if (node.inputs().stream().allMatch(x -> x.constant() != null || weights.contains(x))) {
        weights.add(node.output());
      }
      if (node.primitive() instanceof Stateful.Write) {
        // These reads must have copied their regions by then.
        pinned.addAll(node.inputs().subList(Stateful.Write.READS, node.inputs().size()));
        pinned.add(node.output());
      } else if (node.primitive() instanceof Indexing.ScatterElements) {
        // It comes back to its own result, so nothing can follow it in its kernel.
        pinned.add(node.output());
      }
    }
    for (int i = graph.nodes().size() - 1; i >= 0; i--) {
      Node node = graph.nodes().get(i);
      Set<Reading> readers = readings.getOrDefault(node.output(), Set.of());
      if (pinned.contains(node.output()) || !joins(node, readers)) {
        Group own = new Group(node.output());
        stored.put(node.output(), own);
        readers = Set.of(new Reading(own, own, false));
      }
      readers.forEach(reading -> add(node, reading));
    }
  }

  /** Returns the group that stores a value, or null if there is none. */
  @Nullable Group storing(Value value) {
    return stored.get(value);
  }

  private boolean joins(Node node, Set<Reading> readers) {
    for (Reading reader : readers) {
      if (reader.group.nodes >= MAX_NODES || reader.group.operands + more(node) > MAX_OPERANDS) {
        return false;
      }
    }
    if (isFree(node)) {
      return true;
    }
    Reading only = readers.size() == 1 ? readers.iterator().next() : null;
    if (only == null || only.repeated) {
      return false;
    }
    return !Families.ALL.isAnchor(node)
        || (only.path.equals(only.group) && only.group.anchor == null);
  }

  /** Returns how many more buffers a kernel needs if it computes a node instead of loading it. */
  private static int more(Node node) {
    return (int) Math.max(0, data(node).count() - 1);
  }

  private static Stream<Value> data(Node node) {
    return IntStream.range(0, node.inputs().size())
        .filter(operand -> !node.primitive().isParameter(operand))
        .mapToObj(node::input)
        .filter(value -> value.constant() == null || value.shape().count() > 1);
  }

  /** Such a node costs less to repeat in every reader than to store. */
  private boolean isFree(Node node) {
    return node.primitive() instanceof Elementwise.Cast
        || Caches.isLook(node)
        || (weights.contains(node.output()) && Families.ALL.access(node) == Families.Access.ALIGNED)
        || (Movements.isMovement(node) && more(node) == 0);
  }

  private void add(Node node, Reading reader) {
    Group group = reader.group;
    group.nodes++;
    group.operands += more(node);
    if (Families.ALL.isAnchor(node)) {
      group.anchor = node;
    }
    Families.Access access = Families.ALL.access(node);
    for (Value input : node.inputs()) {
      boolean whole = input.shape().count() == node.output().shape().count();
      boolean aligned = access == Families.Access.ALIGNED && whole;
      boolean repeated = reader.repeated || (!aligned && access != Families.Access.MOVED);
      readings
          .computeIfAbsent(input, absent -> new HashSet<>())
          .add(new Reading(group, aligned ? reader.path : new Object(), repeated));
    }
  }
}
