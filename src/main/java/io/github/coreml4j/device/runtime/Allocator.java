package io.github.coreml4j.device.runtime;

import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.driver.DriverBuffer;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.memory.Address;
import io.github.coreml4j.memory.NativeMemory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One device's memory. Device-local blocks are pooled, because drivers allocate slowly and some
 * wait for every queue to free one. Host pages are not, because users may still hold views of them.
 */
final class Allocator {
  private static final int PAGE = DriverDevice.PAGE_BYTES;
  private static final long MAX_HOST_BYTES = (1L << 31) - 2L * PAGE;
  private static final long MIN_STEP = 256;
  private static final long MAX_STEP = 2 << 20;

  /**
   * What a buffer lies in.
   *
   * @param pages the host's view, unless it is device-local
   * @param owner what frees the pages, unless the garbage collector does
   */
  record Block(
      DriverBuffer buffer, long bytes, @Nullable ByteBuffer pages, @Nullable NativeMemory owner) {}

  private final DriverDevice driver;
  private final DeviceInfo info;
  private final AtomicLong allocated = new AtomicLong();

  // Guarded by this.
  private final Map<Long, Deque<Block>> pool = new HashMap<>();
  private long pooled;

  Allocator(DriverDevice driver, DeviceInfo info) {
    this.driver = driver;
    this.info = info;
  }

  long allocatedBytes() {
    return allocated.get();
  }

  void requirePossible(Memory memory, long bytes) {
    if (bytes < 0) {
      throw Refusals.invalid("A buffer cannot have " + bytes + " bytes.");
    }
    long most = memory == Memory.DEVICE_LOCAL ? info.memoryBytes() : MAX_HOST_BYTES;
    if (bytes > most) {
      throw new DeviceException(
          Kind.OUT_OF_MEMORY,
          "A %s buffer on %s holds at most %s bytes, but %s were asked for."
              .formatted(memory, info.id(), most, bytes));
    }
  }

  Block take(Memory memory, long bytes) {
    if (memory != Memory.DEVICE_LOCAL) {
      ByteBuffer pages = pages((int) roundUp(bytes, PAGE));
      return create(() -> new Block(driver.share(pages, memory), pages.capacity(), pages, null));
    }
    // Eight sizes to each doubling, so that blocks are reused and little is wasted.
    long size =
        roundUp(bytes, Math.max(MIN_STEP, Math.min(Long.highestOneBit(bytes) / 8, MAX_STEP)));
    Block reused = reuse(size);
    return reused != null
        ? reused
        : create(() -> new Block(driver.allocate(size), size, null, null));
  }

  /** Returns pinned memory whose pages go with the block. */
  Block takeStaging(long bytes) {
    int size = (int) roundUp(bytes, PAGE);
    NativeMemory owner = new NativeMemory();
    try {
      ByteBuffer pages = Address.bytes(roundUp(owner.allocateAligned(size + PAGE), PAGE), size);
      return create(() -> new Block(driver.share(pages, Memory.PINNED), size, pages, owner));
    } catch (OutOfMemoryError e) {
      owner.close();
      throw new DeviceException(
          Kind.OUT_OF_MEMORY, "The system refused %s bytes of host memory.".formatted(size), e);
    } catch (RuntimeException e) {
      owner.close();
      throw e;
    }
  }

  void give(Block block) {
    if (block.pages() != null || !keep(block)) {
      free(block);
    }
  }

  /** Returns whether there was anything to give back. */
  boolean trim() {
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      pool.values().forEach(blocks -> blocks.forEach(block -> steps.add(() -> free(block))));
      pool.clear();
      pooled = 0;
    }
    Refusals.runAll(steps);
    return !steps.isEmpty();
  }

  private Block create(Supplier<Block> call) {
    Block block;
    try {
      block = call.get();
    } catch (DeviceException e) {
      if (e.kind() != Kind.OUT_OF_MEMORY || !trim()) {
        throw e;
      }
      block = call.get();
    }
    allocated.addAndGet(block.bytes());
    return block;
  }

  private void free(Block block) {
    allocated.addAndGet(-block.bytes());
    NativeMemory owner = block.owner();
    try (owner) {
      block.buffer().close();
    } finally {
      Reference.reachabilityFence(block);
    }
  }

  private synchronized @Nullable Block reuse(long size) {
    Deque<Block> blocks = pool.get(size);
    Block block = blocks == null ? null : blocks.pollLast();
    if (block != null) {
      pooled -= size;
    }
    return block;
  }

  private synchronized boolean keep(Block block) {
    if (pooled + block.bytes() > info.memoryBytes() / 4) {
      return false;
    }
    pooled += block.bytes();
    return pool.computeIfAbsent(block.bytes(), size -> new ArrayDeque<>()).add(block);
  }

  private static ByteBuffer pages(int bytes) {
    try {
      return ByteBuffer.allocateDirect(bytes + PAGE - 1).alignedSlice(PAGE).slice(0, bytes);
    } catch (OutOfMemoryError e) {
      throw new DeviceException(
          Kind.OUT_OF_MEMORY,
          "The JVM refused %s bytes of host memory. Raise -XX:MaxDirectMemorySize."
              .formatted(bytes),
          e);
    }
  }

  /** Drivers take no empty blocks. */
  private static long roundUp(long bytes, long step) {
    return (Math.max(bytes, 1) + step - 1) / step * step;
  }
}
