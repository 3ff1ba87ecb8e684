package io.github.coreml4j.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/** A pointer that can be aimed anywhere. It owns nothing, and is not thread-safe. */
public final class Address extends Pointer {
  private static final int WINDOW_BITS = 30;

  // Cutting a view from a wider one is ten times as quick as asking JNI for it. Threads may race
  // here, since a window is immutable and any may be made again.
  private static final @Nullable Window[] WINDOWS = new Window[64];

  /** A stretch of addresses, in use or not, that overlaps the next by half. It is only ever cut. */
  private record Window(long number, ByteBuffer bytes) {
    /** No buffer can start at 0. */
    static long start(long number) {
      return (number << WINDOW_BITS) + 1;
    }
  }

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
    if (size >= 1 << WINDOW_BITS || address == 0) {
      return viaJni(address, size);
    }
    long number = (address - 1) >> WINDOW_BITS;
    int index = (int) number & (WINDOWS.length - 1);
    Window window = WINDOWS[index];
    if (window == null || window.number != number) {
      window = new Window(number, viaJni(Window.start(number), Integer.MAX_VALUE));
      WINDOWS[index] = window;
    }
    return window
        .bytes
        .slice((int) (address - Window.start(number)), size)
        .order(ByteOrder.nativeOrder());
  }

  private static ByteBuffer viaJni(long address, int size) {
    // A capacity of zero means "unknown" to JavaCPP.
    ByteBuffer all = new Address().at(address).capacity(Math.max(size, 1)).asByteBuffer();
    return all.slice(0, size).order(ByteOrder.nativeOrder());
  }
}
