package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a static graph into a program, node by node. Inside it every tensor is float32. */
final class Planner {
  final ProgramBuilder b;
  final Links links;
  final Weights weights;
  final Formats formats;

  /** The inputs of {@link Clamps} that may hold a NaN, which must then be copied to the result. */
  final Set<Value> mayHoldNaN;

  private final Map<Value, View> views = new HashMap<>();
  private final Set<Value> absorbed = new HashSet<>();
  private final Graph graph;
  private final Map<Object, Object> shared = new HashMap<>();
  private final List<Node> planned = new ArrayList<>();

  private Planner(
      Graph graph, Machine machine, Weights weights, Formats formats, boolean wildInputs) {
    this.b = new ProgramBuilder(machine);
    this.graph = graph;
    this.links = new Links(graph);
    this.weights = weights;
    this.formats = formats;
    this.mayHoldNaN = Clamps.doubtfulInputs(graph, !wildInputs && !weights.mayMakeNaN());
  }

  static Program plan(
      Graph graph, Machine machine, Weights weights, Formats formats, boolean wildInputs) {
    CacheSteps cacheSteps = new CacheSteps(graph);
    Planner planner = new Planner(graph, machine, weights, formats, wildInputs);
    int base = Region.FIRST_EDGE;
    for (Value input : graph.inputs()) {
      planner.read(input, base++);
    }
    graph.nodes().forEach(planner::add);
    for (Value output : graph.outputs()) {
      planner.write(output, base++);
    }
    weights.repack();
    return planner.b.build(graph.outputs().stream().map(Value::shape).toList(), cacheSteps);
  }

  private static View edge(Value value, int base) {
    Type type = value.element() == ElementType.FLOAT16 ? Type.FLOAT16 : Type.FLOAT32;
    return View.dense(new Region(base, 0, 0), type, value.shape().toArray());
  }

  private void read(Value input, int base) {
    View view = edge(input, base);
    if (view.type().equals(Type.FLOAT16) && links.uses(input) > 0 && view.count() > 0) {
      View wide = b.allocate(view.sizes());
      Copies.convert(b, view, wide);
      view = wide;
    }
    define(input, view);
  }

  private void write(Value output, int base) {
    View target = edge(output, base);
    if (target.count() == 0) {
      return;
    }
    View view = view(output);
    Region region = view.region();
    if (target.type().equals(Type.FLOAT16)) {
      Copies.convert(b, Copies.dense(b, view), target);
    } else if (region.base == Region.ARENA
        && view.isDense()
        && region.bytes == view.count() * Float.BYTES) {
      region.base = base;
    } else {
      Copies.copy(b, view, target);
    }
  }

  private void add(Node node) {
    if (absorbed.contains(node.output()) || links.constant(node.output()) != null) {
      return;
    }
    planned.clear();
    planned.add(node);
    View result =
        node.output().shape().count() == 0
            ? b.allocate(node.output().shape().toArray())
            : Families.of(node).plan(node, this);
    for (Node done : planned) {
      done.inputs().stream()
          .map(views::get)
          .filter(Objects::nonNull)
          .forEach(x -> x.region().pendingUses--);
    }
    define(last(), result);
  }

  private void define(Value value, View view) {
    views.put(value, view);
    view.region().pendingUses += links.uses(value);
  }

  /** Returns the value that the current node gives, with those that it has taken in. */
  Value last() {
    return planned.getLast().output();
  }

  /** Returns the node that alone takes {@link #last}, or null. */
  @Nullable Node next() {
    return links.soleUser(last());
  }

  /** Makes a later node a part of the current one. */
  void absorb(Node node) {
    planned.add(node);
    absorbed.add(node.output());
  }

  /** Returns the operand of {@link #next} that is not {@link #last}, if it is that arithmetic. */
  @Nullable Value otherOperand(Elementwise.Binary commutative) {
    Node next = next();
    return next != null
            && next.primitive() == commutative
            && next.output().shape().equals(last().shape())
        ? next.input(next.input(0).equals(last()) ? 1 : 0)
        : null;
  }

  void absorbNext() {
    absorb(requireNonNull(next()));
  }

  boolean isComputed(Value value) {
    return views.containsKey(value) || links.constant(value) != null;
  }

  View view(Value value) {
    Constant constant = links.constant(value);
    return constant != null ? weights.plain(constant) : requireNonNull(views.get(value));
  }

  /** Returns an operand that a kernel is to read, and so must have elements. */
  View operand(Node node, int index) {
    if (node.input(index).shape().count() == 0) {
      throw node.origin().failure("its input " + node.input(index) + " is empty");
    }
    return view(node.input(index));
  }

  /** Returns an operand whose address is an int32 scalar, which is an input or a constant. */
  Operand number(Value scalar) {
    int input = graph.inputs().indexOf(scalar);
    int edges = graph.inputs().size() + graph.outputs().size();
    Region region =
        input < 0
            ? Region.at(scalar.knownInts()[0])
            : new Region(Region.FIRST_EDGE + edges + input, 0, 0);
    return View.dense(region, Type.FLOAT32);
  }

  /** Returns what was planned for the first node that asked with an equal key. */
  <T> T shared(Object key, Class<T> type, Supplier<T> planning) {
    return type.cast(shared.computeIfAbsent(key, _ -> planning.get()));
  }

  /** Returns whether a tensor has a region to itself that nothing reads after the current node. */
  boolean mayOverwrite(View view) {
    Region region = view.region();
    return region.base == Region.ARENA
        && region.pendingUses == 1
        && region.bytes == view.count() * Float.BYTES
        && Copies.aligned(view)[0].isDense();
  }
}
