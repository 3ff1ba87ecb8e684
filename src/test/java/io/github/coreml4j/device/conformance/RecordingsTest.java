package io.github.coreml4j.device.conformance;

import static io.github.coreml4j.device.conformance.DeviceSteps.affine;
import static io.github.coreml4j.device.conformance.DeviceSteps.ints;
import static io.github.coreml4j.device.conformance.DeviceSteps.intsOf;
import static io.github.coreml4j.device.conformance.DeviceSteps.invalid;
import static io.github.coreml4j.device.conformance.DeviceSteps.start;
import static io.github.coreml4j.testing.Fixtures.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.device.Commands;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Recording;
import io.github.coreml4j.device.Timeline;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

class RecordingsTest {
  @OnEveryDevice
  void stagesReplayManyTimesOnAnyQueue(Device device) {
    DeviceBuffer total = ints(device, Memory.DEVICE_LOCAL, 1);
    DeviceBuffer scratch = device.allocate(Memory.DEVICE_LOCAL, 12);
    DeviceBuffer out = device.allocate(Memory.PINNED, 12);
    byte[] update = {1, 0, 0, 0};
    Recording recording =
        device.record(commands -> {
          commands
              .fill(scratch.slice(0, 4), 5)
              .update(scratch.slice(4, 4), ByteBuffer.wrap(update));
          affine(device, commands, total, 3, 1).barrier();
          commands.copy(total, scratch.slice(8, 4)).barrier();
          affine(device, commands, scratch, 2, 0).barrier().copy(scratch, out);
        });
    update[0] = 9;
    int expected = 1;
    for (int round = 0; round < 20; round++) {
      await(device.queue(round % 3).submission().replay(recording).replay(recording).submit());
      expected = (expected * 3 + 1) * 3 + 1;
      assertThat(out.bytes().asIntBuffer())
          .isEqualTo(IntBuffer.wrap(new int[] {10, 2, 2 * expected}));
    }
  }

  @OnEveryDevice
  void aReplayIsOrderedWithTheCommandsAroundIt(Device device) {
    DeviceBuffer x = device.allocate(Memory.DEVICE_LOCAL, 4);
    Recording append = device.record(commands -> affine(device, commands, x, 10, 2));
    await(affine(device, device.queue().submission().fill(x, 1).replay(append), x, 10, 3).submit());
    assertThat(intsOf(device, x)).containsExactly(123);
  }

  @OnEveryDevice
  void anEmptyRecordingSignals(Device device) {
    Timeline done = Timeline.create();
    await(
        device
            .queue()
            .submission()
            .replay(device.record(Commands::barrier))
            .signal(done.at(1))
            .submit());
    assertThat(done.value()).isOne();
  }

  @OnEveryDevice
  void aRecordingKeepsItsBuffersUntilItIsClosed(Device device) {
    Recording recording;
    try (DeviceBuffer x = device.allocate(Memory.DEVICE_LOCAL, 4)) {
      recording = device.record(commands -> commands.fill(x, 1));
    }
    device.trim();
    assertThat(device.allocatedBytes()).isPositive();
    await(device.queue().submission().replay(recording).submit());
    recording.close();
    recording.close();
    device.trim();
    assertThat(device.allocatedBytes()).isZero();
    invalid("recording is closed", () -> start(device.queue().submission().replay(recording)));
  }
}
