package io.github.coreml4j.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Residence;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.conformance.TestDevices;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.lowering.ProgramLowering;
import io.github.coreml4j.ort.OrtBackend;
import io.github.coreml4j.testing.Fixtures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Precision, and what the back end keeps on its device. */
class GpuBackendTest {
  private final Device device = Device.open(TestDevices.first());
  private final Backend backend = new GpuBackend(device, Precision.FULL);

  @AfterEach
  void close() {
    backend.close();
    assertThat(device.allocatedBytes()).isZero();
  }

  private long bytesInUse() {
    device.trim();
    return device.allocatedBytes();
  }

  private static void run(Executable part, List<TensorBuffer> inputs, TensorBuffer output) {
    try (Runner runner = part.newRunner()) {
      runner.run(inputs, List.of(Destination.of(output)), Abort.NEVER);
    }
  }

  /** exp(x) alone overflows float16 just above 11, and float32 above 88. */
  @Test
  void softplusInFloat16IsRightForLargeInputs() {
    double[] x = {-60_000, -100, -11, 0, 10.375, 11.5, 20, 89, 1000, 60_000};
    Trial t = new Trial(0, ElementType.FLOAT16);
    t.output(t.g.apply(Elementwise.Unary.SOFTPLUS, t.input(Tensor.of(x).to(DataType.FLOAT16))));

    for (Backend each : List.of(backend, new OrtBackend(1, Precision.FULL))) {
      double[] got = t.runOn(each).get(0).toTensor().toDoubleArray();
      for (int i = 0; i < x.length; i++) {
        double want = x[i] > 100 ? x[i] : Math.log1p(Math.exp(x[i]));
        assertThat(got[i]).isCloseTo(want, within(1e-7 + 1e-3 * want));
      }
    }
  }

