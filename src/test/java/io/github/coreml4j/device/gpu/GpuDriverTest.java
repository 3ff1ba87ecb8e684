package io.github.coreml4j.device.gpu;

import static io.github.coreml4j.device.conformance.DeviceSteps.bytesOf;
import static io.github.coreml4j.device.conformance.DeviceSteps.causeOf;
import static io.github.coreml4j.device.conformance.DeviceSteps.refused;
import static io.github.coreml4j.device.gpu.VendorStandIn.folderOf;
import static io.github.coreml4j.testing.Fixtures.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.Grid;
import io.github.coreml4j.device.Kernel;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Recording;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.device.driver.Driver;
import io.github.coreml4j.device.driver.DriverDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java driver and the real native one, over the stand-in. */
@ParameterizedClass
@ValueSource(strings = {"HIP", "CUDA"})
class GpuDriverTest {
  /** What every kernel does in the stand-in. */
  private static final KernelSource ADD =
      KernelSource.portable(
          "add",
          """
          KERNEL(add, BUFFER(long) out, VALUE(int) a, VALUE(long) b) {
            out[GLOBAL_ID(0)] = a + b + GLOBAL_ID(0);
          }
          """);

  private final Api api;
  @TempDir Path folder;
  private Driver driver;

  GpuDriverTest(Api api) {
    this.api = api;
  }

  @BeforeEach
  void makeDriver() {
    driver = VendorStandIn.driver(api, folder, folderOf("drivers"), folderOf("compilers"));
  }

  @AfterEach
  void nothingIsLeft() {
    if (driver != null) {
      VendorStandIn.failCall(0);
      VendorStandIn.loseDevice(0);
      VendorStandIn.setDriverVersion(13_000);
      assertThat(VendorStandIn.live()).isZero();
    }
  }

  @Test
  void describesItsDevices() {
    assertThat(driver.devices())
        .containsExactly(
            new DeviceInfo(
                api.driverName(), 0, "Stand-in", 8L << 30, true, api.format, 1024, 16, false));
  }

  @Test
  void everyFailureIsADeviceExceptionAndLeavesNothing() {
    int call = 0;
    do {
      VendorStandIn.failCall(++call);
      try {
        useEverything();
      } catch (RuntimeException | AssertionError e) {
        assertThat(VendorStandIn.hasFailed()).as("%s had a cause", e).isTrue();
        assertThat(e).hasStackTraceContaining("DeviceException").hasStackTraceContaining("999");
      }
      assertThat(VendorStandIn.live()).as("what is left once call %s has failed", call).isZero();
    } while (VendorStandIn.hasFailed());
    assertThat(call).isGreaterThan(60);
  }

  private void useEverything() {
    try (Device device = VendorStandIn.open(driver);
        DeviceBuffer text = device.allocate(Memory.DEVICE_LOCAL, 16);
        DeviceBuffer sums = device.allocate(Memory.HOST_VISIBLE, 64)) {
      Kernel add = device.compile(ADD);
      Recording recording =
          device.record(commands ->
              commands
                  .update(text.slice(13, 3), ascii("end"))
                  .dispatch(add, Grid.of(2, 3), sums.slice(16, 48), -5, 1L << 40));
      Submission work = device.queue().submission().fill(text, (byte) '.').barrier();
      work.fill(text.slice(2, 2), (short) 0x6261).fill(text.slice(4, 4), 0x66656463);
      work.update(text.slice(9, 1), ascii("x")).update(text.slice(10, 2), ascii("yz"));
      assertThat(await(work.replay(recording).submitTimed())).isEqualTo(Duration.ofMillis(2));
      assertThat(bytesOf(device, text)).asString(US_ASCII).isEqualTo("..abcdef.xyz.end");
      assertThat(sums.bytes().getLong(56)).isEqualTo(1L << 40);
    }
  }

  private static ByteBuffer ascii(String text) {
    return ByteBuffer.wrap(text.getBytes(US_ASCII));
  }

  @Test
  void errorsKeepTheVendorsCode() {
    try (Device device = VendorStandIn.open(driver)) {
      VendorStandIn.failCall(2);
      Runnable allocate = () -> device.allocate(Memory.DEVICE_LOCAL, 4);
      assertThat(refused(Kind.OTHER, "failed with INJECTED", allocate).driverCode()).hasValue(999);
    }
    VendorStandIn.failCall(1);
    refused(Kind.NO_DEVICE, "Init failed with INJECTED", driver::devices);
  }

  @ParameterizedTest
  @ValueSource(ints = {226, 700, 721, 810, 911})
  void aLostDeviceIsNoticedWithoutACallback(int code) {
    try (Device device = VendorStandIn.open(driver)) {
      DeviceBuffer x = device.allocate(Memory.DEVICE_LOCAL, 4);
      VendorStandIn.loseDevice(code);
      DeviceException lost =
          (DeviceException) causeOf(device.queue().submission().fill(x, 1).submit());
      assertThat(lost.kind()).isEqualTo(Kind.DEVICE_LOST);
      assertThat(lost.driverCode()).hasValue(code);
    }
  }

  @Test
  void onlyKernelsNeedTheCompilerWhichMayComeLater() throws IOException {
    Path compiler = folder.resolve(api.compilerLibraries.get(0));
    Files.writeString(compiler, "not a library");
    try (Device device = VendorStandIn.open(driver)) {
      await(device.queue().submission().fill(device.allocate(Memory.DEVICE_LOCAL, 4), 1).submit());
      assertThat(refused(Kind.UNSUPPORTED, "coreml4j.gpu.path", () -> device.compile(ADD)))
          .hasMessageContaining(compiler.toString());
      Files.delete(compiler);
      assertThat(device.compile(ADD).maxGroupSize()).isEqualTo(512);
    }
  }

  @Test
  void aCompilerThatIsNewerThanTheDriverIsPassedOver() throws IOException {
    assumeTrue(api == Api.CUDA);
    VendorStandIn.setDriverVersion(12_080);
    Path newer = folder.resolve("libnvrtc.so.13");
    Files.copy(folderOf("compilers").resolve(newer.getFileName()), newer);
    Path older = Files.writeString(folder.resolve("libnvrtc.so.12"), "not a library");
    try (Device device = VendorStandIn.open(driver)) {
      assertThat(refused(Kind.UNSUPPORTED, "goes up to CUDA 12", () -> device.compile(ADD)))
          .hasMessageContaining(older.toString());
    }
  }

  @Test
  void aLibraryThatLacksAFunctionIsNamed() throws IOException {
    Path unrelated = Path.of(System.getProperty("java.home"), "lib", "libjava.so");
    Files.copy(unrelated, folder.resolve(api.driverLibraries.get(0)));
    assertThat(refused(Kind.NO_DEVICE, "Init, so", driver::devices))
        .hasMessageContaining(folder.toString());
  }

  @Test
  void aCaptureReachesTheNativeDriverWithOrWithoutAFile() {
    try (DriverDevice device = driver.open(driver.devices().get(0))) {
      refused(Kind.UNSUPPORTED, "only Metal", () -> device.capture(null));
      refused(Kind.UNSUPPORTED, "only Metal", () -> device.capture(folder));
    }
  }

  @Test
  void anotherSystemsDriverSaysSo() {
    refused(Kind.NO_DEVICE, "does not run on linux-", () -> Device.list("metal"));
  }
}
