package io.github.coreml4j.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.javacpp.Pointer;

/**
 * Blocks from the C allocator, freed together by {@link #close}. Unlike direct buffers and
 * JavaCPP's own allocations, they do not count against {@code -Xmx}.
 *
 * <p>Touching a block after {@code close} can crash the JVM, so none is ever handed to a user. Not
 * thread-safe.
 */
public final class NativeMemory implements AutoCloseable {
  private static final int CACHE_LINE = 64;
  private static final AtomicLong OUTSTANDING = new AtomicLong();

  // No method tells whether a scope can be closed, but each kind of arena has its own class.
  private static final List<Class<?>> CLOSABLE_SCOPES =
      List.of(scopeOf(Arena.ofConfined()), scopeOf(Arena.ofShared()));

  private final List<Pointer> blocks = new ArrayList<>();

  /** Returns the bytes allocated and not yet freed, by all instances. */
  public static long outstandingBytes() {
    return OUTSTANDING.get();
  }

  /** Returns the physical memory of the process. */
  public static long residentBytes() {
    JavaCpp.load();
    return Pointer.physicalBytes();
  }

  /** Returns whether the remaining bytes of two direct buffers share any memory. */
  public static boolean overlap(ByteBuffer first, ByteBuffer second) {
    long distance = address(second) - address(first);
    return distance < first.remaining() && -distance < second.remaining();
  }

  /** Returns where the remaining bytes of a direct buffer start. */
  public static long address(ByteBuffer buffer) {
    return MemorySegment.ofBuffer(buffer).address();
  }

  /** Returns whether closing an {@link Arena} frees a buffer, even while native code uses it. */
  public static boolean isClosable(ByteBuffer buffer) {
    return CLOSABLE_SCOPES.contains(MemorySegment.ofBuffer(buffer).scope().getClass());
  }

  /** The arena is empty, and closing a shared one would stop every thread. */
  private static Class<?> scopeOf(Arena arena) {
    return arena.scope().getClass();
  }

  /** Returns zeroed memory in native byte order. */
  public ByteBuffer allocate(int bytes) {
    return Address.bytes(block(bytes, true), bytes);
  }

  /** Returns the address of memory that starts a cache line, and may hold anything. */
  public long allocateAligned(long bytes) {
    return (block(bytes + CACHE_LINE - 1, false) + CACHE_LINE - 1) & -CACHE_LINE;
  }

  private long block(long bytes, boolean zeroed) {
    JavaCpp.load();
    long capacity = Math.max(bytes, 1);
    Pointer block = zeroed ? Pointer.calloc(capacity, 1) : Pointer.malloc(capacity);
    if (block == null) {
      throw new OutOfMemoryError("The system refused " + bytes + " bytes of native memory");
    }
    blocks.add(block.capacity(capacity));
    OUTSTANDING.addAndGet(capacity);
    return block.address();
  }

  @Override
  public void close() {
    for (Pointer block : blocks) {
      OUTSTANDING.addAndGet(-block.capacity());
      Pointer.free(block);
    }
    blocks.clear();
  }
}
