package io.github.coreml4j.device.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole model on the CUDA driver, over the stand-in. The search path needs a JVM of its own. */
class LostDeviceTest {
  @Test
  void predictionsFailAndSayWhatToDo(@TempDir Path cache) {
    String path = VendorStandIn.folderOf("drivers") + ":" + VendorStandIn.folderOf("compilers");
    List<String> options = List.of("-Dcoreml4j.gpu.path=" + path, "-Dcoreml4j.cache=" + cache);

    assertThat(Finished.outputOf(Finished.java(options, LostDeviceTest.class))).contains("closed");
    assertThat(cache.resolve("kernels")).isNotEmptyDirectory();
  }

  public static void main(String[] none) {
    var _ = VendorStandIn.folderOf("drivers");
    ModelOptions options = ModelOptions.builder().device("cuda").build();
    try (Model model = Model.load(Fixtures.model("perceptron"), options)) {
      VendorStandIn.loseDevice(700);
      for (int attempt = 0; attempt < 2; attempt++) {
        ModelException error = Fixtures.failure(model.predict(Map.of("x", new float[1][16])));
        assertThat(error).hasMessageContainingAll("cuda:0 was lost", "load it again");
        assertThat(error.nativeError().orElseThrow().code()).isEqualTo(700);
      }
    }
    assertThat(VendorStandIn.live()).isZero();
    System.out.println("closed");
  }
}
