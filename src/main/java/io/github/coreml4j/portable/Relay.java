package io.github.coreml4j.portable;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.ArenaPlan;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Slot;
import io.github.coreml4j.engine.Abort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs the pieces of a {@link Partition} one after another. */
final class Relay implements Executable {
  private record Leg(Executable executable, List<Integer> reads, List<Integer> writes) {}

  private final List<Leg> legs = new ArrayList<>();
  private final boolean alone;
  private final int inputs;
  private final int edges;
  // For each wire between parts. Wires that are never in use at the same time share a slot.
  private final int[] slotOf;

  /**
   * Compiles every piece. The result needs nothing of their graphs.
   *
   * @param alone whether no other model takes turns with this one
   */
  static Executable compile(Partition partition, boolean alone) {
    if (partition.pieces().size() == 1 && alone) {
      Partition.Piece only = partition.pieces().get(0);
      return only.backend().compile(only.graph(), true);
    }
    Relay relay = new Relay(partition, alone);
    try {
      for (Partition.Piece piece : partition.pieces()) {
        relay.legs.add(
            new Leg(piece.backend().compile(piece.graph(), false), piece.reads(), piece.writes()));
      }
      return relay;
    } catch (RuntimeException | Error e) {
      relay.close();
      throw e;
    }
  }

  private Relay(Partition partition, boolean alone) {
    this.alone = alone;
    inputs = partition.inputs();
    edges = inputs + partition.outputs();
    int[] first = new int[partition.wires()];
    int[] last = new int[partition.wires()];
    for (int i = 0; i < partition.pieces().size(); i++) {
      for (int wire : partition.pieces().get(i).writes()) {
        first[wire] = i;
      }
      for (int wire : partition.pieces().get(i).reads()) {
        last[wire] = i;
      }
    }
    // Sizes are known only at run time, so each wire counts as one unit, and an offset is a slot.
    ArenaPlan plan =
        new ArenaPlan(
            IntStream.range(edges, partition.wires())
                .mapToObj(wire -> new ArenaPlan.Block(1, first[wire], last[wire]))
                .toList(),
            1);
    slotOf = IntStream.range(0, partition.wires() - edges).map(i -> (int) plan.offset(i)).toArray();
  }

  @Override
  public int concurrency() {
    return legs.stream().mapToInt(leg -> leg.executable().concurrency()).min().orElseThrow();
  }

  @Override
  public Runner newRunner() {
    return new Runners();
  }

  @Override
  public void close() {
    legs.forEach(leg -> leg.executable().close());
  }

  /** A runner for each leg, and the memory between them. */
  private final class Runners implements Runner {
    private final Map<Integer, Slot> slots = new HashMap<>();
    private final List<Slot.Tenant> wires =
        Arrays.stream(slotOf)
            .mapToObj(slot -> new Slot.Tenant(slots.computeIfAbsent(slot, _ -> new Slot())))
            .toList();
    private final List<Runner> runners =
        legs.stream().map(leg -> leg.executable().newRunner()).toList();
    private final List<TensorBuffer> reads = new ArrayList<>();
    private final List<Destination> writes = new ArrayList<>();

    @Override
    public void run(List<TensorBuffer> given, List<? extends Destination> outputs, Abort abort) {
      for (int i = 0; i < legs.size(); i++) {
        abort.check();
        reads.clear();
        for (int wire : legs.get(i).reads()) {
          reads.add(wire < inputs ? given.get(wire) : wires.get(wire - edges).buffer());
        }
        writes.clear();
        for (int wire : legs.get(i).writes()) {
          writes.add(wire < edges ? outputs.get(wire - inputs) : wires.get(wire - edges));
        }
        runners.get(i).run(reads, writes, abort);
        if (i + 1 < legs.size() && legs.get(i + 1).executable().concurrency() == 1) {
          runners.get(i).rest();
        }
      }
      if (!alone) {
        runners.forEach(Runner::rest);
      }
    }

    @Override
    public void close() {
      runners.forEach(Runner::close);
      slots.values().forEach(Slot::close);
    }
  }
}
