package io.github.coreml4j.engine;

import static io.github.coreml4j.testing.Fixtures.await;
import static io.github.coreml4j.testing.Fixtures.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.coreml4j.Binding;
import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.DataType;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelClosedException;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every engine must do, seen through the public API. */
public abstract class EngineContract extends PartsContract {
  /** Core ML has int8 arrays only from macOS 26. */
  protected boolean hasInt8() {
    return true;
  }

  private static Tensor floats(float... values) {
    return Tensor.of(values);
  }

  private static Map<String, Tensor> rows(int count, float value) {
    return Map.of("x", Tensor.filled(DataType.FLOAT32, value, count, 3));
  }

  @Test
  void describesFeaturesShapesAndMetadata() {
    try (Model perceptron = load("perceptron");
        Model ranged = load("ranged");
        Model enumerated = load("enumerated")) {
      assertThat(perceptron.description().input("x").type()).hasToString("float32[1, 16]");
      assertThat(perceptron.description().output("y").type()).hasToString("float32[1, 4]");
      assertThat(perceptron.description().input("x").description()).isNotEmpty();
      assertThat(perceptron.description().metadata().license()).isEqualTo("Apache-2.0");
      assertThat(ranged.description().input("x").type()).hasToString("float32[1..8, 3]");
      Shapes shapes = ((FeatureType.Array) enumerated.description().input("x").type()).shapes();
      assertThat(shapes.preferred()).containsExactly(1, 3, 8, 8);
      assertThat(((Shapes.Enumerated) shapes).choices())
          .containsExactlyInAnyOrder(
              List.of(1, 3, 8, 8), List.of(1, 3, 16, 16), List.of(1, 3, 12, 20));
    }
  }

  @Test
  void everyWayOfCallingGivesTheRecordedAnswer() {
    try (Model model = load("perceptron");
        Binding binding = model.bind()) {
      Path folder = Fixtures.ROOT.resolve("perceptron");
      Map<String, Object> inputs = Cli.read(folder.resolve("inputs-0.npz"), List.of());
      float[] expected =
          ((Tensor) Cli.read(folder.resolve("expected-0.npz"), List.of()).get("y")).toFloatArray();
      List<Tensor> answers = new ArrayList<>();

      answers.add(await(model.predict(inputs)).tensor("y"));
      answers.add(model.predictBlocking(inputs).tensor("y"));
      answers.add(await(model.predictAll(List.of(inputs, inputs))).get(1).tensor("y"));
      binding.input("x").put((Tensor) inputs.get("x"));
      binding.predictBlocking();
      answers.add(binding.output("y").toTensor());
      binding.output("y").put(Tensor.filled(DataType.FLOAT32, 0, 1, 4));
      await(binding.predict());
      answers.add(binding.output("y").toTensor());

      for (Tensor answer : answers) {
        assertThat(answer.shape()).containsExactly(1, 4);
        assertThat(answer.toFloatArray()).containsExactly(expected, within(1e-5f));
      }
    }
  }

  @Test
  void loadsFromBytesAndAsynchronously() throws IOException {
    Path file = Fixtures.model("inline");
    try (Model fromBytes = Model.load(Files.readAllBytes(file), options().build());
        Model later = await(Model.loadAsync(file, options().build()))) {
      Map<String, Object> inputs = Map.of("x", new float[][] {{0, 1, 2}, {3, 4, 5}});

      assertThat(fromBytes.predictBlocking(inputs).tensor("y").toFloatArray())
          .containsExactly(1, 3, 5, 7, 9, 11);
      assertThat(later.predictBlocking(inputs)).isEqualTo(fromBytes.predictBlocking(inputs));
    }
  }

  @Test
  void carriesFloat16AndIntegers() {
    try (Model half = load("half");
        Model integers = load("integers")) {
      Tensor y =
          half.predictBlocking(Map.of("x", new double[][] {{0, 1, 2, 3, 4, 5, 0.5}})).tensor("y");
      Prediction divided =
          integers.predictBlocking(Map.of("a", List.of(7, 8, 9, 10), "b", new long[] {2, 2, 4, 5}));

      assertThat(y.dataType()).isEqualTo(DataType.FLOAT16);
      assertThat(y.toFloatArray()).containsExactly(1, 2, 3, 4, 5, 6, 1.5f);
      assertThat(divided.tensor("quotient")).isEqualTo(Tensor.of(new int[] {3, 4, 2, 2}));
    }
  }

  @Test
  void carriesInt8() {
    assumeTrue(hasInt8(), "this engine has no int8 arrays here");
    try (Model bytes = load("bytes")) {
      assertThat(bytes.predictBlocking(Map.of("x", List.of(-5, 0, 5, 100))).tensor("y"))
          .isEqualTo(Tensor.of(new byte[] {-4, 1, 6, 101}));
    }
  }

