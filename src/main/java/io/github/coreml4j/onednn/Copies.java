package io.github.coreml4j.onednn;

import io.github.coreml4j.memory.Address;
import io.github.coreml4j.memory.Float16;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Moves tensors into the layouts and types that kernels need. */
final class Copies {
  /** The most elements that Java converts at one go, which keeps a buffer's size an int. */
  private static final int MAX_RUN = 1 << 24;

  private Copies() {}

  /** Returns views of one shape with their axes in the first one's order in memory, and merged. */
  static View[] aligned(View... views) {
    int[] order = views[0].order();
    return View.merge(Arrays.stream(views).map(view -> view.permute(order)).toArray(View[]::new));
  }

  /** Adds a step. */
  static void copy(ProgramBuilder b, View from, View to) {
    View[] pair = aligned(to, from);
    int parts = b.parts(to.count() * ProgramBuilder.MOVE_COST);
    int axis = pair[0].size(0) < parts && pair[0].rank() > 1 ? 1 : 0;
    b.step(
        Share.cut(pair[0].size(axis), parts, 1),
        share -> copyInTask(b, pair[1].slice(axis, share), pair[0].slice(axis, share)));
  }

  static void copyInTask(ProgramBuilder b, View from, View to) {
    View[] pair = aligned(to, from);
    View target = pair[0];
    View source = pair[1];
    int[] order = source.order();
    int quickest = order[order.length - 1];
    if (source.stride(quickest) == 0) {
      broadcast(b, source, target, quickest);
      return;
    }
    for (int i = 1; i < order.length; i++) {
      // oneDNN refuses an axis whose next step would pass the axis before, as x[:, ::2] can.
      if (source.stride(order[i]) * source.size(order[i]) > source.stride(order[i - 1])) {
        copyInTwo(b, source, target, order[i], 1);
        return;
      }
    }
    int odd = target.size(0) % 16;
    if (target.rank() == 1 && target.stride(0) > 1 && odd > 0 && odd < target.size(0)) {
      // oneDNN 3.11 divides by zero on a long vector with gaps, unless it can fold it in sixteens.
      copyInTwo(b, source, target, 0, odd);
      return;
    }
    b.call(new Operation.Copy(), source, target);
  }

  private static void copyInTwo(ProgramBuilder b, View source, View target, int axis, int tail) {
    int head = source.size(axis) - tail;
    for (Share share : List.of(new Share(0, head), new Share(head, tail))) {
      copyInTask(b, source.slice(axis, share), target.slice(axis, share));
    }
  }

  /** oneDNN promises nothing for a stride of 0, so the first index is written and then doubled. */
  private static void broadcast(ProgramBuilder b, View source, View target, int axis) {
    copyInTask(b, source.slice(axis, 0, 1, 1), target.slice(axis, 0, 1, 1));
    for (long done = 1; done < target.size(axis); done *= 2) {
      int length = (int) Math.min(done, target.size(axis) - done);
      copyInTask(b, target.slice(axis, 0, length, 1), target.slice(axis, (int) done, length, 1));
    }
  }

  /** Returns a tensor that is dense with its axes in some order, after a step if that takes one. */
  static View dense(ProgramBuilder b, View x, int[] order) {
    if (x.permute(order).isDense()) {
      return x;
    }
    View result = b.allocate(x.sizes(), order);
    copy(b, x, result);
    return result;
  }

  static View dense(ProgramBuilder b, View x) {
    return dense(b, x, IntStream.range(0, x.rank()).toArray());
  }

  static View reshape(ProgramBuilder b, View x, int... sizes) {
    View unmoved = x.tryReshape(sizes);
    return unmoved != null ? unmoved : dense(b, x).reshape(sizes);
  }

  /** Returns a copy that only the current task sees, unless the type is right already. */
  static View narrowed(ProgramBuilder b, View x, Type type, int[] order) {
    if (x.type().equals(type)) {
      return x;
    }
    View result = b.scratch(type, x.permute(order).sizes()).unpermute(order);
    copyInTask(b, x, result);
    return result;
  }

  /** Cuts dense tensors of one size into flat runs for work in Java, in a step of their own. */
  static void inRuns(
      ProgramBuilder b, double cost, IntFunction<ProgramBuilder.Work> work, View... views) {
    View[] flat = aligned(views);
    int length = Math.toIntExact(views[0].count());
    b.step(
        Share.cut(length, Math.max(b.parts(cost * length), length / MAX_RUN + 1), 16),
        share ->
            b.work(
                work.apply(share.length()),
                Arrays.stream(flat).map(view -> view.slice(0, share)).toList()));
  }

  /** Adds a step that sets every element of a dense tensor to a scalar. */
  static void fill(ProgramBuilder b, View scalar, View to) {
    View flat = aligned(to)[0];
    copy(b, scalar.broadcast(flat.sizes()), flat);
  }

  static FloatBuffer floats(long address, int length) {
    return Address.bytes(address, length * Float.BYTES).asFloatBuffer();
  }

  /**
   * Converts a dense tensor to or from float16, which without AVX-512 takes oneDNN 50 ns an
   * element.
   */
  static void convert(ProgramBuilder b, View from, View to) {
    boolean widens = from.type().equals(Type.FLOAT16);
    inRuns(
        b,
        100,
        length ->
            (member, at) -> {
              if (widens) {
                Float16.widen(halves(at[0], length), floats(at[1], length));
              } else {
                Float16.narrow(floats(at[0], length), halves(at[1], length));
              }
            },
        from,
        to);
  }

  private static ShortBuffer halves(long address, int length) {
    return Address.bytes(address, length * Short.BYTES).asShortBuffer();
  }
}
