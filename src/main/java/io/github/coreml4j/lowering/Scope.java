package io.github.coreml4j.lowering;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that a block's operations can refer to. */
final class Scope {
  private final GraphBuilder g;
  private final Literals literals;
  private final @Nullable Scope outer;
  private final Map<String, Value> values = new HashMap<>();
  // A constant becomes a value only when used as one, since some are strings or lists.
  private final Map<String, MilSpec.Value> constants = new HashMap<>();

  Scope(GraphBuilder g, Literals literals) {
    this(g, literals, null);
  }

  private Scope(GraphBuilder g, Literals literals, @Nullable Scope outer) {
    this.g = g;
    this.literals = literals;
    this.outer = outer;
  }

  /** Returns the scope of a block within this one. What it defines stays in it. */
  Scope inner() {
    return new Scope(g, literals, this);
  }

  /** Gives a name a value. A state's name gets a new one with each write. */
  void define(String name, Value value) {
    values.put(name, value);
  }

  void defineConstant(String name, MilSpec.Value constant) {
    constants.put(name, constant);
  }

  Value value(String name) {
    return outer == null || defines(name)
        ? values.computeIfAbsent(name, _ -> value(constant(name)))
        : outer.value(name);
  }

  private boolean defines(String name) {
    return values.containsKey(name) || constants.containsKey(name);
  }

  /** Adds no node, so the value holds in every block. */
  Value value(MilSpec.Value literal) {
    Constant constant = literals.constant(literal);
    boolean wide = constant.type().element() == ElementType.FLOAT64;
    return g.constant(wide ? Weights.cast(constant, ElementType.FLOAT32) : constant);
  }

  MilSpec.Value constant(String name) {
    if (outer != null && !defines(name)) {
      return outer.constant(name);
    }
    MilSpec.Value constant = constants.get(name);
    if (constant == null) {
      throw new IllegalArgumentException(
          "\"" + name + "\" is not " + (values.containsKey(name) ? "a constant" : "defined"));
    }
    return constant;
  }
}
