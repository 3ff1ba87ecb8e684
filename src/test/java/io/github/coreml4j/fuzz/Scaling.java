package io.github.coreml4j.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.protobuf.ByteString;
import com.sun.management.ThreadMXBean;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.lowering.TextNetworks;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Resident;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** The ways in which work can grow, and what loading and predicting cost at each size. */
enum Scaling {
  OPERATIONS(1000),
  WEIGHTS(16),
  ROWS(20_000),
  STATES_OF_A_MODEL(40),
  STATES_IN_USE(3000);

  private static final int LAYER_WIDTH = 512;
  private static final int TIMED_RUNS = 3;
  private static final ModelOptions OPTIONS =
      ModelOptions.builder().engine(Engine.PORTABLE).threads(1).build();
  private static final Map<String, Tensor> X = ones(Programs.LENGTH);
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A size that is quick even at ten times, and at which fixed costs hardly count. */
  final int base;

  /**
   * @param heapBytes allocated, whether or not kept
   * @param nativeBytes what the library itself holds once the model has predicted
   * @param millis processor time, without the JVM's compilers and collector
   */
  record Cost(long heapBytes, long nativeBytes, double millis) {}

  /** What a process of its own finds, with the peak of what it added to its resident memory. */
  record Isolated(Cost cost, long residentBytes) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Work(byte[] model, Consumer<Model> use) {
    Cost measure() throws InterruptedException {
      long held = NativeMemory.outstandingBytes();
      Tally heap = new Tally(THREADS::getThreadAllocatedBytes);
      Tally nanos = new Tally(THREADS::getThreadCpuTime);
      Model loaded = Model.load(model, OPTIONS);
      try (loaded) {
        use.accept(loaded);
        return new Cost(heap.added(), NativeMemory.outstandingBytes() - held, nanos.added() / 1e6);
      } finally {
        assertThat(loaded.awaitTermination(Fixtures.PATIENCE)).isTrue();
      }
    }
  }

  /** A counter that each thread has. */
  private static final class Tally {
    private final LongUnaryOperator counter;
    private final Map<Long, Long> before = new HashMap<>();

    Tally(LongUnaryOperator counter) {
      this.counter = counter;
      Arrays.stream(THREADS.getAllThreadIds())
          .forEach(id -> before.put(id, counter.applyAsLong(id)));
    }

    /** A thread that has just ended counts nothing. */
    long added() {
      return Arrays.stream(THREADS.getAllThreadIds())
          .map(id -> Math.max(counter.applyAsLong(id) - before.getOrDefault(id, 0L), 0))
          .sum();
    }
  }

  Scaling(int base) {
    this.base = base;
  }

  /** Takes a way and a size, and prints an {@link Isolated}. The heap must be pre-touched. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Scaling way = valueOf(arguments[0]);
    Work work = way.work(Integer.parseInt(arguments[1]));
    // This loads the libraries, and leaves next to no freed memory for the work to use again.
    way.work(2).measure();
    long before = Resident.resetPeak();
    Cost quickest = work.measure();
    long resident = Resident.peakBytes() - before;
    for (int i = 0; i < TIMED_RUNS; i++) {
      Cost again = work.measure();
      quickest = again.millis() < quickest.millis() ? again : quickest;
    }
    System.out.println(new Gson().toJson(new Isolated(quickest, resident)));
  }

  Work work(int size) {
    return switch (this) {
      case OPERATIONS -> new Work(Programs.chain(size), model -> model.predictBlocking(X));
      case WEIGHTS -> new Work(layers(size), model -> model.predictBlocking(ones(LAYER_WIDTH)));
      case ROWS ->
          new Work(
              Programs.chain(2),
              model ->
                  assertThat(Fixtures.await(model.predictAll(Collections.nCopies(size, X))))
                      .hasSize(size));
      case STATES_OF_A_MODEL -> new Work(Programs.cascade(size), model -> step(model, 1));
      case STATES_IN_USE -> new Work(Programs.cascade(1), model -> step(model, size));
    };
  }

  private static Map<String, Tensor> ones(int length) {
    return Map.of("x", Tensor.filled(DataType.FLOAT32, 1, length));
  }

  /** Closing the model closes the states. */
  private static void step(Model model, int states) {
    List<State> open = Stream.generate(model::newState).limit(states).toList();
    for (State state : open) {
      assertThat(model.predictBlocking(X, state).tensor("y")).isEqualTo(X.get("x"));
    }
  }

  /** No two layers are alike, since equal weights are kept once. */
  private static byte[] layers(int count) {
    ModelSpec.Model.Builder model =
        TextNetworks.parse(
            TextNetworks.X_TO_Y.replace("shape: 2", "shape: " + LAYER_WIDTH),
            "arrayInputShapeMapping: EXACT_ARRAY_MAPPING")
            .toBuilder();
    ByteBuffer weights = ByteBuffer.allocate(LAYER_WIDTH * LAYER_WIDTH * Short.BYTES);
    for (int i = 0; i < count; i++) {
      model
          .getNeuralNetworkBuilder()
          .addLayersBuilder()
          .addInput(i == 0 ? "x" : "y")
          .addOutput("y")
          .getInnerProductBuilder()
          .setInputChannels(LAYER_WIDTH)
          .setOutputChannels(LAYER_WIDTH)
          .getWeightsBuilder()
          .setFloat16Value(ByteString.copyFrom(weights.put(2 * i + 1, (byte) 1).array()));
    }
    return model.build().toByteArray();
  }
}
