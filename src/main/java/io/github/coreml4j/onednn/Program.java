package io.github.coreml4j.onednn;

import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.graph.Shape;
import java.util.List;

/** Steps to run in order, for one size of input. It owns no native memory. */
record Program(
    List<Step> steps,
    long arenaBytes,
    long kernelScratchBytes,
    long taskScratchBytes,
    List<Shape> outputShapes,
    CacheSteps cacheSteps) {
  /** Tasks that may run at the same time, each of them a list of actions. */
  record Step(List<List<Action>> tasks) {}

  /** A kernel's call, or a little work in Java. */
  interface Action {
    void run(long[] bases, Member member);
  }

  /** Returns a measure of the heap that this takes. */
  int actions() {
    return steps.stream().flatMap(step -> step.tasks().stream()).mapToInt(List::size).sum();
  }
}
