package io.github.coreml4j.device.opencl;

import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.driver.Driver;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.memory.LinkFailures;
import java.util.List;

/** Explains a missing dependency, and so does not refer to it. */
public final class OpenClDriver implements Driver {
  @Override
  public List<DeviceInfo> devices() {
    try {
      return Platforms.devices();
    } catch (LinkageError e) {
      throw new DeviceException(
          Kind.NO_DEVICE,
          "OpenCL needs the optional dependency org.bytedeco:opencl-platform, and it did not load: "
              + LinkFailures.explain(e),
          e);
    }
  }

  @Override
  public DriverDevice open(DeviceInfo device) {
    return Platforms.open(device);
  }
}
