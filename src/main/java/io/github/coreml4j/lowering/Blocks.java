package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A tensor cut into equal blocks. Elements and blocks are both numbered in row-major order. */
final class Blocks {
  /** Takes neighbouring elements of one block, by their offsets from the first asked for. */
  interface Run {
    void accept(long block, int from, int to);
  }

  /** An axis with several blocks, and how many elements lie between the starts of two. */
  private record Cut(int blocks, long distance) {}

  private final List<Cut> cuts = new ArrayList<>();

  /** The counts say how many blocks lie along each axis. */
  Blocks(Shape shape, Shape counts) {
    if (counts.rank() != shape.rank()
        || IntStream.range(0, shape.rank())
            .anyMatch(axis -> counts.get(axis) < 1 || shape.get(axis) % counts.get(axis) != 0)) {
      throw new IllegalArgumentException(
          "weights of " + shape + " cannot be cut into " + counts + " blocks");
    }
    for (int axis = 0; axis < shape.rank(); axis++) {
      int blocks = counts.get(axis);
      if (blocks > 1) {
        cuts.add(new Cut(blocks, shape.range(axis, shape.rank()).count() / blocks));
      }
    }
  }

  void forEachRun(long first, int length, Run action) {
    long run = cuts.isEmpty() ? Long.MAX_VALUE : cuts.getLast().distance();
    int from = 0;
    while (from < length) {
      long index = first + from;
      long block = 0;
      for (Cut cut : cuts) {
        block = block * cut.blocks() + index / cut.distance() % cut.blocks();
      }
      int to = from + (int) Math.min(length - from, run - index % run);
      action.accept(block, from, to);
      from = to;
    }
  }
}
