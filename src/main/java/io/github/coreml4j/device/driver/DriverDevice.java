package io.github.coreml4j.device.driver;

import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.Memory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open device. */
public interface DriverDevice extends DriverObject {
  /** What host memory is aligned to, and its size a multiple of: Apple silicon's page. */
  int PAGE_BYTES = 16 << 10;

  /** Allocates device-local memory: a positive multiple of 256 bytes. The runtime pools it. */
  DriverBuffer allocate(long bytes);

  /**
   * Lets the device use whole pages of host memory in place, as {@code cuMemHostRegister} and
   * {@code newBufferWithBytesNoCopy} do. The runtime keeps them until the buffer is closed.
   *
   * @param memory host-visible, which kernels take, or pinned, which they do not
   */
  DriverBuffer share(ByteBuffer pages, Memory memory);

  DriverQueue newQueue();

  /**
   * Compiles source in the device's native format: a portable kernel arrives with its prelude.
   *
   * @throws DeviceException of the kind {@code INVALID_ARGUMENT}, with the compiler's log
   */
  DriverKernel compile(KernelSource source);

  /** Returns nothing where compiled kernels cannot be saved, or the system keeps them itself. */
  default Optional<DriverBinaries> binaries() {
    return Optional.empty();
  }

  /**
   * Prepares commands for {@link Command.Replay}, which may come on several queues at once. They
   * hold no replay and are not empty. Where this returns nothing, they are submitted anew each
   * time.
   */
  default Optional<DriverRecording> record(List<Command> commands) {
    return Optional.empty();
  }

  /**
   * Starts a capture to a file or, without one, to the vendor's tool. Closing the result ends it.
   * Called only if {@link DeviceInfo#captures}, and for one capture of this device at a time.
   */
  default DriverObject capture(@Nullable Path file) {
    throw new UnsupportedOperationException();
  }
}
