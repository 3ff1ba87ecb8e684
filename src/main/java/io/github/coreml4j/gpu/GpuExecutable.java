package io.github.coreml4j.gpu;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Specializer;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.gpu.kernels.Generator;
import io.github.coreml4j.gpu.kernels.Schedule;
import io.github.coreml4j.gpu.kernels.Tuning;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.List;

/** A part on a device. Its runners own nothing: each run borrows a plan. */
final class GpuExecutable implements Executable {
  private final Gpu gpu;
  private final PlanPool plans;
  private final States states;
  private final Tuning tuning;
  private final Specializer specializer;
  // Which of the inputs are states.
  private final List<Integer> stateInputs;

  GpuExecutable(
      Gpu gpu, PlanPool plans, States states, Weights weights, Graph part, Tuning tuning) {
    this.gpu = gpu;
    this.plans = plans;
    this.states = states;
    this.tuning = tuning;
    stateInputs = Stateful.statesOf(part).stream().map(part.inputs()::indexOf).toList();
    specializer = weights.upload(part, tuning.reduced());
    specializer.onlyKey().ifPresent(this::compileKernels);
  }

  /** Spares the first prediction the wait, and finds a missing compiler while loading. */
  private void compileKernels(Specializer.Key key) {
    Generator.generate(specializer.specialize(key), tuning)
        .launches()
        .forEach(launch -> gpu.device.compile(launch.source()));
  }

  @Override
  public int concurrency() {
    return Gpu.QUEUES;
  }

  @Override
  public Runner newRunner() {
    return new Runner() {
      @Override
      public void run(List<TensorBuffer> inputs, List<? extends Destination> outputs, Abort abort) {
        gpu.attempt(ModelException.Stage.PREDICT, () -> predict(inputs, outputs, abort));
      }

      @Override
      public void close() {}
    };
  }

  private void predict(
      List<TensorBuffer> inputs, List<? extends Destination> outputs, Abort abort) {
    Specializer.Key key = specializer.key(inputs);
    states.during(
        stateInputs.stream().map(inputs::get).toList(),
        memory ->
            plans.borrow(
                this, key, () -> plan(key), plan -> plan.run(inputs, outputs, memory, abort)));
  }

  private Plan plan(Specializer.Key key) {
    Graph graph = specializer.specialize(key);
    Schedule schedule = Generator.generate(graph, tuning);
    return new Plan(
        gpu,
        schedule,
        stateInputs.stream().map(schedule.inputs()::get).toList(),
        graph.outputs().stream().map(Value::type).toList());
  }

  @Override
  public void close() {
    plans.evict(this, 0);
  }
}
