package io.github.coreml4j.gpu.kernels;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import java.util.HashMap;
import java.util.Map;

/** How each primitive is written in a kernel. */
final class Families {
  static final Families ALL = new Families();

  /** Gives one element of a node's result, wherever another node asks for it. */
  interface Formula<P> {
    String at(P primitive, Node node, Index at, Writer w);
  }

  /** Launches kernels of its own, which give each element of the result to the writer once. */
  interface Anchor<P> {
    void launch(P primitive, Node node, Stage stage);
  }

  /** How a node reads its operands, which decides what is fused with it. */
  enum Access {
    /** A formula that reads at the result's own position, or broadcasts. */
    ALIGNED,
    /** Reads each element about once, somewhere else. */
    MOVED,
    /** Reads each element many times, so that nothing costly is computed on the way. */
    REPEATED
  }

  private final Map<Class<?>, Formula<Primitive>> formulas = new HashMap<>();
  private final Map<Class<?>, Anchor<Primitive>> anchors = new HashMap<>();
  private final Map<Class<?>, Access> accesses = new HashMap<>();

  private Families() {
    Arithmetic.register(this);
    Attentions.register(this);
    Caches.register(this);
    Lookups.register(this);
    Movements.register(this);
    Products.register(this);
    Reductions.register(this);
    Slices.register(this);
    Windows.register(this);
  }

  <P extends Primitive> void addFormula(Class<P> type, Access access, Formula<P> formula) {
    accesses.put(type, access);
    formulas.put(type, (primitive, node, at, w) -> formula.at(type.cast(primitive), node, at, w));
  }

  <P extends Primitive> void addAnchor(Class<P> type, Access access, Anchor<P> anchor) {
    accesses.put(type, access);
    anchors.put(type, (primitive, node, stage) -> anchor.launch(type.cast(primitive), node, stage));
  }

  boolean has(Node node) {
    return accesses.containsKey(node.primitive().getClass());
  }

  boolean isAnchor(Node node) {
    return anchors.containsKey(node.primitive().getClass());
  }

  Access access(Node node) {
    return find(accesses, node);
  }

  String formula(Node node, Index at, Writer w) {
    return find(formulas, node).at(node.primitive(), node, at, w);
  }

  void launch(Node node, Stage stage) {
    find(anchors, node).launch(node.primitive(), node, stage);
  }

  private static <T> T find(Map<Class<?>, T> table, Node node) {
    return requireNonNull(table.get(node.primitive().getClass()), node.primitive()::toString);
  }
}
