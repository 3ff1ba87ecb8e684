package io.github.coreml4j.onednn;

import io.github.coreml4j.backend.ArenaPlan;
import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Collects a program's steps and tasks, and places its tensors in the arena. */
final class ProgramBuilder {
  /** Costs are in arithmetic operations, and moving an element takes as long as this many. */
  static final double MOVE_COST = 12;

  private static final int ALIGNMENT = 64;

  /** Past this, a thread gets several tasks, so that a quicker one can take some over. */
  private static final double LONG_TASK_COST = 40_000_000;

  private static final int MAX_TASKS_PER_THREAD = 4;

  /** Work in Java on the addresses of some operands. */
  interface Work {
    void run(Member member, long[] addresses);
  }

  private final Machine machine;
  private final List<Program.Step> steps = new ArrayList<>();
  private final List<Region> regions = new ArrayList<>();
  private List<Program.Action> task = new ArrayList<>();
  private long taskBytes;
  private long maxTaskBytes;
  private long maxKernelBytes;

  ProgramBuilder(Machine machine) {
    this.machine = machine;
  }

  /** Returns how many threads work of some cost is worth. */
  int threads(double cost) {
    return (int) Math.clamp(cost / machine.minTaskCost, 1, machine.threads());
  }

  /** Returns into how many tasks to cut work of some cost. */
  int parts(double cost) {
    int threads = threads(cost);
    double each = Math.min(cost / threads / LONG_TASK_COST, MAX_TASKS_PER_THREAD);
    return threads == 1 ? 1 : threads * (int) Math.max(each, 1);
  }

  /** Returns memory that lasts from the first step that touches it to the last. */
  Region allocate(long bytes) {
    Region region = new Region(Region.ARENA, 0, bytes);
    regions.add(region);
    return region;
  }

  View allocate(int... sizes) {
    return View.dense(allocate(View.count(sizes) * Float.BYTES), Type.FLOAT32, sizes);
  }

  /** Returns a dense tensor whose axes lie in memory in some order, the slowest first. */
  View allocate(int[] sizes, int[] order) {
    return allocate(Arrays.stream(order).map(axis -> sizes[axis]).toArray()).unpermute(order);
  }

  /** Returns memory that only the current task sees. */
  View scratch(Type type, int... sizes) {
    Region region = new Region(Region.TASK_SCRATCH, taskBytes, View.count(sizes) * type.bytes());
    taskBytes += Math.ceilDiv(region.bytes, ALIGNMENT) * ALIGNMENT;
    maxTaskBytes = Math.max(maxTaskBytes, taskBytes);
    return View.dense(region, type, sizes);
  }

  /** Starts a step, which sees all that the steps before it wrote. */
  void step() {
    steps.add(new Program.Step(new ArrayList<>()));
  }

  /** Starts a task of the current step. */
  void task() {
    task = new ArrayList<>(1);
    taskBytes = 0;
    steps.getLast().tasks().add(task);
  }

  /** Makes a step of one task for each item. */
  <T> void step(List<T> items, Consumer<T> body) {
    step();
    for (T item : items) {
      task();
      body.accept(item);
    }
  }

  Kernel kernel(Operation operation, Epilogue epilogue, List<? extends Operand> operands) {
    List<Descriptor> layouts = new ArrayList<>(operands.size());
    operands.forEach(operand -> layouts.add(operand.descriptor()));
    return machine.kernel(new Kernel.Spec(operation, layouts, epilogue));
  }

  /** Returns a kernel that some {@link #work} may run. */
  Kernel reserve(Operation operation, List<? extends Operand> operands) {
    Kernel kernel = kernel(operation, Epilogue.NONE, operands);
    maxKernelBytes = Math.max(maxKernelBytes, kernel.scratchBytes());
    return kernel;
  }

  void call(Operation operation, Operand... operands) {
    call(operation, Epilogue.NONE, List.of(operands));
  }

  void call(Operation operation, Epilogue epilogue, List<? extends Operand> operands) {
    call(kernel(operation, epilogue, operands), operands);
  }

  void call(Kernel kernel, List<? extends Operand> operands) {
    maxKernelBytes = Math.max(maxKernelBytes, kernel.scratchBytes());
    work(kernel::run, operands);
  }

  /** Adds to the current task. */
  void work(Work work, List<? extends Operand> operands) {
    Region[] where = new Region[operands.size()];
    long[] offsets = new long[where.length];
    for (int i = 0; i < where.length; i++) {
      where[i] = operands.get(i).region();
      offsets[i] = operands.get(i).offset();
      where[i].lastStep = steps.size() - 1;
      where[i].firstStep = where[i].firstStep < 0 ? where[i].lastStep : where[i].firstStep;
    }
    task.add((bases, member) -> {
      long[] addresses = member.operands();
      for (int i = 0; i < where.length; i++) {
        addresses[i] = where[i].address(bases, member) + offsets[i];
      }
      work.run(member, addresses);
    });
  }

  Program build(List<Shape> outputShapes, CacheSteps cacheSteps) {
    regions.removeIf(region -> region.base != Region.ARENA || region.firstStep < 0);
    ArenaPlan plan =
        new ArenaPlan(
            regions.stream()
                .map(region -> new ArenaPlan.Block(region.bytes, region.firstStep, region.lastStep))
                .toList(),
            ALIGNMENT);
    for (int i = 0; i < regions.size(); i++) {
      regions.get(i).start = plan.offset(i);
    }
    return new Program(
        List.copyOf(steps), plan.size(), maxKernelBytes, maxTaskBytes, outputShapes, cacheSteps);
  }

  /** Runs steps that have no inputs or outputs. */
  void run() {
    machine.run(build(List.of(), CacheSteps.NONE), new long[Region.FIRST_EDGE], Abort.NEVER);
  }
}