  /** With the squares used twice, they are stored as well as their mean. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rmsNormalizationInFloat16NeitherOverflowsNorUnderflows(boolean storesSquares) {
    int length = 96;
    double[] scales = {2000, 0, 0.01, 0.0005};
    double[] rows = new double[scales.length * length];
    Arrays.setAll(rows, i -> scales[i / length] * (i % 2 == 0 ? 1 : -1) * (1 - i % 7 / 20.0));
    Tensor given = Tensor.of(rows, scales.length, length).to(DataType.FLOAT16);
    Trial t = new Trial(0, ElementType.FLOAT16);
    Value x = t.input(given);
    Value squares = t.g.square(x);
    Value mean = t.g.mean(squares, 1);
    Value same = storesSquares ? t.g.max(mean, t.g.mean(t.g.reverse(squares, 1), 1)) : mean;
    t.output(t.g.mul(x, t.g.reciprocal(t.g.sqrt(t.g.add(same, 1e-6)))));

    double[] got = t.runOn(backend).get(0).toTensor().toDoubleArray();

    double[] exact = given.toDoubleArray();
    for (int i = 0; i < got.length; i++) {
      int first = i - i % length;
      double power = Arrays.stream(exact, first, first + length).map(v -> v * v).sum() / length;
      assertThat(got[i]).isCloseTo(exact[i] / Math.sqrt(power + 1e-6), within(1e-3));
    }
  }

  @Test
  void float16IsSummedInFloat32() {
    Trial t = new Trial(0, ElementType.FLOAT16);
    Value ones = t.input(Tensor.filled(DataType.FLOAT16, 1, 6, 5000));
    t.output(t.g.matMul(ones, false, ones, true));

    // A float16 sum of ones stops at 2,048.
    assertThat(t.runOn(backend).get(0).toTensor().toFloatArray()).containsOnly(5000);
  }

  @ParameterizedTest
  @CsvSource({"FULL, 0x1.0102p20", "REDUCED, 0x1.02p20"})
  void float32IsNarrowedOnlyIfPrecisionIsReduced(Precision precision, float expected) {
    Trial t = new Trial(0, ElementType.FLOAT32);
    // Beyond float16's range, and a little nearer to the higher of two bfloat16 numbers.
    Value x = t.input(Tensor.filled(DataType.FLOAT32, 0x1.0102p20, 1, 32));
    double[] diagonal = new double[32 * 32];
    Arrays.setAll(diagonal, i -> i % 33 == 0 ? 1 : 0);
    Value identity = t.g.constant(Constant.of(t.real, Shape.of(32, 32), diagonal));
    t.output(t.g.linear(t.g.relu(x), identity, null));
    Arrays.setAll(diagonal, i -> i % 33 == 0 ? 0x1.0102p20 : 0);
    Value weights = t.g.constant(Constant.of(t.real, Shape.of(32, 32), diagonal));
    t.output(t.g.linear(t.input(Tensor.filled(DataType.FLOAT32, 1, 1, 32)), weights, null));

    try (Backend chosen = new GpuBackend(Device.open(TestDevices.first()), precision)) {
      assertThat(t.runOn(chosen))
          .allSatisfy(y -> assertThat(y.toTensor().toFloatArray()).containsOnly(expected));
    }
  }

  @Test
  void plansAreBoundedAndShareTheWeights() {
    GraphBuilder g = new GraphBuilder();
    Value indices = g.input(new TensorType(ElementType.INT32, Shape.of(Shape.UNKNOWN)));
    int entries = 1 << 20;
    double[] table = IntStream.range(0, entries).asDoubleStream().toArray();
    Value weights = g.constant(Constant.of(ElementType.FLOAT32, Shape.of(entries), table));
    try (Executable part = backend.compile(g.build(List.of(g.gather(weights, indices, 0))), true)) {
      long[] used = new long[2 * PlanPool.MAX_IDLE];
      for (int i = 0; i < used.length; i++) {
        TensorBuffer x = Trial.buffer(DataType.INT32, 97 + i);
        TensorBuffer y = Trial.buffer(DataType.FLOAT32, 97 + i);
        x.ints().put(96 + i, 7 * i);
        run(part, List.of(x), y);
        assertThat(y.floats().get(96 + i)).isEqualTo(7f * i);
        used[i] = bytesInUse();
      }

      assertThat(used[PlanPool.MAX_IDLE - 1]).isGreaterThan(used[0]).isLessThan(5L * entries);
      assertThat(used[used.length - 1]).isEqualTo(used[PlanPool.MAX_IDLE - 1]);
    }
    assertThat(bytesInUse()).isEqualTo(4L * entries);
  }

  @Test
  void functionsShareTheirWeights() {
    try (ModelSource source = ModelSource.open(Fixtures.model("llama-functions"));
        ModelFile file = ModelFile.read(source)) {
      List<Long> used = new ArrayList<>();
      List<Graph> functions =
          Stream.of("prompt", "decode")
              .map(name ->
                  ProgramLowering.lower(file, file.specification(), Optional.of(name)).graph())
              .toList();
      for (Graph function : functions) {
        List<Node> products =
            function.nodes().stream()
                .filter(node ->
                    node.primitive() instanceof Dense.MatMul && node.input(1).constant() != null)
                .toList();
        GraphBuilder g = new GraphBuilder();
        Function<Value, Value> layer =
            weights ->
                g.linear(
                    g.input(weights.type().with(weights.shape().with(0, Shape.UNKNOWN))),
                    weights,
                    null);
        backend
            .compile(
                g.build(products.stream().map(node -> layer.apply(node.input(1))).toList()), true)
            .close();
        used.add(bytesInUse());
      }

      assertThat(used.get(1)).isEqualTo(used.get(0)).isPositive();
    }
  }

  @Test
  void aStateChangesOnlyOnTheDeviceAndNotInARunThatFails() {
    GraphBuilder g = new GraphBuilder();
    Value index = g.input(new TensorType(ElementType.INT32, Shape.of(1)));
    Value state = g.input(new TensorType(ElementType.FLOAT32, Shape.of(1 << 18)));
    Value picked = g.gather(g.constant(Constant.of(state.element(), Shape.of(2), 5, 6)), index, 0);
    List<GraphBuilder.Cut> second = List.of(new GraphBuilder.Cut(0, g.integer(1), g.integer(2), 1));
    Value turn = g.inRegion(Stateful.Write::new, state, second, picked, g.ints(0));
    TensorBuffer given = Trial.buffer(DataType.INT32, 1);
    TensorBuffer host = Trial.buffer(DataType.FLOAT32, 1 << 18);
    try (Executable part = backend.compile(g.build(List.of(turn)), true)) {
      Runnable step = () -> run(part, List.of(given, host), Trial.buffer(DataType.INT32, 1));
      try (Residence residence = backend.keep(host)) {
        given.ints().put(0, 1);
        step.run();
        given.ints().put(0, 2);
        assertThatThrownBy(step::run).hasMessageContaining("index 2");

        assertThat(host.floats().get(1)).isZero();
        residence.fetch();
        assertThat(host.toTensor().toFloatArray()).startsWith(0, 6, 0);
      }
      assertThat(bytesInUse()).as("with only the plan left").isLessThan(1 << 18);
    }
  }
}
