package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A kernel in which some lanes share each row, and combine their results through shared memory.
 * Neighbouring threads read neighbouring elements, whichever way the rows lie.
 */
final class Rows {
  /** A row up to this length is one thread's work. */
  private static final int SHORT = 16;

  /** The threads that read memory together. */
  private static final int WARP = 32;

  private static final int MAX_UNROLLED = 49;

  final Writer w;
  final Index row;
  final Index lane;
  final int lanes;

  private final long length;
  private final int laneStride;
  private final List<String> exists;
  private boolean unrolls;

  private Rows(Writer w, long count, long length, int lanes, boolean contiguous) {
    this.w = w;
    this.length = length;
    this.lanes = lanes;
    int perGroup = Launch.THREADS / lanes;
    w.fix(lanes, perGroup);
    laneStride = contiguous ? 1 : perGroup;
    Index[] place =
        contiguous ? w.split(w.thread, perGroup, lanes) : w.split(w.thread, lanes, perGroup);
    lane = place[contiguous ? 1 : 0];
    String name =
        w.declare("uint", w.text(w.group.times(perGroup).plus(place[contiguous ? 0 : 1])));
    row = Index.of(count - 1, () -> name);
    exists = List.of(name + " < " + w.number(count));
  }

  /**
   * @param contiguous whether memory runs along each row, or else across the rows
   */
  static void launch(
      Stage stage, String name, long count, long length, boolean contiguous, Consumer<Rows> body) {
    int lanes = lanes(count, length, contiguous, (long) stage.busyGroups() * Launch.THREADS);
    stage.launch(
        name,
        Math.ceilDiv(count, Launch.THREADS / lanes),
        w -> body.accept(new Rows(w, count, length, lanes, contiguous)));
  }

  private static int lanes(long count, long length, boolean contiguous, long busyThreads) {
    if (length <= SHORT || count * WARP > Integer.MAX_VALUE) {
      return 1;
    }
    if (!contiguous && count >= WARP) {
      return count * 2 >= busyThreads ? 1 : Launch.THREADS / WARP;
    }
    return length >= Launch.THREADS && count * WARP * 2 <= busyThreads ? Launch.THREADS : WARP;
  }

  /** Returns the sizes before an axis, along it and after it. */
  static int[] around(Shape shape, int axis) {
    return new int[] {
      (int) shape.range(0, axis).count(),
      shape.get(axis),
      (int) shape.range(axis + 1, shape.rank()).count()
    };
  }

  /** Says that the length does not vary with the input, as a window's does not. */
  void fixLength() {
    unrolls = lanes == 1 && length <= MAX_UNROLLED;
  }

  /** Visits this lane's share of the row. */
  void each(Consumer<Index> visit) {
    ifExists(() -> {
      if (unrolls) {
        w.unrolled((int) length, visit);
      } else {
        w.loop(lane, length, lanes, visit);
      }
    });
  }

  void ifExists(Runnable inside) {
    w.when(exists, inside);
  }

  /** Combines a term for each element of the row. Every lane gets the result. */
  String fold(ElementType element, Binary operator, Function<Index, String> term) {
    String type = Storage.computedAs(element);
    return fold(
        type,
        identity(operator, element),
        (a, b) -> Arithmetic.combine(operator, element, a, b),
        term);
  }

  String sum(Function<Index, String> term) {
    return fold(ElementType.FLOAT32, Binary.ADD, term);
  }

  String fold(
      String type, String identity, BinaryOperator<String> combine, Function<Index, String> term) {
    String total = w.declare(type, identity);
    each(i -> w.line("%s = %s;", total, combine.apply(total, w.let(type, term.apply(i)))));
    if (lanes == 1) {
      return total;
    }
    String partial = share(type, total);
    String own = partial + "[LOCAL_ID(0)]";
    String step = w.newName();
    w.block(
        "for (uint %1$s = %2$su; %1$s > 0u; %1$s >>= 1)".formatted(step, lanes / 2),
        () -> {
          String other = "%s[LOCAL_ID(0) + %s * %su]".formatted(partial, step, laneStride);
          w.line("if (%s < %s) %s = %s;", w.text(lane), step, own, combine.apply(own, other));
          w.barrier();
        });
    return w.declare(type, ofLane(partial, Index.ZERO));
  }

  /** Puts a value of each thread in a new shared array, for {@link #ofLane}. */
  String share(String type, String value) {
    String array = w.shared(type, Launch.THREADS);
    w.line("%s[LOCAL_ID(0)] = %s;", array, value);
    w.barrier();
    return array;
  }

  String ofLane(String array, Index other) {
    return array + "[" + w.text(w.thread.plus(other.minus(lane).times(laneStride))) + "]";
  }

  static String identity(Binary operator, ElementType element) {
    return switch (operator) {
      case MINIMUM -> element.isFloat() ? "INFINITY" : "2147483647";
      case MAXIMUM -> element.isFloat() ? "-INFINITY" : "-2147483647 - 1";
      case MULTIPLY -> "1";
      default -> "0";
    };
  }

  /** Gives the row's one result, at the row's own position. */
  void finish(Supplier<String> result) {
    List<String> first = new ArrayList<>(exists);
    w.require(first, lane, 1);
    w.when(first, () -> w.finish(row, result.get()));
  }
}