  @Test
  void takesEachShapeOfARangeInAnyOrder() {
    try (Model model = load("ranged")) {
      for (int count : new int[] {3, 8, 1, 3}) {
        Prediction prediction = model.predictBlocking(rows(count, 2));

        assertThat(prediction.tensor("y")).isEqualTo(Tensor.filled(DataType.FLOAT32, 4, count, 3));
        assertThat(prediction.number("total")).isEqualTo(6.0 * count);
      }
    }
  }

  @Test
  void aBatchKeepsItsOrderAndMayMixShapes() {
    try (Model model = load("ranged")) {
      List<Prediction> results =
          await(model.predictAll(List.of(rows(1, 1), rows(5, 2), rows(2, 3))));

      assertThat(results)
          .extracting(result -> result.number("total"))
          .containsExactly(3.0, 30.0, 18.0);
      assertThat(await(model.predictAll(List.of()))).isEmpty();
    }
  }

  @Test
  void aBindingLearnsTheOutputShapesOfAFlexibleInput() {
    try (Model model = load("ranged");
        Binding binding = model.binding().inputShape("x", 5, 3).bind()) {
      binding.input("x").put(Tensor.filled(DataType.FLOAT32, 1, 5, 3));
      binding.predictBlocking();

      assertThat(binding.output("y").toTensor())
          .isEqualTo(Tensor.filled(DataType.FLOAT32, 2, 5, 3));
      assertThat(binding.output("total").floats().get(0)).isEqualTo(15);
    }
  }

  @Test
  void aWronglyStatedOutputShapeFailsThePrediction() {
    try (Model model = load("ranged");
        Binding binding =
            model
                .binding()
                .inputShape("x", 5, 3)
                .outputShape("y", 2, 3)
                .outputShape("total", 1)
                .bind()) {
      assertThat(failure(binding.predict())).hasMessageStartingWith("model.mlpackage: ");
    }
  }

  @Test
  void oneBufferServesAsInputAndOutput() {
    ByteBuffer shared = ByteBuffer.allocateDirect(24).order(ByteOrder.nativeOrder());
    try (Model model = load("inline");
        Binding binding =
            model.binding().inputBuffer("x", shared).outputBuffer("y", shared).bind()) {
      shared.asFloatBuffer().put(new float[] {0, 1, 2, 3, 4, 5});
      binding.predictBlocking();
      binding.predictBlocking();

      assertThat(Tensor.of(DataType.FLOAT32, shared).toFloatArray())
          .containsExactly(3, 7, 11, 15, 19, 23);
    }
  }

  @Test
  void buffersOutliveTheirModel() {
    FloatBuffer y;
    try (Model model = load("inline")) {
      Binding binding = model.bind();
      binding.predictBlocking();
      y = binding.output("y").floats();
    }
    System.gc();

    assertThat(y.put(1, 9).get(0)).isEqualTo(1);
  }

  @Test
  void anOptionalInputTakesItsDefault() {
    try (Model model = load("optional")) {
      assertThat(model.predictBlocking(Map.of("x", floats(1, 2))).tensor("y"))
          .isEqualTo(floats(4, 5));
      assertThat(model.predictBlocking(Map.of("x", floats(1, 2), "bias", floats(1, 1))).tensor("y"))
          .isEqualTo(floats(2, 3));
    }
  }

  @Test
  void choosesAFunction() {
    try (Model byDefault = load("functions");
        Model chosen =
            Model.load(Fixtures.model("functions"), options().function("times_two").build())) {
      Map<String, Tensor> inputs = Map.of("x", floats(1, 2, 3, 4));

      assertThat(byDefault.description().functions())
          .containsExactlyInAnyOrder("add_one", "times_two");
      assertThat(byDefault.predictBlocking(inputs).tensor("y")).isEqualTo(floats(2, 3, 4, 5));
      assertThat(chosen.description().function()).isEqualTo("times_two");
      assertThat(chosen.predictBlocking(inputs).tensor("y")).isEqualTo(floats(2, 4, 6, 8));
    }
    assertThatThrownBy(
            () -> Model.load(Fixtures.model("functions"), options().function("third").build()))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("third");
  }

  @Test
  void aStateStartsAtZeroAndCanBeReadWrittenCopiedAndReset() {
    Map<String, Tensor> inputs = Map.of("x", floats(1, 2, 3, 4));
    try (Model model = load("accumulator");
        State state = model.newState()) {
      assertThat(state.read("total").toFloatArray()).containsExactly(0, 0, 0, 0);
      model.predictBlocking(inputs, state);
      State copy = state.copy();
      state.write("total", floats(10, 10, 10, 10));

      assertThat(await(model.predict(inputs, state)).tensor("y").toFloatArray())
          .containsExactly(11, 12, 13, 14);
      assertThat(model.predictBlocking(inputs, copy).tensor("y").toFloatArray())
          .containsExactly(2, 4, 6, 8);
      state.reset();
      assertThat(state.read("total").toFloatArray()).containsExactly(0, 0, 0, 0);
    }
  }

