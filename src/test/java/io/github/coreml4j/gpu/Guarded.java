package io.github.coreml4j.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.gpu.kernels.Region;
import io.github.coreml4j.gpu.kernels.Schedule;
import io.github.coreml4j.testing.Fixtures;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs a schedule with each region in a buffer of its own, between guards. Guards and unwritten
 * memory read as NaN, so a stray read spoils the answer and a stray write spoils a guard.
 */
final class Guarded {
  private static final int GUARD_BYTES = 1024;
  private static final byte POISON = -1;

  private Guarded() {}

  static List<TensorBuffer> run(Device device, Schedule schedule, Trial trial) {
    Map<Region, DeviceBuffer> buffers = new HashMap<>();
    Function<Region, BufferView> addresses =
        region ->
            buffers
                .computeIfAbsent(region, absent -> poisoned(device, region))
                .slice(GUARD_BYTES, region.bytes());
    for (int i = 0; i < trial.inputs.size(); i++) {
      addresses.apply(schedule.inputs().get(i)).bytes().put(trial.inputs.get(i).bytes());
    }
    schedule
        .constants()
        .forEach((region, constant) ->
            constant
                .bytes()
                .read(0, addresses.apply(region).slice(0, constant.bytes().size()).bytes()));
    ByteBuffer faults = addresses.apply(schedule.faults()).bytes();
    faults.put(0, new byte[faults.capacity()]);

    Submission work = device.queue().submission();
    schedule.launches().forEach(launch -> launch.addTo(work, device, addresses));
    Fixtures.await(work.submit());

    List<TensorBuffer> results = Trial.buffersFor(trial.graph().outputs());
    for (int i = 0; i < results.size(); i++) {
      results.get(i).bytes().put(addresses.apply(schedule.outputs().get(i)).bytes());
    }
    for (DeviceBuffer buffer : buffers.values()) {
      ByteBuffer guard = ByteBuffer.wrap(poison(GUARD_BYTES));
      assertThat(buffer.slice(0, GUARD_BYTES).bytes()).as("the guard before").isEqualTo(guard);
      assertThat(buffer.slice(buffer.size() - GUARD_BYTES, GUARD_BYTES).bytes())
          .as("the guard after")
          .isEqualTo(guard);
      buffer.close();
    }
    schedule.requireNoFault(faults.asIntBuffer());
    return results;
  }

  private static DeviceBuffer poisoned(Device device, Region region) {
    DeviceBuffer buffer = device.allocate(Memory.HOST_VISIBLE, region.bytes() + 2 * GUARD_BYTES);
    buffer.bytes().put(poison((int) buffer.size()));
    return buffer;
  }

  private static byte[] poison(int bytes) {
    byte[] poison = new byte[bytes];
    Arrays.fill(poison, POISON);
    return poison;
  }
}
