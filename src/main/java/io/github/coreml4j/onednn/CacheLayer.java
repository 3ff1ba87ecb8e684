package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.memory.Address;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * One {@link Stateful.CachedAttention}. Its products take their sizes as they run, and its softmax
 * has a kernel for each power of two, so a longer text needs no new plan.
 *
 * <p>The queries that share a head of the cache are the rows of one matrix, position by position.
 */
final class CacheLayer {
  /** Enough rows to pay for reading the cache, whose scores stay near the processor. */
  private static final int MAX_ROWS = 96;

  /** A task has room for the scores of a full cache, so a very long one takes fewer rows. */
  private static final int MAX_SCORES = 1 << 24;

  private static final int LEAST_COLUMNS = 32;

  /**
   * What a step costs is known only when it runs, so threads are chosen for this many positions.
   */
  private static final int USUAL_LENGTH = 1024;

  // Every call's operands. Storing takes only those before QUERIES.
  private static final int PACKED = 0;
  private static final int KEYS = 1;
  private static final int VALUES = 2;
  private static final int FIRST = 3;
  private static final int COS = 4;
  private static final int SIN = 5;
  private static final int QUERIES = 6;
  private static final int SCORES = 7;
  private static final int MASK = 8;
  private static final int SEEN = 9;
  private static final int LIMITS = 10;
  private static final int RESULT = 11;

  private final Stateful.CachedAttention attention;
  private final Sight sight;
  private final int positions;
  private final int cachedHeads;
  private final int group;
  private final int capacity;
  private final int width;
  // The rows of the cosines and of the sines, or nothing if there is no rotation.
  private final int[] angleRows;

  CacheLayer(Stateful.CachedAttention attention, Stateful.Operands x, Sight sight) {
    this.attention = attention;
    this.sight = sight;
    positions = x.packed().shape().get(1);
    cachedHeads = x.keys().shape().get(1);
    group = attention.heads() / cachedHeads;
    capacity = x.keys().shape().get(2);
    width = x.keys().shape().get(3);
    angleRows = x.angles().stream().mapToInt(angles -> angles.shape().get(0)).toArray();
  }

  void plan(Stateful.Operands x, View result, Planner p) {
    ProgramBuilder b = p.b;
    View packed = Copies.dense(b, p.view(x.packed()));
    List<View> angles =
        x.angles().isEmpty()
            ? List.of(packed, packed)
            : x.angles().stream().map(each -> Copies.dense(b, p.view(each))).toList();
    IntFunction<List<Operand>> stored =
        head ->
            List.of(
                packed,
                p.view(x.keys()).get(0).get(head),
                p.view(x.values()).get(0).get(head),
                sight.first(),
                angles.get(0),
                angles.get(1));
    int rows = positions * group;
    int threads = b.threads(4.0 * cachedHeads * rows * width * USUAL_LENGTH);
    int most = Math.clamp(MAX_SCORES / capacity, 1, MAX_ROWS);
    List<Share> blocks =
        Share.cut(rows, Math.max(Math.ceilDiv(rows, most), threads / cachedHeads), 1);
    b.step();
    for (int head = 0; head < cachedHeads; head++) {
      int own = head;
      if (threads > 1 || head == 0) {
        b.task();
      }
      b.work((member, at) -> store(own, at), stored.apply(head));
      if (blocks.size() == 1) {
        attend(b, head, blocks.get(0), stored.apply(head), result);
      }
    }
    if (blocks.size() > 1) {
      b.step();
      for (int head = 0; head < cachedHeads; head++) {
        for (Share block : blocks) {
          b.task();
          attend(b, head, block, stored.apply(head), result);
        }
      }
    }
  }

  private void attend(ProgramBuilder b, int head, Share block, List<Operand> stored, View result) {
    View scores = b.scratch(Type.FLOAT32, block.length(), capacity);
    List<Kernel> softmaxes = new ArrayList<>();
    for (int size = 0; size <= sizeOf(capacity); size++) {
      View rows = View.dense(scores.region(), Type.FLOAT32, block.length(), columns(size));
      softmaxes.add(b.reserve(new Operation.Softmax(), List.of(rows, rows)));
    }
    List<Operand> operands = new ArrayList<>(stored);
    operands.add(b.scratch(Type.FLOAT32, block.length(), width));
    operands.addAll(List.of(scores, sight.mask(), sight.seen(), sight.limits(), result));
    b.work((member, at) -> attend(head, block, softmaxes, member, at), operands);
  }

