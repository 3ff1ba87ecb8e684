package io.github.coreml4j.gpu;

import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.CachedAttentionChecks;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.conformance.TestDevices;
import org.junit.jupiter.api.Test;

/** Attention over a cache on a device. */
class GpuCachesTest {
  private static Backend backend() {
    return new GpuBackend(Device.open(TestDevices.first()), Precision.FULL);
  }

  @Test
  void randomStepsGiveTheDefinitionsAnswersAndCaches() {
    CachedAttentionChecks.checkRandomSteps(threads -> backend(), 2 * Family.ROUNDS);
  }

  @Test
  void aStepThatDoesNotFitFails() {
    CachedAttentionChecks.checkThatStepsWhichDoNotFitFail(backend());
  }
}
