package io.github.coreml4j.graph;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Primitives that take x and indices into it. A negative index counts from the end, and one out of
 * range fails the prediction.
 */
public final class Indexing {
  private Indexing() {}

  /** Replaces an axis by the indices' axes, picking whole slices. */
  public record Gather(int axis) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Shape shape = inputs.get(0).shape();
      return inputs
          .get(0)
          .type()
          .with(
              shape
                  .range(0, axis)
                  .plus(inputs.get(1).shape())
                  .plus(shape.range(axis + 1, shape.rank())));
    }

    @Override
    public long @Nullable [] fold(List<Value> inputs) {
      if (!Value.isTracked(inputs.get(0).type())) {
        return null;
      }
      long[] all = inputs.get(0).knownInts();
      return Arrays.stream(inputs.get(1).knownInts())
          .map(i ->
              i < -all.length || i >= all.length
                  ? Value.UNKNOWN
                  : all[Math.floorMod(i, all.length)])
          .toArray();
    }
  }

  /** Picks one element for each index, at the index's own position except along the axis. */
  public record GatherElements(int axis) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type().with(inputs.get(1).shape());
    }
  }

  /** The indices' last axis holds coordinates into x, after the leading axes that both share. */
  public record GatherNd(int batchAxes) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      Shape shape = inputs.get(0).shape();
      Shape indices = inputs.get(1).shape();
      if (indices.get(-1) == Shape.UNKNOWN) {
        throw new IllegalArgumentException(
            "the number of coordinates in " + indices + " is unknown");
      }
      Shape picked = shape.range(batchAxes + indices.get(-1), shape.rank());
      return inputs.get(0).type().with(indices.range(0, indices.rank() - 1).plus(picked));
    }
  }

  /**
   * The inverse of {@link GatherElements}: a copy of x that has taken in a third input, the
   * updates.
   */
  public record ScatterElements(int axis, Combine combine) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** How an update meets the element that is there. */
  public enum Combine {
    REPLACE,
    ADD,
    MULTIPLY,
    MINIMUM,
    MAXIMUM
  }
}
