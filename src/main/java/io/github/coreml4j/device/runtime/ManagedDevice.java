package io.github.coreml4j.device.runtime;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.device.Commands;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.DeviceQueue;
import io.github.coreml4j.device.Kernel;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Recording;
import io.github.coreml4j.device.driver.Driver;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.device.driver.DriverKernel;
import io.github.coreml4j.device.driver.DriverObject;
import io.github.coreml4j.device.driver.DriverQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link Device} that users get, over any driver. */
public final class ManagedDevice implements Device {
  private static final int MAX_QUEUES = 64;

  private final DeviceInfo info;
  private final DriverDevice driver;
  private final Ledger ledger;
  private final Allocator allocator;
  private final KernelCache cache;
  private final Map<Integer, DeviceQueue> queues = new ConcurrentHashMap<>();
  private final Map<KernelSource, Kernel> kernels = new ConcurrentHashMap<>();
  private final AtomicBoolean capturing = new AtomicBoolean();

  private ManagedDevice(DeviceInfo info, DriverDevice driver) {
    this.info = info;
    this.driver = driver;
    this.ledger = new Ledger(info);
    this.allocator = new Allocator(driver, info);
    this.cache = KernelCache.forUser(driver);
  }

  /** Opens a device with its first queue, or leaves nothing open. */
  public static Device open(Driver driver, DeviceInfo info) {
    Device device = new ManagedDevice(info, driver.open(info));
    try {
      device.queue();
      return device;
    } catch (RuntimeException | Error e) {
      try (device) {
        throw e;
      }
    }
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public DeviceBuffer allocate(Memory memory, long bytes) {
    return allocate(requireNonNull(memory), bytes, Storage::commit);
  }

  /**
   * Allocates pinned memory that is freed on closing, and is no direct memory. Touching it after
   * that can crash the JVM, so it is never handed to a user.
   */
  public DeviceBuffer allocateStaging(long bytes) {
    return allocate(Memory.PINNED, bytes, Storage::commitStaging);
  }

  private DeviceBuffer allocate(Memory memory, long bytes, Consumer<Storage> commit) {
    return ledger.during(() -> {
      Storage storage = new Storage(ledger, allocator, memory, bytes);
      try {
        commit.accept(storage);
      } catch (RuntimeException e) {
        storage.resource.close();
        throw e;
      }
      return View.of(storage);
    });
  }

  @Override
  public DeviceQueue queue(int index) {
    if (index < 0 || index >= MAX_QUEUES) {
      throw Refusals.invalid(
          "A device has queues 0 to %s, and no queue %s.".formatted(MAX_QUEUES - 1, index));
    }
    return queues.computeIfAbsent(index, absent -> ledger.during(this::newQueue));
  }

  private DeviceQueue newQueue() {
    DriverQueue stream = driver.newQueue();
    var _ = new Resource(ledger, "queue", stream::close);
    return new ManagedQueue(ledger, allocator, stream);
  }

  @Override
  public Kernel compile(KernelSource source) {
    if (!info.kernelFormats().contains(source.format())) {
      throw new DeviceException(
          Kind.UNSUPPORTED,
          "Kernel %s is in the format %s, but %s takes %s."
              .formatted(source.name(), source.format(), info.id(), info.kernelFormats()));
    }
    return ledger.during(() -> kernels.computeIfAbsent(source, this::newKernel));
  }

  private Kernel newKernel(KernelSource source) {
    DriverKernel compiled = cache.compile(Prelude.translate(source, info.nativeFormat()));
    Resource resource = new Resource(ledger, "kernel", compiled::close);
    return new ManagedKernel(source, compiled.maxGroupSize(), compiled, resource);
  }

  @Override
  public Recording record(Consumer<Commands> commands) {
    return ManagedRecording.of(ledger, driver, commands);
  }

  @Override
  public long allocatedBytes() {
    return allocator.allocatedBytes();
  }

  @Override
  public void trim() {
    var _ = ledger.during(allocator::trim);
  }

  @Override
  public Capture capture() {
    return ledger.during(() -> startCapture(null));
  }

  @Override
  public Capture capture(Path file) {
    requireNonNull(file);
    return ledger.during(() -> startCapture(file));
  }

  private Capture startCapture(@Nullable Path file) {
    if (!info.captures()) {
      throw new DeviceException(
          Kind.UNSUPPORTED,
          "Only Metal captures, and this is %s. Use its maker's profiler.".formatted(info.id()));
    }
    if (!capturing.compareAndSet(false, true)) {
      throw Refusals.invalid("Captures do not nest. Close the one in progress first.");
    }
    DriverObject capture;
    try {
      capture = driver.capture(file);
    } catch (RuntimeException e) {
      capturing.set(false);
      throw e;
    }
    Runnable end = () -> Refusals.runAll(List.of(capture::close, () -> capturing.set(false)));
    return new Resource(ledger, "capture", end)::close;
  }

  @Override
  public void close() {
    ledger.close().ifPresent(this::free);
  }

  private void free(List<Resource> left) {
    List<Runnable> steps = new ArrayList<>();
    left.forEach(resource -> steps.add(resource::free));
    steps.add(allocator::trim);
    steps.add(driver::close);
    Refusals.runAll(steps);
  }

  @Override
  public String toString() {
    return info.id() + " (" + info.name() + ")";
  }
}
