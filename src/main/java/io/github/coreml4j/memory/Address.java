package io.github.coreml4j.memory;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.Pointer;

/** A pointer that can be aimed anywhere. It owns nothing, and is not thread-safe. */
public final class Address extends Pointer {
  @SuppressWarnings("restricted")
  private static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  public Address at(long target) {
    address = target;
    return this;
  }

  /** JavaCPP would look this up in a map that changes, unlocked, whenever it loads a library. */
  @Override
  public int sizeof() {
    return 1;
  }

  /** Returns a view, in native byte order, that is valid only while the memory is. */
  public static ByteBuffer bytes(long address, int size) {
    return EVERYTHING.asSlice(address, size).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
