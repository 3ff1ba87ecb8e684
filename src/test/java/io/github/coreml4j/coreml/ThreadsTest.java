package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.SIX;
import static io.github.coreml4j.coreml.TestModels.SIX_INLINE;
import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.load;
import static io.github.coreml4j.coreml.TestModels.options;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_prediction_run_batch;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Model;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_error;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.testing.Fixtures;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OnStandIn.class)
class ThreadsTest {
  private static final Map<String, Tensor> ROW = Map.of("x", SIX);

  private final ExecutorService callers = Executors.newCachedThreadPool();

  @AfterEach
  void endCallers() {
    callers.shutdownNow();
  }

  @Test
  void coreMlsHandlerCompletesTheFutureDirectly() {
    try (Model model = load("inline")) {
      CompletableFuture<Boolean> onHandlerThread =
          held(model, 1)
              .thenApply(answer ->
                  StandIn.ownsThread() && Thread.currentThread().getContextClassLoader() != null);
      StandIn.settle();
      assertThat(await(onHandlerThread)).isTrue();
    }
  }

  @Test
  void aStageThatBlocksASerialHandlerQueueStallsNoLaterPrediction() {
    try (Model model = load("inline")) {
      CompletableFuture<Prediction> first = held(model, 1);
      StandIn.misbehave(Fault.SERIAL_HANDLERS);
      CompletableFuture<Tensor> nested =
          first.thenApply(answer -> {
            assertThat(StandIn.ownsThread()).isTrue();
            assertThat(await(callers.submit(() -> await(model.predict(ROW))))).isEqualTo(answer);
            return await(model.predict(ROW)).tensor("y");
          });
      StandIn.settle();
      assertThat(await(nested)).isEqualTo(SIX_INLINE);
    }
  }

  @Test
  void aStageThatBlocksStallsNoPredictionQueuedBehindItsHandler() {
    try (Model model = load("inline")) {
      CompletableFuture<Prediction> first = held(model, 1);
      CompletableFuture<Prediction> second = held(model, 2);
      CompletableFuture<Prediction> waitsForSecond = first.thenApply(answer -> await(second));
      StandIn.settle();
      assertThat(await(waitsForSecond).tensor("y")).isEqualTo(SIX_INLINE);
    }
  }

  @Test
  void aSecondBlockingCallerIsServedThroughAHandler() {
    try (Model model = load("inline")) {
      StandIn.misbehave(Fault.NEVER_ANSWERS);
      Future<Prediction> stuck = callers.submit(() -> model.predictBlocking(ROW));
      StandIn.awaitHeld(1);
      StandIn.misbehave();
      assertThat(await(callers.submit(() -> model.predictBlocking(ROW))).tensor("y"))
          .isEqualTo(SIX_INLINE);
      StandIn.settle();
      assertThat(await(stuck).tensor("y")).isEqualTo(SIX_INLINE);
    }
  }

  @Test
  void theStandInNoticesTwoBlockingCallsAtOnce() {
    try (ModelSource source = ModelSource.open(Fixtures.model("inline"));
        CoreMlModel model = (CoreMlModel) new CoreMlEngine().load(source, options().build());
        Rows first = new Rows(model.description(), List.of(Map.of("x", SIX)));
        Rows second = new Rows(model.description(), List.of(Map.of("x", SIX)))) {
      StandIn.misbehave(Fault.NEVER_ANSWERS);
      List<Future<cml_error>> calls =
          Stream.of(first, second)
              .map(rows ->
                  callers.submit(
                      () -> cml_prediction_run_batch(model.handle, rows.inputs, rows.outputs)))
              .toList();
      StandIn.awaitHeld(2);
      StandIn.settle();
      assertThat(calls).extracting(TestModels::await).containsOnlyNulls();
      assertThat(StandIn.takeViolation()).isEqualTo("two threads made the blocking call at once");
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {"SERIAL_HANDLERS", "RELEASES_INPUTS_LATE", "ANSWERS_AT_ONCE", "ANSWERS_TWICE"})
  void manyCallersOnEveryRouteEachGetTheirOwnAnswer(Fault fault) {
    try (Model model = load("inline")) {
      StandIn.misbehave(fault);
      IntStream.range(0, 6)
          .mapToObj(caller ->
              callers.submit(() ->
                  IntStream.range(0, 150).forEach(i -> predictOwnNumber(model, caller * 1000 + i))))
          .toList()
          .forEach(TestModels::await);
      assertThat(model.metrics().succeeded()).isEqualTo(900);
    }
  }

  private static void predictOwnNumber(Model model, int number) {
    Map<String, Tensor> row = Map.of("x", Tensor.filled(DataType.FLOAT32, number, 2, 3));
    Prediction answer =
        switch (number % 3) {
          case 0 -> model.predictBlocking(row);
          case 1 -> await(model.predict(row));
          default -> await(model.predictAll(List.of(row))).get(0);
        };
    assertThat(answer.tensor("y").toFloatArray()).containsOnly(2f * number + 1);
  }

  @Test
  void everythingMayBeClosedWhileCoreMlIsAboutToCallBack() {
    Model model = load("accumulator");
    State state = model.newState();
    Binding binding = model.bind(state);
    binding.input("x").floats().put(0, 5);
    StandIn.misbehave(Fault.NEVER_ANSWERS, Fault.RELEASES_INPUTS_LATE, Fault.ANSWERS_TWICE);
    CompletableFuture<Void> pending = binding.predict();
    StandIn.awaitHeld(1);
    FloatBuffer output = binding.output("y").floats();
    model.close();
    StandIn.settle();
    await(pending);
    assertThat(output.get(0)).isEqualTo(5);
  }

  /** Starts a prediction that is answered, on the serial queue, once the stand-in settles. */
  private static CompletableFuture<Prediction> held(Model model, int total) {
    StandIn.misbehave(Fault.NEVER_ANSWERS);
    CompletableFuture<Prediction> pending = model.predict(ROW);
    StandIn.awaitHeld(total);
    return pending;
  }
}
