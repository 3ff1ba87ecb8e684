package io.github.coreml4j.ort;

import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.CachedAttentionChecks;
import org.junit.jupiter.api.Test;

/** Attention over a cache on ONNX Runtime. */
class CausalAttentionTest {
  @Test
  void randomStepsGiveTheDefinitionsAnswersAndCaches() {
    CachedAttentionChecks.checkRandomSteps(threads -> new OrtBackend(threads, Precision.FULL), 18);
  }
}
