package io.github.coreml4j.ort;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.NodeBuilder;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.limits.Limits;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps to {@link Limits#ELEMENTS} where sizes follow from the inputs' shapes, by working them out
 * before ONNX Runtime starts. All dimensions, and the integers that they are computed from, have a
 * slot in one table. {@link Forecaster} makes this. Immutable.
 *
 * @param table holds the numbers that are known at load
 * @param inputs the slots that each input fills
 */
record SizeForecast(List<Integer> table, List<Slots> inputs, List<Step> steps) {
  static final SizeForecast NONE = new SizeForecast(List.of(), List.of(), List.of());

  /** Where a value's dimensions are, and its elements if they matter. */
  record Slots(ElementType element, List<Integer> dimensions, @Nullable List<Integer> elements) {}

  /** Reads and fills slots. */
  interface Step {
    void run(int[] table);
  }

  /** Checks one shape. */
  record Bound(Origin origin, List<Integer> dimensions) implements Step {
    @Override
    public void run(int[] table) {
      try {
        Limits.requireElements(read(dimensions, table));
      } catch (IllegalArgumentException e) {
        throw origin.failure(e.getMessage(), e);
      }
    }
  }

  /**
   * Skips a step while what it reads is as it was, as most is from one token to the next.
   *
   * @param last slots for what the step last read
   * @param passed a slot that is 1 if it then passed
   */
  record Remembered(Step step, List<Integer> reads, List<Integer> last, int passed)
      implements Step {
    @Override
    public void run(int[] table) {
      if (write(read(reads, table), last, table) || table[passed] == 0) {
        table[passed] = 0;
        step.run(table);
        table[passed] = 1;
      }
    }
  }

  /** Goes into the side of a branch that will run. */
  record Choice(int condition, List<Step> whenTrue, List<Step> whenFalse) implements Step {
    @Override
    public void run(int[] table) {
      (table[condition] != 0 ? whenTrue : whenFalse).forEach(step -> step.run(table));
    }
  }

  /** Does for a node what loading does where all shapes are fixed. */
  record Inference(Origin origin, Primitive primitive, List<Slots> operands, List<Slots> results)
      implements Step {
    @Override
    public void run(int[] table) {
      NodeBuilder g = new NodeBuilder();
      List<Value> values;
      try {
        values = g.applyAll(primitive, operands.stream().map(x -> value(x, table, g)).toList());
      } catch (IllegalArgumentException e) {
        throw origin.failure(e.getMessage(), e);
      } catch (ArithmeticException e) {
        throw origin.failure("its result would have " + Limits.tooManyElements());
      }
      for (int i = 0; i < values.size(); i++) {
        store(values.get(i), results.get(i), table);
      }
    }

    private static Value value(Slots slots, int[] table, NodeBuilder g) {
      Shape shape = Shape.of(read(slots.dimensions(), table));
      if (slots.elements() == null) {
        return g.input(new TensorType(slots.element(), shape));
      }
      double[] elements = slots.elements().stream().mapToDouble(slot -> table[slot]).toArray();
      return g.constant(Constant.of(slots.element(), shape, elements));
    }

    private void store(Value value, Slots slots, int[] table) {
      if (!value.shape().isKnown()) {
        throw origin.failure("its inputs give it no valid shape");
      }
      write(value.shape().toArray(), slots.dimensions(), table);
      if (slots.elements() != null) {
        Constant folded = value.constant();
        // Nothing else keeps known operands from folding.
        if (folded == null) {
          throw origin.failure("an index is out of range");
        }
        write(folded.toInts(), slots.elements(), table);
      }
    }
  }

  Checker newChecker() {
    return new Checker();
  }

  /** Does next to nothing while the inputs' sizes stay the same. Not thread-safe. */
  final class Checker {
    private final int[] current = table.stream().mapToInt(number -> number).toArray();
    private boolean passed;

    /**
     * @throws ModelException if a result would be too large, or the shapes do not suit a node
     */
    void check(List<TensorBuffer> given) {
      for (int i = 0; i < inputs.size(); i++) {
        Slots slots = inputs.get(i);
        if (!slots.dimensions().isEmpty()) {
          passed &= !write(given.get(i).shape(), slots.dimensions(), current);
        }
        if (slots.elements() != null) {
          passed &= !write(given.get(i).toTensor().toIntArray(), slots.elements(), current);
        }
      }
      if (!passed) {
        steps.forEach(step -> step.run(current));
        passed = true;
      }
    }
  }

  private static int[] read(List<Integer> slots, int[] table) {
    int[] numbers = new int[slots.size()];
    Arrays.setAll(numbers, i -> table[slots.get(i)]);
    return numbers;
  }

  /** Returns whether anything changed. */
  private static boolean write(int[] numbers, List<Integer> slots, int[] table) {
    boolean changed = false;
    for (int i = 0; i < numbers.length; i++) {
      changed |= table[slots.get(i)] != numbers[i];
      table[slots.get(i)] = numbers[i];
    }
    return changed;
  }
}
