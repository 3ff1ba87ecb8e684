package io.github.coreml4j.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.KernelFormat;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.driver.Command;
import io.github.coreml4j.device.driver.Driver;
import io.github.coreml4j.device.driver.DriverBuffer;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.device.driver.DriverKernel;
import io.github.coreml4j.device.driver.DriverObject;
import io.github.coreml4j.device.driver.DriverQueue;
import io.github.coreml4j.device.driver.DriverRecording;
import io.github.coreml4j.device.driver.DriverWork;
import io.github.coreml4j.threads.Threads;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A driver that computes nothing. It notes the pattern of each fill that runs, fails on request,
 * and notices whatever the runtime does that {@code device.driver} says it will not.
 */
final class SimulatedDriver implements Driver {
  static final DeviceInfo INFO =
      new DeviceInfo("simulated", 0, "Simulated", 1 << 30, true, KernelFormat.METAL, 64, 16, true);

  final List<Integer> ran = Collections.synchronizedList(new ArrayList<>());
  final List<Integer> started = Collections.synchronizedList(new ArrayList<>());
  final Set<DriverObject> open = ConcurrentHashMap.newKeySet();
  final List<String> misuses = new CopyOnWriteArrayList<>();

  /**
   * Gives the error, if any, of a call such as "new buffer", "submit 3", "run 3" or "close queue".
   */
  volatile Function<String, DeviceException> failures = call -> null;

  /** What the work with a given pattern waits for before it runs. */
  final Map<Integer, CompletableFuture<Void>> holds = new ConcurrentHashMap<>();

  /** Whether callbacks are dropped, as CUDA drops them once a context has failed. */
  volatile boolean silent;

  static DeviceException error(Kind kind, String call) {
    return new DeviceException(kind, 42, call);
  }

  void failAt(Kind kind, String... calls) {
    failures = call -> List.of(calls).contains(call) ? error(kind, call) : null;
  }

  Device openDevice() {
    return ManagedDevice.open(this, INFO);
  }

  void assertNothingLeakedOrMisused() {
    assertThat(misuses).isEmpty();
    assertThat(open).isEmpty();
  }

  @Override
  public List<DeviceInfo> devices() {
    return List.of(INFO);
  }

  @Override
  public DriverDevice open(DeviceInfo device) {
    return new Processor();
  }

  private void call(String name) {
    DeviceException failure = failures.apply(name);
    if (failure != null) {
      throw failure;
    }
  }

  private void expect(boolean condition, String misuse) {
    if (!condition) {
      misuses.add(misuse);
    }
  }

  private class Thing implements DriverBuffer, DriverKernel, DriverRecording {
    private final String noun;

    Thing(String noun) {
      this.noun = noun;
      call("new " + noun);
      open.add(this);
    }

    @Override
    public int maxGroupSize() {
      return INFO.maxGroupSize();
    }

    @Override
    public void close() {
      expect(open.remove(this), noun + " closed twice");
      call("close " + noun);
    }

    @Override
    public String toString() {
      return noun;
    }
  }

  private final class Processor extends Thing implements DriverDevice {
    Processor() {
      super("device");
    }

    @Override
    public DriverBuffer allocate(long bytes) {
      expect(bytes > 0 && bytes % 256 == 0, "an allocation of " + bytes);
      return new Thing("buffer");
    }

    @Override
    public DriverBuffer share(ByteBuffer pages, Memory memory) {
      expect(pages.alignmentOffset(0, PAGE_BYTES) == 0, "unaligned pages");
      expect(pages.remaining() > 0 && pages.remaining() % PAGE_BYTES == 0, "part of a page");
      return new Thing("pages");
    }

    @Override
    public DriverQueue newQueue() {
      return new Lane();
    }

    @Override
    public DriverKernel compile(KernelSource source) {
      return new Thing("kernel");
    }

    @Override
    public Optional<DriverRecording> record(List<Command> commands) {
      return Optional.of(new Graph(commands));
    }

    @Override
    public DriverObject capture(Path file) {
      return new Thing(file == null ? "capture" : "capture to " + file);
    }

    @Override
    public void close() {
      expect(open.size() == 1, "device closed before " + open);
      super.close();
    }
  }

  private final class Graph extends Thing {
    final List<Command> commands;

    Graph(List<Command> commands) {
      super("recording");
      this.commands = commands;
    }

    @Override
    public void close() {
      fills(commands).forEach(fill -> expect(open.contains(fill.target()), "freed under a graph"));
      super.close();
    }
  }

  private Stream<Command.Fill> fills(List<Command> commands) {
    return commands.stream()
        .flatMap(command -> {
          if (command instanceof Command.Replay replay) {
            expect(open.contains(replay.recording()), "a closed recording replayed");
            return fills(((Graph) replay.recording()).commands);
          }
          return command instanceof Command.Fill fill ? Stream.of(fill) : Stream.empty();
        });
  }

  private final class Lane extends Thing implements DriverQueue {
    private CompletableFuture<?> tail = CompletableFuture.completedFuture(null);

    Lane() {
      super("queue");
    }

    @Override
    public DriverWork submit(List<Command> commands, boolean timed, Runnable wake) {
      int id = fills(commands).findFirst().orElseThrow().pattern();
      call("submit " + id);
      Batch work = new Batch();
      started.add(id);
      tail =
          tail.runAfterBothAsync(
              holds.getOrDefault(id, CompletableFuture.completedFuture(null)),
              () -> {
                fills(commands)
                    .forEach(fill -> expect(open.contains(fill.target()), "used after free"));
                ran.add(id);
                work.failure = failures.apply("run " + id);
                work.done = true;
                if (!silent) {
                  wake.run();
                }
              },
              Batch.RUNNER);
      return work;
    }
  }

  private final class Batch extends Thing implements DriverWork {
    static final Executor RUNNER =
        Executors.newFixedThreadPool(2, task -> Threads.daemon("simulated device", task));

    volatile DeviceException failure;
    volatile boolean done;

    Batch() {
      super("work");
    }

    @Override
    public boolean isDone() {
      boolean ended = done;
      if (ended && failure != null) {
        throw failure;
      }
      return ended;
    }

    @Override
    public long deviceNanos() {
      return 1;
    }

    @Override
    public void close() {
      expect(done, "running work closed");
      super.close();
    }
  }
}
