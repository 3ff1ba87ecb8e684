package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Origin;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;

/**
 * The launches that compute a graph, each after the one before.
 *
 * @param constants what the regions that hold constants start with
 * @param faults integers that must start as 0: first whether any index was out of range, then such
 *     an index for each check
 * @param cacheSteps what the inputs must pass before the launches start
 */
public record Schedule(
    List<Launch> launches,
    List<Region> inputs,
    List<Region> outputs,
    Map<Region, Constant> constants,
    Region faults,
    List<Check> checks,
    CacheSteps cacheSteps) {
  /** An operation's indices, and the size of the axis that they index. */
  public record Check(Origin origin, int size) {
    ModelException failure(String index) {
      return origin.failure(index + " is out of range for an axis of size " + size);
    }
  }

  /** Throws if a run has noted an index out of range. */
  public void requireNoFault(IntBuffer noted) {
    for (int i = 0; i < checks.size(); i++) {
      if (noted.get(i + 1) != 0) {
        throw checks.get(i).failure("the index " + noted.get(i + 1));
      }
    }
  }
}
