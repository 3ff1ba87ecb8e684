package io.github.coreml4j.ort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class OrtRuntimeTest {
  @Test
  void theJarTellsTheVersionBeforeAnythingStarts() {
    assertThat(OrtRuntime.packagedVersion()).contains(OrtRuntime.ENVIRONMENT.getVersion());
  }

  @Test
  void onlyThePinnedVersionRunsWithoutTheVariable() {
    String loaded = OrtRuntime.ENVIRONMENT.getVersion();

    assertThatNoException().isThrownBy(() -> OrtRuntime.requireSilence(loaded, null));
    assertThatNoException().isThrownBy(() -> OrtRuntime.requireSilence("1.29.0", "1"));
    assertThatThrownBy(() -> OrtRuntime.requireSilence("1.29.0", null))
        .hasMessageContaining("ORT_DISABLE_TELEMETRY=1");
  }
}
