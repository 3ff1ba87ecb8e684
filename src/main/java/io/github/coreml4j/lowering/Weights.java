package io.github.coreml4j.lowering;

import io.github.coreml4j.format.BadFile;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Shape;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Expands compressed weights. Each result is computed piece by piece as a back end reads it, so it
 * is never whole on the heap.
 *
 * <p>A parameter has the data's rank and one value for each block of the data: along every axis,
 * its size divides the data's.
 */
final class Weights {
  private Weights() {}

  static Constant cast(Constant data, ElementType to) {
    return Constant.computed(data.type().with(to), data::floats).madeBy("cast", data, to);
  }

  /** Shapes a scalar, or a vector with a value for each index of one axis, as a parameter. */
  static Constant alongAxis(Constant values, Constant data, int axis) {
    Shape ones = Shape.of(data.type().shape().rank(), _ -> 1);
    return values.reshaped(ones.with(axis, Math.toIntExact(values.count())));
  }

  /** Returns (data - offset) * scale, in the scale's type. */
  static Constant shiftAndScale(Constant data, @Nullable Constant offset, Constant scale) {
    Constant.Source shifted =
        offset == null
            ? data::floats
            : withParameter(data, data::floats, offset, Weights::subtract);
    Constant expanded =
        Constant.computed(
                data.type().with(scale.type().element()),
                withParameter(data, shifted, scale, Weights::multiply))
            .madeBy("scaled", data, Optional.ofNullable(offset), scale);
    return BlockWeights.keep(expanded, data, offset, scale);
  }

  /** Returns data * scale + bias, in the scale's type. */
  static Constant scaleAndShift(Constant data, Constant scale, Constant bias) {
    Constant.Source scaled = withParameter(data, data::floats, scale, Weights::multiply);
    return Constant.computed(
        data.type().with(scale.type().element()),
        withParameter(
            data, scaled, bias, (values, from, to, term) -> subtract(values, from, to, -term)));
  }

  /** Changes some values in place, by their block's parameter. */
  private interface Change {
    void apply(float[] values, int from, int to, float parameter);
  }

  private static Constant.Source withParameter(
      Constant data, Constant.Source source, Constant parameter, Change change) {
    Blocks blocks = new Blocks(data.type().shape(), parameter.type().shape());
    return (first, length) -> {
      float[] values = source.floats(first, length);
      Pages parameters = new Pages(parameter);
      blocks.forEachRun(
          first,
          length,
          (block, from, to) -> change.apply(values, from, to, parameters.get(block)));
      return values;
    };
  }

  private static void subtract(float[] values, int from, int to, float term) {
    for (int i = from; i < to; i++) {
      values[i] -= term;
    }
  }

  private static void multiply(float[] values, int from, int to, float factor) {
    for (int i = from; i < to; i++) {
      values[i] *= factor;
    }
  }

  /** Replaces indices by the entries of one table. */
  static Constant lookUp(Constant indices, Constant table) {
    Shape ones = Shape.of(indices.type().shape().rank(), _ -> 1);
    return lookUp(
        indices, table.reshaped(ones.plus(Shape.of(Math.toIntExact(table.count()), 1))), 0);
  }

  /**
   * Replaces indices by vectors, which lie along an axis.
   *
   * @param tables a parameter with two more axes: the entries, and the elements of each
   */
  static Constant lookUp(Constant indices, Constant tables, int axis) {
    Shape layout = tables.type().shape();
    int entries = layout.get(-2);
    int width = layout.get(-1);
    Constant repeated = repeat(indices, width, axis);
    Shape shape = repeated.type().shape();
    Blocks blocks = new Blocks(shape, layout.range(0, layout.rank() - 2));
    long inner = width == 1 ? 1 : countAfter(shape, axis);
    return Constant.computed(
            tables.type().with(shape),
            (first, length) -> {
              float[] values = repeated.floats(first, length);
              Pages table = new Pages(tables);
              blocks.forEachRun(
                  first,
                  length,
                  (block, from, to) -> {
                    for (int i = from; i < to; i++) {
                      long entry = block * entries + checked((int) values[i], entries);
                      values[i] =
                          table.get(
                              width == 1 ? entry : entry * width + (first + i) / inner % width);
                    }
                  });
              return values;
            })
        .madeBy("looked up", indices, tables, axis);
  }

  private static int checked(int index, int entries) {
    if (index < 0 || index >= entries) {
      throw BadFile.because(
          "a weight has the index " + index + " into a table of " + entries + ".");
    }
    return index;
  }

  /** Repeats each element along an axis. */
  static Constant repeat(Constant data, int times, int axis) {
    if (times == 1) {
      return data;
    }
    Shape shape = data.type().shape();
    long inner = countAfter(shape, axis);
    return Constant.computed(
            data.type().with(shape.with(axis, Math.multiplyExact(shape.get(axis), times))),
            (first, length) -> {
              Pages source = new Pages(data);
              float[] values = new float[length];
              for (int i = 0; i < length; i++) {
                long index = first + i;
                values[i] = source.get(index / (inner * times) * inner + index % inner);
              }
              return values;
            })
        .madeBy("repeated", data, times, axis);
  }

  private static long countAfter(Shape shape, int axis) {
    return shape.range(shape.axis(axis) + 1, shape.rank()).count();
  }

  /** Reads single elements of a constant that may be large. Reads that lie close are cheap. */
  private static final class Pages {
    private static final int SHIFT = 8;
    private static final int SLOTS = 64;

    private final Constant constant;
    private final long count;
    private final long[] numbers = new long[SLOTS];
    private final float[][] pages = new float[SLOTS][];

    Pages(Constant constant) {
      this.constant = constant;
      this.count = constant.count();
      Arrays.fill(numbers, -1);
    }

    float get(long index) {
      long number = index >> SHIFT;
      long first = number << SHIFT;
      int slot = (int) (number & (SLOTS - 1));
      if (numbers[slot] != number) {
        pages[slot] = constant.floats(first, (int) Math.min(1 << SHIFT, count - first));
        numbers[slot] = number;
      }
      return pages[slot][(int) (index - first)];
    }
  }
}
