package io.github.coreml4j.device.gpu;

import static io.github.coreml4j.device.conformance.DeviceSteps.invalid;
import static io.github.coreml4j.device.conformance.DeviceSteps.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.conformance.TestKernels;
import io.github.coreml4j.gpu.Family;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.StandIns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real libraries, without a GPU. They cannot be unloaded, so each test has its own JVM. */
class VendorLibrariesTest {
  private static Path prefix;

  @TempDir Path cache;

  @BeforeAll
  static void install() {
    // So that a missing compiler skips this too.
    var _ = StandIns.build("gpu");
    Finished script = Finished.of(new ProcessBuilder("src/test/c/vendors"));
    Needs.tool(script.status() != StandIns.TOOL_MISSING, script.err());
    assertThat(script.status()).as(script.err()).isZero();
    prefix = Path.of(script.out().strip());
  }

  private String run(Class<?> main, String... arguments) {
    ProcessBuilder jvm = Finished.java(List.of("-XX:TieredStopAtLevel=1"), main, arguments);
    jvm.environment()
        .put("COREML4J_GPU_PATH", prefix.resolve("cuda-compat") + ":" + prefix.resolve("lib"));
    jvm.environment().put("COREML4J_CACHE", cache.toString());
    // The JVM would otherwise load the system's C++ library first, which may be too old for HIP.
    jvm.environment().put("LD_PRELOAD", prefix.resolve("lib/libstdc++.so.6").toString());
    return Finished.outputOf(jvm);
  }

  @Test
  void bothTablesResolveAndFindNoDevice() {
    assumeFalse(Files.exists(Path.of("/proc/driver/nvidia")) || Files.exists(Path.of("/dev/kfd")));
    assertThat(run(Lists.class))
        .contains("cuInit failed with CUDA_ERROR_NO_DEVICE (100)")
        .contains("hipInit failed with hipErrorNoDevice (100)");
  }

  /** The stand-in says that it is such a device, and refuses code for any other. */
  @Test
  void theKernelsCompileForSm90() {
    assertThat(run(Compiles.class, "CUDA")).contains("compiled softmax", "compiled attention");
  }

  @Test
  void theKernelsCompileForGfx942() {
    assertThat(run(Compiles.class, "HIP")).contains("compiled softmax", "compiled attention");
  }

  static final class Lists {
    public static void main(String[] none) {
      assertThat(Device.list()).isEmpty();
      System.out.println(refused(Kind.NO_DEVICE, "no GPU", Device::open).getMessage());
    }
  }

  static final class Compiles {
    public static void main(String[] arguments) {
      Api api = Api.valueOf(arguments[0]);
      Path standIn = VendorStandIn.folderOf("drivers");
      Path real = SearchPath.configured().folders().get(1);
      try (Device device = VendorStandIn.open(VendorStandIn.driver(api, standIn, real))) {
        for (KernelSource kernel : TestKernels.ALL) {
          System.out.println("compiled " + device.compile(kernel).source().name());
        }
        for (Family family : Family.values()) {
          for (KernelSource kernel : family.kernels(Family.ROUNDS)) {
            System.out.println("compiled " + device.compile(kernel).source().name());
          }
        }
        if (api == Api.HIP) {
          // On a Java thread's stack, hipRTC overflows at this.
          String sum = "*x = x[1]" + " + x[1]".repeat(10_000) + ";";
          device.compile(
              KernelSource.portable("deep", "KERNEL(deep, BUFFER(int) x) {" + sum + "}"));
        }
        KernelSource wrong = KernelSource.portable("k", "KERNEL(k, BUFFER(int) x) {\n*x = y;\n}");
        assertThat(invalid("y", () -> device.compile(wrong)).getMessage())
            .containsPattern("[:(]2[:)].*(undefined|undeclared)");
      }
      // Both compilers hold LLVM, which can take over the signals that the JVM relies on.
      assertThatThrownBy(() -> System.out.println(7 / (arguments.length - 1)))
          .isInstanceOf(ArithmeticException.class);
      assertThatThrownBy(() -> descend(0)).isInstanceOf(StackOverflowError.class);
    }

    private static long descend(long depth) {
      return depth < 0 ? 0 : descend(depth + 1) + 1;
    }
  }
}