  @Test
  void predictionsOnEachStateRunInTheOrderSubmitted() {
    try (Model model = load("accumulator")) {
      List<State> states = Stream.generate(model::newState).limit(4).toList();
      List<CompletableFuture<Prediction>> pending = new ArrayList<>();
      for (int i = 0; i < 400; i++) {
        pending.add(model.predict(Map.of("x", floats(1, 1, 1, 1)), states.get(i % 4)));
      }

      for (int i = 0; i < 400; i++) {
        assertThat(await(pending.get(i)).tensor("y").toIntArray()[0]).isEqualTo(i / 4 + 1);
      }
    }
  }

  @Test
  void aBindingUpdatesItsState() {
    try (Model model = load("accumulator");
        State state = model.newState();
        Binding step = model.bind(state)) {
      step.input("x").put(floats(1, 2, 3, 4));
      step.predictBlocking();
      await(step.predict());

      assertThat(step.output("y").toTensor().toFloatArray()).containsExactly(2, 4, 6, 8);
      assertThat(state.read("total").toFloatArray()).containsExactly(2, 4, 6, 8);
    }
  }

  @Test
  void manyCallersEachGetTheirOwnAnswer() {
    ExecutorService callers = Executors.newFixedThreadPool(16);
    try (Model model = load("ranged")) {
      List<CompletableFuture<Prediction>> pending = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        Map<String, Tensor> inputs = rows(1 + i % 8, i);
        pending.add(
            i % 2 == 0
                ? CompletableFuture.supplyAsync(() -> model.predictBlocking(inputs), callers)
                : CompletableFuture.completedFuture(inputs)
                    .thenComposeAsync(model::predict, callers));
      }

      for (int i = 0; i < 1000; i++) {
        assertThat(await(pending.get(i)).number("total")).isEqualTo(3.0 * i * (1 + i % 8));
      }
    } finally {
      callers.shutdown();
    }
  }

  @Test
  void aStageThatBlocksStallsNoOtherPrediction() {
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    Thread caller = Thread.currentThread();
    try (Model model = Model.load(Fixtures.model("ranged"), options().threads(1).build())) {
      List<CompletableFuture<?>> stages = new ArrayList<>();
      CountDownLatch reached = new CountDownLatch(20);
      for (int i = 0; i < 20; i++) {
        stages.add(
            model
                .predict(rows(1, i))
                .thenRun(() -> {
                  reached.countDown();
                  if (!Thread.currentThread().equals(caller)) {
                    await(released);
                  }
                }));
      }

      assertThat(await(model.predict(rows(1, 1))).number("total")).isEqualTo(3);
      released.complete(true);
      stages.forEach(Fixtures::await);
      assertThat(reached.getCount()).isZero();
    }
  }

  @Test
  void closingInsideAStageLetsAcceptedWorkFinish() {
    Model model = load("ranged");
    List<CompletableFuture<Prediction>> accepted =
        Stream.generate(() -> model.predict(rows(2, 1))).limit(50).toList();
    await(accepted.get(0).thenRun(model::close));
    model.close();

    accepted.forEach(future -> assertThat(await(future).number("total")).isEqualTo(6));
    assertThat(failure(model.predict(rows(1, 1)))).isInstanceOf(ModelClosedException.class);
  }

  @Test
  void aClassifierGivesItsLabel() {
    try (Model model = load("classifier")) {
      ModelDescription description = model.description();
      Path folder = Fixtures.ROOT.resolve("classifier");
      Map<String, Object> expected =
          Cli.read(folder.resolve("expected-0.json"), description.outputs());

      Prediction prediction =
          model.predictBlocking(Cli.read(folder.resolve("inputs-0.npz"), List.of()));

      assertThat(prediction.label()).isEqualTo(expected.get("classLabel"));
      assertThat(prediction.dictionary("classLabel_probs").keySet())
          .containsExactlyInAnyOrderElementsOf(description.classifier().orElseThrow().labels());
    }
  }

  @Test
  void thePlanPlacesOperationsButNotConstants() {
    try (Model model = load("perceptron")) {
      List<ComputePlan.Step> steps = model.computePlan().steps();

      assertThat(steps)
          .filteredOn(step -> step.type().endsWith("linear"))
          .hasSize(2)
          .allMatch(step -> step.preferred().isPresent());
      assertThat(steps)
          .filteredOn(step -> step.type().equals("const"))
          .isNotEmpty()
          .allMatch(step -> step.preferred().isEmpty());
      assertThat(
              model.computePlan().byDevice().values().stream()
                  .mapToDouble(total -> total.cost().orElseThrow())
                  .sum())
          .isCloseTo(1, within(1e-9));
    }
  }
}