  /** Returns the index of the narrowest softmax that has room for so many scores. */
  private static int sizeOf(int length) {
    return Integer.SIZE - Integer.numberOfLeadingZeros((length - 1) / LEAST_COLUMNS);
  }

  private int columns(int size) {
    return (int) Math.min((long) LEAST_COLUMNS << size, capacity);
  }

  private void store(int head, long[] at) {
    for (int position = 0; position < positions; position++) {
      long offset = (at[FIRST] + position) * width * Float.BYTES;
      Copies.floats(at[KEYS] + offset, width).put(rotated(attention.heads() + head, position, at));
      Copies.floats(at[VALUES] + offset, width)
          .put(given(attention.heads() + cachedHeads + head, position, at));
    }
  }

  private void attend(int head, Share block, List<Kernel> softmaxes, Member member, long[] at) {
    int rows = block.length();
    IntBuffer limits = Address.bytes(at[LIMITS], positions * Integer.BYTES).asIntBuffer();
    int length = 0;
    for (int row = block.from(); row < block.end(); row++) {
      length = Math.max(length, limits.get(row / group));
    }
    int columns = columns(sizeOf(length));
    FloatBuffer queries = Copies.floats(at[QUERIES], rows * width);
    float[] biases = new float[columns];
    Arrays.fill(biases, length, columns, Float.NEGATIVE_INFINITY);
    for (int row = 0; row < rows; row++) {
      int position = (block.from() + row) / group;
      int queryHead = head * group + (block.from() + row) % group;
      queries.put(rotated(queryHead, position, at));
      long start = sight.rowStart(queryHead, position, at[SEEN]);
      Copies.floats(at[MASK] + start * Float.BYTES, length).get(biases, 0, length);
      Copies.floats(at[SCORES] + (long) row * columns * Float.BYTES, columns).put(biases);
    }
    Gemm.Matrix small = new Gemm.Matrix(at[QUERIES], rows, width, width);
    Gemm.Matrix scores = new Gemm.Matrix(at[SCORES], rows, length, columns);
    Gemm.addTransposed(
        attention.scale(), small, new Gemm.Matrix(at[KEYS], length, width, width), scores);
    softmaxes.get(sizeOf(length)).run(member, new long[] {at[SCORES], at[SCORES]});
    Gemm.multiply(scores, new Gemm.Matrix(at[VALUES], length, width, width), small);
    for (int row = 0; row < rows; row++) {
      int position = (block.from() + row) / group;
      int queryHead = head * group + (block.from() + row) % group;
      long index = (long) position * attention.heads() + queryHead;
      Copies.floats(at[RESULT] + index * width * Float.BYTES, width)
          .put(0, queries, row * width, width);
    }
  }

  /** Takes an index among a position's heads, which are the queries', the keys' and the values'. */
  private float[] given(int head, int position, long[] at) {
    long index = (long) position * (attention.heads() + 2 * cachedHeads) + head;
    return read(at[PACKED] + index * width * Float.BYTES, width);
  }

  private float[] rotated(int head, int position, long[] at) {
    float[] x = given(head, position, at);
    if (angleRows.length > 0) {
      int half = width / 2;
      long row = attention.anglesByPosition() ? at[FIRST] + position : position;
      float[] cos = read(at[COS] + row % angleRows[0] * half * Float.BYTES, half);
      float[] sin = read(at[SIN] + row % angleRows[1] * half * Float.BYTES, half);
      for (int i = 0; i < half; i++) {
        float first = x[i];
        x[i] = first * cos[i] - x[half + i] * sin[i];
        x[half + i] = x[half + i] * cos[i] + first * sin[i];
      }
    }
    return x;
  }

  private static float[] read(long address, int length) {
    float[] values = new float[length];
    Copies.floats(address, length).get(values);
    return values;
  }
}
