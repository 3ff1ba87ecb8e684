package io.github.coreml4j.device;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * Times a device by the host's clock, from submitting to the future's completion. {@code
 * src/test/c/baseline.cu} prints the same rows for a plain CUDA program.
 */
public final class DeviceBenchmark {
  private static final int COPY_BYTES = 256 << 20;
  private static final int KERNELS = 100;
  private static final int THREADS = 256;
  private static final int IN_A_ROW = 50;
  private static final int ROUNDS = 41;
  private static final long WARM_UP_NANOS = 1_000_000_000;
  private static final KernelSource COUNT =
      KernelSource.portable("count", "KERNEL(count, BUFFER(int) x) { x[LOCAL_ID(0)] += 1; }");

  private final Device device;
  private final Kernel count;
  private final DeviceBuffer counts;

  private DeviceBenchmark(Device device) {
    this.device = device;
    count = device.compile(COUNT);
    counts = device.allocate(Memory.DEVICE_LOCAL, 4 * THREADS);
  }

  /** Takes a device's name, or else times the default one. */
  public static void main(String[] names) {
    try (Device device = names.length == 0 ? Device.open() : Device.open(names[0])) {
      System.out.println("coreml4j on " + device);
      DeviceBenchmark benchmark = new DeviceBenchmark(device);
      benchmark.copies();
      benchmark.kernels();
    }
  }

  private void copies() {
    try (DeviceBuffer host = device.allocate(Memory.PINNED, COPY_BYTES);
        DeviceBuffer local = device.allocate(Memory.DEVICE_LOCAL, COPY_BYTES)) {
      for (int i = 0; i < COPY_BYTES; i += 4096) {
        host.bytes().putInt(i, i);
      }
      print("pinned to device", "GB/s", COPY_BYTES / nanos(1, work -> work.copy(host, local)));
      print("device to pinned", "GB/s", COPY_BYTES / nanos(1, work -> work.copy(local, host)));
    }
  }

  private void kernels() {
    print("1 kernel", "us", nanos(1, work -> launch(work, 1)) / 1e3);
    try (Recording recording = device.record(commands -> launch(commands, KERNELS))) {
      for (int times : new int[] {1, IN_A_ROW}) {
        String suffix = times == 1 ? "" : ", " + times + " in a row";
        print("100 launched" + suffix, "us", nanos(times, work -> launch(work, KERNELS)) / 1e3);
        print("100 replayed" + suffix, "us", nanos(times, work -> work.replay(recording)) / 1e3);
      }
      submit(work -> work.fill(counts, 0).replay(recording)).join();
    }
    DeviceBuffer result = device.allocate(Memory.PINNED, counts.size());
    submit(work -> work.copy(counts, result)).join();
    if (result.bytes().getInt() != KERNELS) {
      throw new AssertionError("A replay counted to " + result.bytes().getInt());
    }
  }

  /** Each kernel depends on the one before. */
  private <C extends Commands> C launch(C commands, int kernels) {
    for (int i = 0; i < kernels; i++) {
      commands.dispatch(count, Grid.of(1, THREADS), counts).barrier();
    }
    return commands;
  }

  private CompletableFuture<Void> submit(UnaryOperator<Submission> commands) {
    return commands.apply(device.queue().submission()).submit();
  }

  /** Returns the median time of a submission, when several are made before waiting for the last. */
  private double nanos(int times, UnaryOperator<Submission> commands) {
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      var _ = round(times, commands);
    }
    double[] rounds = new double[ROUNDS];
    Arrays.setAll(rounds, i -> round(times, commands));
    Arrays.sort(rounds);
    return rounds[ROUNDS / 2];
  }

  private double round(int times, UnaryOperator<Submission> commands) {
    long start = System.nanoTime();
    for (int i = 1; i < times; i++) {
      var _ = submit(commands);
    }
    submit(commands).join();
    return (double) (System.nanoTime() - start) / times;
  }

  private static void print(String row, String unit, double value) {
    System.out.printf("%-28s %9.1f %s%n", row, value, unit);
  }
}
