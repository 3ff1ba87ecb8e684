package io.github.coreml4j.onednn;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.DataType;
import io.github.coreml4j.GoldenCase;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Slot;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.ort.OrtBackend;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import io.github.coreml4j.testing.Runs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.dnnl.global.dnnl;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the random graphs leave out. */
class EdgesTest {
  /** Bytes stand in for bfloat16, which few processors have. They round to whole numbers. */
  private static final Formats BYTES =
      new Formats(false, false, null) {
        @Override
        PanelFormat forMatrix(int rows, int columns, boolean halves) {
          return new PanelFormat(
              new Type(dnnl.dnnl_u8, 1), new Type(dnnl.dnnl_s8, 1), dnnl.dnnl_BA16a64b4a, 64);
        }
      };

  @BeforeAll
  static void needsOneDnn() {
    Needs.oneDnn();
  }

  private static Backend backend(Formats formats) {
    return new OneDnnBackend(ModelOptions.builder().threads(2).build(), () -> formats, true);
  }

  private static Value input(GraphBuilder g, int... shape) {
    return g.input(new TensorType(ElementType.FLOAT32, Shape.of(shape)));
  }

  private static Value constant(GraphBuilder g, IntToDoubleFunction element, int... shape) {
    double[] elements =
        IntStream.range(0, (int) Shape.of(shape).count()).mapToDouble(element).toArray();
    return g.constant(Constant.of(ElementType.FLOAT16, Shape.of(shape), elements));
  }

  /** The setting belongs to the thread, on which the application may use OpenMP too. */
  @Test
  void aPredictionLeavesTheCallersOpenMpSettingAsItWas() {
    int original = Library.swapThreads(7);

    OneDnn.forced(() -> GoldenCase.at(Fixtures.ROOT.resolve("enumerated")).check());

    assertThat(Library.swapThreads(original)).isEqualTo(7);
  }

  static Stream<Primitive.Single> functions() {
    return Stream.of(
        Elementwise.Unary.RELU,
        Elementwise.Unary.SIGMOID,
        Elementwise.Unary.GELU,
        Elementwise.Unary.GELU_TANH,
        new Elementwise.LeakyRelu(0),
        new Elementwise.LeakyRelu(0.1f),
        new Elementwise.Clip(0, 6),
        new Elementwise.HardSigmoid(0.2f, 0.5f),
        new Reduction.Softmax(1));
  }

  @ParameterizedTest
  @MethodSource("functions")
  void aNaNReachesTheOutputWhereverItComesFrom(Primitive.Single function) {
    assertSecondRowIsNaN(function, (g, x) -> x, Double.NaN);
    assertSecondRowIsNaN(function, (g, x) -> g.sub(x, x), Double.POSITIVE_INFINITY);
    assertSecondRowIsNaN(function, (g, x) -> g.sqrt(x), -1);
    assertSecondRowIsNaN(function, (g, x) -> g.div(x, x), 0);
  }

  private static void assertSecondRowIsNaN(
      Primitive.Single function, BiFunction<GraphBuilder, Value, Value> first, double odd) {
    GraphBuilder g = new GraphBuilder();
    Value x = first.apply(g, input(g, 3, 8));
    Value layer = g.linear(x, constant(g, i -> i % 5 - 2, 16, 8), null);
    Graph graph = g.build(List.of(g.apply(function, layer)));

    float[] y =
        Runs.run(
                backend(Formats.of(Precision.FULL)),
                graph,
                Runs.inputs(graph, i -> i == 10 ? odd : 1))
            .get(0)
            .toFloatArray();

    assertThat(IntStream.range(0, y.length).filter(i -> Float.isNaN(y[i])))
        .as("from %s", odd)
        .containsExactlyElementsOf(IntStream.range(16, 32).boxed().toList());
  }

