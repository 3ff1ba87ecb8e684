package io.github.coreml4j.onednn;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.CachedAttentionChecks;
import io.github.coreml4j.testing.Needs;
import org.junit.jupiter.api.Test;

/** Attention over a cache on oneDNN. */
class CacheLayerTest {
  private static Backend backend(int threads) {
    Needs.oneDnn();
    return new OneDnnBackend(
        ModelOptions.builder().threads(threads).build(), () -> Formats.of(Precision.FULL), true);
  }

  @Test
  void randomStepsGiveTheDefinitionsAnswersAndCaches() {
    CachedAttentionChecks.checkRandomSteps(CacheLayerTest::backend, 18);
  }

  @Test
  void aStepThatDoesNotFitFails() {
    CachedAttentionChecks.checkThatStepsWhichDoNotFitFail(backend(2));
  }
}
