package io.github.coreml4j.lowering;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.UnsupportedModelException;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Origin;
import java.util.SortedSet;
import java.util.TreeSet;

/** Collects what cannot be lowered, so that one error lists all of it. */
final class Refusals {
  private final SortedSet<String> parts = new TreeSet<>();
  private final GraphBuilder g;

  Refusals(GraphBuilder g) {
    this.g = g;
  }

  void add(String type) {
    parts.add(type);
  }

  void add(String type, Unsupported detail) {
    parts.add(type + " (with " + detail.getMessage() + ")");
  }

  /** Runs one step of a lowering, whose nodes get the origin. Returns whether it succeeded. */
  boolean attempt(Origin origin, Runnable step) {
    g.from(origin);
    try {
      step.run();
      return true;
    } catch (Unsupported e) {
      add(origin.type(), e);
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
      malformed(origin, e);
    }
    return false;
  }

  /** Reports an operation that makes no sense, unless that only follows from an earlier refusal. */
  private void malformed(Origin origin, RuntimeException cause) {
    if (parts.isEmpty()) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the operation " + origin + " is malformed: " + cause.getMessage() + ".",
          cause);
    }
  }

  void throwIfAny() {
    if (!parts.isEmpty()) {
      throw new UnsupportedModelException(
          "the portable engine cannot run these operations: "
              + String.join(", ", parts)
              + ". Core ML on macOS can run the model, or convert it without them.",
          parts);
    }
  }
}
