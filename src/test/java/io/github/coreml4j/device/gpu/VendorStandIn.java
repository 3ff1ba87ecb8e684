package io.github.coreml4j.device.gpu;

import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.driver.Driver;
import io.github.coreml4j.device.runtime.ManagedDevice;
import io.github.coreml4j.testing.StandIns;
import java.nio.file.Path;
import java.util.List;

/** Controls the stand-in for HIP and CUDA in {@code src/test/c/streams}. */
final class VendorStandIn {
  private static Path folder;

  private VendorStandIn() {}

  /** Returns a folder where the stand-in has the names of the "drivers", or of the "compilers". */
  @SuppressWarnings("restricted")
  static synchronized Path folderOf(String role) {
    if (folder == null) {
      folder = StandIns.build("gpu");
      System.load(folder.resolve("vendor.so").toString());
    }
    return folder.resolve(role);
  }

  static Driver driver(Api api, Path... folders) {
    return new GpuDriver(api, () -> new SearchPath(List.of(folders)));
  }

  static Device open(Driver driver) {
    return ManagedDevice.open(driver, driver.devices().get(0));
  }

  /** Makes the nth call from now fail, or none if n is 0. */
  static native void failCall(int n);

  static native boolean hasFailed();

  /** Counts what the stand-in has handed out and not got back. */
  static native long live();

  /** Makes events report an error, or none if the code is 0. */
  static native void loseDevice(int code);

  static native void setDriverVersion(int version);
}
