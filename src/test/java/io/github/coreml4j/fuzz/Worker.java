package io.github.coreml4j.fuzz;

import io.github.coreml4j.Engine;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.threads.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The child JVM of a {@link Campaign}. It prints each mutant's number before it starts, and ends
 * itself if one takes too much memory or time.
 */
final class Worker {
  static final String STARTS = "starts ";
  static final String ENDS = "ends ";
  static final String FAULT = "fault ";

  private static final long MAX_RESIDENT_BYTES = 1536L << 20;

  private static final Duration MAX_WAITING = Duration.ofMinutes(3);

  private final Thread main = Thread.currentThread();
  private volatile long current = -1;

  // Of the processor, so that a busy machine makes no mutant look like a hang.
  private final Duration maxComputing;

  /** A device's time includes compiling its kernels. */
  private Worker(String device) {
    maxComputing = Duration.ofSeconds(device.equals("cpu") ? 5 : 60);
  }

  /** Takes a folder to work in, the first number, the one past the last, a device and threads. */
  public static void main(String[] arguments) throws IOException {
    ModelOptions options =
        ModelOptions.builder()
            .engine(Engine.PORTABLE)
            .device(arguments[3])
            .threads(Integer.parseInt(arguments[4]))
            .build();
    long from = Long.parseLong(arguments[1]);
    long to = Long.parseLong(arguments[2]);
    Consumer<Object> log = to - from == 1 ? System.out::println : _ -> {};
    new Worker(arguments[3])
        .run(new Mutants(Seed.unpackAll(Path.of(arguments[0])), options, log), from, to);
  }

  private void run(Mutants mutants, long from, long to) {
    Threads.daemon("watchdog", this::watch).start();
    for (long number = from; number < to; number++) {
      System.out.println(STARTS + number + " " + mutants.seed(number).name());
      current = number;
      try {
        System.out.println(ENDS + mutants.run(number) + " " + mutants.predictions());
      } catch (Exception | Error e) {
        System.out.println(FAULT + Faults.summary(e));
      }
    }
  }

  private void watch() {
    while (true) {
      long number = current;
      Duration computed = computed();
      long start = System.nanoTime();
      while (number == current) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        if (NativeMemory.residentBytes() > MAX_RESIDENT_BYTES) {
          halt("over the cap on memory");
        }
        if (computed().minus(computed).compareTo(maxComputing) > 0
            || System.nanoTime() - start > MAX_WAITING.toNanos()) {
          halt("over the cap on time");
        }
      }
    }
  }

  private static Duration computed() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }

  private void halt(String reason) {
    System.out.println(FAULT + reason + " at " + Faults.place(main.getStackTrace()));
    Runtime.getRuntime().halt(1);
  }
}