  @ParameterizedTest
  @MethodSource("functions")
  void aNaNInAWeightReachesTheOutput(Primitive.Single function) {
    GraphBuilder g = new GraphBuilder();
    Value layer = g.linear(input(g, 3, 8), constant(g, i -> i == 20 ? Double.NaN : 1, 16, 8), null);
    Graph graph = g.build(List.of(g.apply(function, layer)));

    Tensor y =
        Runs.run(backend(Formats.of(Precision.FULL)), graph, Runs.inputs(graph, i -> 1)).get(0);

    assertThat(IntStream.range(0, y.size()).filter(i -> Double.isNaN(y.get(i))))
        .contains(2, 18, 34);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "FLOAT32"})
  void whatIsNotFiniteIsFoundWhereverItIs(DataType type) {
    double largest = type == DataType.FLOAT16 ? 65_504 : Float.MAX_VALUE;
    TensorBuffer buffer =
        TensorBuffer.wrap(
            ByteBuffer.allocateDirect(2051 * type.byteSize()).order(ByteOrder.nativeOrder()),
            type,
            2051);
    for (int position : new int[] {-1, 0, 1, 1024, 2049, 2050}) {
      double odd = position % 1024 == 0 ? Double.NaN : Double.NEGATIVE_INFINITY;
      buffer.put(
          Tensor.of(
              IntStream.range(0, 2051)
                  .mapToDouble(i -> i == position ? odd : (i % 3 - 1) * largest)
                  .toArray()));

      assertThat(new NaNScanner().mayMakeNaN(buffer))
          .as("at %s", position)
          .isEqualTo(position >= 0);
    }
  }

  @Test
  void aReducedFormatNarrowsBothMatrices() {
    GraphBuilder g = new GraphBuilder();
    Value weights = constant(g, i -> i % 7 - 3, 150, 70);
    Graph graph = g.build(List.of(g.linear(input(g, 20, 70), weights, constant(g, i -> i, 150))));
    List<TensorBuffer> whole = Runs.inputs(graph, i -> i % 11);

    List<Tensor> narrowed = Runs.run(backend(BYTES), graph, Runs.inputs(graph, i -> i % 11 + 0.25));

    assertThat(narrowed).isEqualTo(Runs.run(new OrtBackend(1, Precision.FULL), graph, whole));
  }

  @Test
  void formatsThatGiveWrongAnswersFailTheirAudition() {
    assertThat(Audition.passes("bytes", BYTES, 2e-2)).isFalse();
    assertThat(Audition.passes("the chosen", Formats.of(Precision.FULL), 1e-5)).isTrue();
  }

  @Test
  void answersStayRightPastTheBoundOnKernels() {
    GraphBuilder g = new GraphBuilder();
    Graph graph =
        g.build(
            List.of(g.linear(input(g, Shape.UNKNOWN, 8), constant(g, i -> i >> 3, 8, 8), null)));
    long before = NativeMemory.outstandingBytes();
    try (Slot in = new Slot();
        Slot out = new Slot();
        Backend backend = backend(Formats.of(Precision.FULL));
        Executable executable = backend.compile(graph, true);
        Runner runner = executable.newRunner()) {
      Slot.Tenant x = new Slot.Tenant(in);
      Slot.Tenant y = new Slot.Tenant(out);
      for (int rows = 0; rows < 3000; rows++) {
        x.open(DataType.FLOAT32, new int[] {rows, 8})
            .put(Tensor.filled(DataType.FLOAT32, 1, rows, 8));
        runner.run(List.of(x.buffer()), List.of(y), Abort.NEVER);
        float[] sums = y.buffer().toTensor().toFloatArray();
        assertThat(
                sums.length == rows * 8
                    && IntStream.range(0, sums.length).allMatch(i -> sums[i] == i % 8 * 8))
            .as("%s rows", rows)
            .isTrue();
      }
    }
    assertThat(NativeMemory.outstandingBytes()).isLessThanOrEqualTo(before);
  }
}
