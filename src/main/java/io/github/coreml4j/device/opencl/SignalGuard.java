package io.github.coreml4j.device.opencl;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.github.coreml4j.memory.CFunctions;
import io.github.coreml4j.threads.Threads;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Keeps the JVM's signal handlers. PoCL replaces them as it starts, and LLVM at its first build,
 * after which Java's {@code 7 / 0} returns 7 and a stack overflow breaks the next build.
 */
final class SignalGuard {
  private static final int LAST_SIGNAL = 31;

  /** More than any system's {@code struct sigaction}, which is never looked into. */
  private static final int ACTION_BYTES = 256;

  private static final long REST_NANOS = 200_000;

  private final MethodHandle sigaction =
      CFunctions.find(
          CFunctions.LIBC,
          "sigaction",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
  private final MemorySegment[] saved = new MemorySegment[LAST_SIGNAL + 1];
  private volatile boolean watching = true;

  private SignalGuard(Arena arena) {
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
      saved[signal] = arena.allocate(ACTION_BYTES, Long.BYTES);
      sigaction(signal, MemorySegment.NULL, saved[signal]);
    }
  }

  /** Other threads run on during the call, so the handlers are put back all through it. */
  static synchronized <T> T around(Supplier<T> call) {
    if (System.getProperty("os.name").startsWith("Windows")) {
      return call.get();
    }
    try (Arena arena = Arena.ofShared()) {
      return new SignalGuard(arena).during(call);
    }
  }

  private <T> T during(Supplier<T> call) {
    CompletableFuture<Void> watcher =
        CompletableFuture.runAsync(this::watch, task -> Threads.daemon("signals", task).start());
    try {
      return call.get();
    } finally {
      watching = false;
      watcher.join();
      restore();
    }
  }

  private void watch() {
    while (watching) {
      restore();
      LockSupport.parkNanos(REST_NANOS);
    }
  }

  private void restore() {
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
      sigaction(signal, saved[signal], MemorySegment.NULL);
    }
  }

  /** The two signals that cannot be handled refuse an action, harmlessly. */
  private void sigaction(int signal, MemorySegment action, MemorySegment previous) {
    try {
      int _ = (int) sigaction.invokeExact(signal, action, previous);
    } catch (Throwable e) {
      throw CFunctions.unchecked(e);
    }
  }
}
