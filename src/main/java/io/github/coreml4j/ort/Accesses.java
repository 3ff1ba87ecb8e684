package io.github.coreml4j.ort;

import io.github.coreml4j.ort.proto.Onnx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the reads and writes of one graph's states from all being ready to run at once.
 *
 * <p>ONNX Runtime sorts a graph many times while it makes a session, and for each node walks a list
 * of all those that are ready. With hundreds of states that would be most of the time to load. So
 * accesses come in groups that each wait for the one before, and equal indices are computed once.
 */
final class Accesses {
  private static final int GROUP = 64;

  private final OnnxWriter w;
  private final Map<List<Object>, Target> targets = new HashMap<>();
  private final Map<List<Integer>, String> vectors = new HashMap<>();
  private int count;
  // An empty vector that comes from the last access of the group before.
  private @Nullable String gate;

  /** The names of a region's indices, and of the shape that its update must have. */
  record Target(String indices, String shape) {}

  Accesses(OnnxWriter w) {
    this.w = w;
  }

  Target target(List<Object> key, Supplier<Target> emit) {
    return targets.computeIfAbsent(key, absent -> emit.get());
  }

  /** Returns whether {@link #inTurn} hides its values from ONNX Runtime's shape inference. */
  boolean waits() {
    return gate != null;
  }

  /** Returns an int64 vector that exists only once the current group may start. */
  String inTurn(List<Integer> values) {
    String after = gate;
    return after == null
        ? w.int64(values)
        : vectors.computeIfAbsent(
            values, absent -> w.op("Concat", w.int64(values), after).with("axis", 0).emit());
  }

  /** Counts an access, given what it reads or writes. */
  void count(String elements) {
    if (++count % GROUP == 0) {
      gate = w.cast(none(elements), Onnx.ElementType.INT64);
      vectors.clear();
    }
  }

  String flat(String x) {
    return w.op("Reshape", x, inTurn(List.of(-1))).emit();
  }

  /** Returns a vector without elements, which makes whatever takes it wait for x. */
  String none(String x) {
    String start = w.int64(List.of(0));
    return w.op("Slice", flat(x), start, start).emit();
  }
}
