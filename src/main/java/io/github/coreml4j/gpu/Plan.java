package io.github.coreml4j.gpu;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Recording;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.gpu.kernels.Region;
import io.github.coreml4j.gpu.kernels.Schedule;
import io.github.coreml4j.graph.TensorType;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * What a part needs for one shape of input: an arena, pinned memory that mirrors its inputs and
 * outputs, and a recording. One caller runs it at a time.
 */
final class Plan implements AutoCloseable {
  private final Gpu gpu;
  private final Schedule schedule;
  private final List<Region> states;
  private final List<TensorType> outputTypes;
  private final Map<Region, BufferView> weights = new HashMap<>();
  private final Arena arena;
  private final DeviceBuffer memory;
  private final DeviceBuffer staging;

  // A recording holds addresses, so each state has its own. Closing a state removes it.
  private final Map<List<DeviceBuffer>, Recording> recordings = new ConcurrentHashMap<>();

  Plan(Gpu gpu, Schedule schedule, List<Region> states, List<TensorType> outputTypes) {
    this.states = states;
    this.gpu = gpu;
    this.schedule = schedule;
    this.outputTypes = outputTypes;
    schedule
        .constants()
        .forEach((region, constant) -> {
          if (constant.bytes() instanceof Weights.Weight weight) {
            weights.put(region, weight.buffer());
          }
        });
    Set<Region> elsewhere = new HashSet<>(weights.keySet());
    elsewhere.addAll(states);
    arena = new Arena(schedule, elsewhere, gpu.device.info().bufferAlignment());
    memory = gpu.device.allocate(Memory.DEVICE_LOCAL, arena.size());
    try {
      uploadConstants();
      staging = gpu.device.allocateStaging(arena.outputsEnd);
    } catch (RuntimeException e) {
      memory.close();
      throw e;
    }
  }

  private void uploadConstants() {
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(arena.constantsEnd - arena.outputsEnd));
    schedule
        .constants()
        .forEach((region, constant) -> {
          if (!weights.containsKey(region)) {
            int offset = (int) (arena.offset(region) - arena.outputsEnd);
            constant.bytes().read(0, bytes.slice(offset, (int) constant.bytes().size()));
          }
        });
    if (bytes.hasRemaining()) {
      gpu.run(work -> work.update(memory.slice(arena.outputsEnd, bytes.capacity()), bytes));
    }
  }

  private BufferView in(BufferView block, Region region) {
    return block.slice(arena.offset(region), region.bytes());
  }

  private Recording record(List<DeviceBuffer> state) {
    Map<Region, BufferView> elsewhere = new HashMap<>(weights);
    for (int i = 0; i < state.size(); i++) {
      elsewhere.put(states.get(i), state.get(i));
    }
    Function<Region, BufferView> addresses =
        region -> elsewhere.containsKey(region) ? elsewhere.get(region) : in(memory, region);
    long faults = arena.offset(schedule.faults());
    long results = arena.outputsEnd - faults;
    return gpu.device.record(commands -> {
      commands.copy(staging.slice(0, arena.inputsEnd), memory.slice(0, arena.inputsEnd)).barrier();
      schedule.launches().forEach(launch -> launch.addTo(commands, gpu.device, addresses));
      commands.copy(memory.slice(faults, results), staging.slice(faults, results));
    });
  }

  void run(
      List<TensorBuffer> inputs,
      List<? extends Destination> outputs,
      List<DeviceBuffer> state,
      Abort abort) {
    schedule.cacheSteps().check(inputs);
    Recording recording = recordings.computeIfAbsent(state, this::record);
    // A wrongly bound output must fail before the state changes.
    List<TensorBuffer> results = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      TensorType type = outputTypes.get(i);
      results.add(outputs.get(i).open(type.element().toDataType(), type.shape().toArray()));
    }
    for (int i = 0; i < inputs.size(); i++) {
      Region input = schedule.inputs().get(i);
      if (!states.contains(input)) {
        in(staging, input).bytes().put(inputs.get(i).bytes());
      }
    }
    IntBuffer faults = in(staging, schedule.faults()).bytes().asIntBuffer();
    faults.put(0, new int[faults.capacity()]);
    abort.check();
    gpu.run(work -> work.replay(recording));
    schedule.requireNoFault(faults);
    for (int i = 0; i < results.size(); i++) {
      results.get(i).bytes().put(in(staging, schedule.outputs().get(i)).bytes());
    }
  }

  /** Lets a state's memory go. Safe while another state runs. */
  void forget(DeviceBuffer state) {
    recordings.keySet().stream().filter(key -> key.contains(state)).forEach(this::discard);
  }

  private void discard(List<DeviceBuffer> state) {
    Recording recording = recordings.remove(state);
    if (recording != null) {
      recording.close();
    }
  }

  @Override
  public void close() {
    try (memory;
        staging) {
      recordings.keySet().forEach(this::discard);
    }
  }
}
