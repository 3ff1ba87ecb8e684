package io.github.coreml4j.onednn;

import io.github.coreml4j.DataType;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Specializer;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.memory.NativeMemory;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A part with its weights packed, and a program for each size of input. */
final class OneDnnExecutable implements Executable {
  /** What tells a machine's programs apart. */
  private record Variant(OneDnnExecutable part, Specializer.Key key, boolean wildInputs) {}

  private final Machine machine;
  private final Formats formats;
  private final Weights weights;
  private final Specializer specializer;
  private final int inputCount;
  private final List<DataType> outputTypes;
  // The inputs in which a NaN or an infinity calls for the program that keeps NaN.
  private final int[] scanned;
  private final NaNScanner scanner = new NaNScanner();

  OneDnnExecutable(Graph part, Machine machine, Weights weights) {
    this.machine = machine;
    this.formats = weights.formats;
    this.weights = weights;
    try {
      specializer = new Specializer(part, constant -> weights.borrow(constant.bytes()), width -> 1);
      Graph graph = specializer.generic();
      inputCount = graph.inputs().size();
      outputTypes = graph.outputs().stream().map(output -> output.element().toDataType()).toList();
      Links links = new Links(graph);
      boolean losesNaN = graph.nodes().stream().anyMatch(Clamps::isClamp);
      // A step must not cost the whole of a cache.
      Set<Value> caches = Stateful.statesOf(graph);
      scanned =
          IntStream.range(0, graph.inputs().size())
              .filter(i -> losesNaN && !caches.contains(graph.inputs().get(i)))
              .toArray();
      for (Node node : graph.nodes()) {
        if (Families.accepts(node) && links.constant(node.output()) == null) {
          Families.of(node).load(node, links, weights);
        }
      }
      specializer.onlyKey().ifPresent(key -> program(key, false));
    } finally {
      weights.giveBack();
    }
  }

  private Program program(Specializer.Key key, boolean wildInputs) {
    return machine.program(
        new Variant(this, key, wildInputs),
        () -> Planner.plan(specializer.specialize(key), machine, weights, formats, wildInputs));
  }

  /** All parts share the model's threads and arena. */
  @Override
  public int concurrency() {
    return 1;
  }

  @Override
  public Runner newRunner() {
    return new Edges();
  }

  /** Keeps the addresses of the buffers that it met last, since a decoder has a hundred. */
  private final class Edges implements Runner {
    private final @Nullable TensorBuffer[] buffers =
        new TensorBuffer[inputCount + outputTypes.size()];
    private final long[] bases = new long[Region.FIRST_EDGE + buffers.length + inputCount];

    @Override
    public void run(List<TensorBuffer> inputs, List<? extends Destination> outputs, Abort abort) {
      boolean mayMakeNaN = false;
      for (int input : scanned) {
        mayMakeNaN |= scanner.mayMakeNaN(inputs.get(input));
      }
      Program program = program(specializer.key(inputs), mayMakeNaN);
      program.cacheSteps().check(inputs);
      for (int i = 0; i < inputCount; i++) {
        TensorBuffer input = inputs.get(i);
        join(i, input);
        if (input.dataType() == DataType.INT32 && input.shape().length == 0) {
          bases[Region.FIRST_EDGE + buffers.length + i] = input.ints().get();
        }
      }
      for (int i = 0; i < outputs.size(); i++) {
        int[] shape = program.outputShapes().get(i).toArray();
        join(inputCount + i, outputs.get(i).open(outputTypes.get(i), shape));
      }
      try {
        machine.run(program, bases, abort);
      } finally {
        Reference.reachabilityFence(buffers);
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private void join(int edge, TensorBuffer buffer) {
      if (buffers[edge] != buffer) {
        bases[Region.FIRST_EDGE + edge] = NativeMemory.address(buffer.bytes());
        buffers[edge] = buffer;
      }
    }

    @Override
    public void rest() {
      machine.rest();
    }

    @Override
    public void close() {}
  }

  @Override
  public void close() {}
}
