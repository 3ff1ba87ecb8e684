package io.github.coreml4j.device.opencl;

import static io.github.coreml4j.device.conformance.DeviceSteps.affine;
import static io.github.coreml4j.device.conformance.DeviceSteps.ints;
import static io.github.coreml4j.device.conformance.DeviceSteps.intsOf;
import static io.github.coreml4j.device.conformance.DeviceSteps.invalid;
import static io.github.coreml4j.device.conformance.DeviceSteps.refused;
import static io.github.coreml4j.testing.Fixtures.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.cli.Main;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.KernelFormat;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.KernelSource.Parameter;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.device.conformance.TestDevices;
import io.github.coreml4j.device.conformance.TestKernels;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenClTest {
  private static volatile int zero;
  private static volatile int[] nothing;

  @Test
  void javasOwnFaultsStillThrowAndNoThreadIsLeft(@TempDir Path emptyCache) throws Exception {
    TestDevices.openClInfo();
    // Device buffers can make a process far larger than JavaCPP's allocator tolerates.
    List<String> tinyLimit = List.of("-Dorg.bytedeco.javacpp.maxPhysicalBytes=1");
    ProcessBuilder command = Finished.java(tinyLimit, OpenClTest.class);
    command.environment().put("POCL_CACHE_DIR", emptyCache.toString());

    Finished run = Finished.run(command);

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(run.out()).isEqualTo("[7]\n[false, true]\n");
  }

  /** Needs a JVM in which OpenCL has not started. */
  public static void main(String[] unused) throws IOException, InterruptedException {
    Device.list();
    boolean startedByListing = isPoclLoaded();
    try (Device device = Device.open("opencl")) {
      requireFaultsToThrow();
      DeviceBuffer x = ints(device, Memory.DEVICE_LOCAL, 3);
      Submission work = affine(device, device.queue().submission(), x, 2, 1);
      requireFaultsToThrow();
      await(work.submit());
      requireFaultsToThrow();
      // A fault that reaches LLVM's handler breaks the next build.
      device.compile(TestKernels.PLACES);
      System.out.println(Arrays.toString(intsOf(device, x)));
    }
    requireFaultsToThrow();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("coreml4j")) {
        thread.join(Fixtures.PATIENCE.toMillis());
        assertThat(thread.isAlive()).as("%s outlives the device", thread).isFalse();
      }
    }
    System.out.println(List.of(startedByListing, isPoclLoaded()));
  }

  private static boolean isPoclLoaded() throws IOException {
    return Files.readString(Path.of("/proc/self/maps")).contains("libpocl");
  }

  private static void requireFaultsToThrow() {
    Runnable faults =
        () -> {
          assertThatThrownBy(() -> zero = 7 / zero).isInstanceOf(ArithmeticException.class);
          assertThatThrownBy(() -> zero = nothing.length).isInstanceOf(NullPointerException.class);
          assertThatThrownBy(() -> zero = descend(1)).isInstanceOf(StackOverflowError.class);
        };
    faults.run();
    await(CompletableFuture.runAsync(faults));
  }

  private static int descend(int depth) {
    return depth == 0 ? 0 : 1 + descend(depth + 1);
  }

  @Test
  void aMissingDependencyIsNamed() throws Exception {
    String without =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("opencl-"))
            .collect(joining(File.pathSeparator));
    ProcessBuilder command = Finished.java(List.of(), Main.class, "devices", "opencl");
    command.command().set(command.command().indexOf("-cp") + 1, without);

    assertThat(Finished.run(command).out()).contains("org.bytedeco:opencl-platform");
  }

  @Test
  void parametersThatTheSourceDoesNotDeclareAreRefused() {
    String text = "__kernel void k(__global int *x, unsigned int n) {}";
    try (Device device = TestDevices.openCl()) {
      invalid(
          "declares the parameters [BUFFER, INT]",
          () ->
              device.compile(
                  KernelSource.of(KernelFormat.OPENCL, "k", text, Parameter.LONG, Parameter.INT)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-1, NO_DEVICE",
    "-2, DEVICE_LOST",
    "-3, UNSUPPORTED",
    "-4, OUT_OF_MEMORY",
    "-30, INVALID_ARGUMENT",
    "-54, INVALID_ARGUMENT",
    "-9999, OTHER"
  })
  void errorsKeepTheirCodeAndHaveAKind(int code, DeviceException.Kind kind) {
    assertThat(refused(kind, "clCall", () -> Calls.check("clCall", code)).driverCode())
        .hasValue(code);
  }
}
