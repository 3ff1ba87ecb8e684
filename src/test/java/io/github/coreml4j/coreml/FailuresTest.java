package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.SIX;
import static io.github.coreml4j.coreml.TestModels.array;
import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.identity;
import static io.github.coreml4j.coreml.TestModels.load;
import static io.github.coreml4j.coreml.TestModels.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.ModelTimeoutException;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OnStandIn.class)
class FailuresTest {
  private static final Map<String, Tensor> ROW = Map.of("x", SIX);

  @Test
  void anErrorKeepsItsDomainCodeAndCauses() {
    assertThat(failuresOfEveryRoute(Fault.RETURNS_ERRORS))
        .allSatisfy(failure -> {
          String text =
              "The stand-in was told to fail. Caused by: The device is busy. (com.apple.appleneuralengine 8)";
          assertThat(failure.stage()).isEqualTo(Stage.PREDICT);
          assertThat(failure.nativeError())
              .contains(new ModelException.NativeError("com.apple.CoreML", 3, text));
          assertThat(failure)
              .hasMessageStartingWith(
                  "model.mlmodel: Core ML could not predict: " + text + " [com.apple.CoreML 3]");
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"THROWS", "THROWS_FROM_OUTPUTS"})
  void anExceptionBecomesAnErrorUnderItsName(Fault fault) {
    assertThat(failuresOfEveryRoute(fault))
        .extracting(failure -> failure.nativeError().orElseThrow())
        .containsOnly(
            new ModelException.NativeError(
                "NSInvalidArgumentException", 0, "The stand-in was told to throw."));
  }

  @Test
  void aFailureWithoutAnErrorIsStillOne() {
    assertThat(failuresOfEveryRoute(Fault.FAILS_SILENTLY))
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("without giving a reason"));
  }

  @Test
  void anUnknownElementTypeIsNeverGuessed() {
    assertThat(failuresOfEveryRoute(Fault.UNKNOWN_TYPE, Fault.IGNORES_BACKINGS))
        .allSatisfy(failure -> {
          assertThat(failure.stage()).isEqualTo(Stage.OUTPUT);
          assertThat(failure).hasMessageContaining("\"y\" the unknown element type 196640");
        });
  }

  /** Also checks that the model and the binding work again afterwards. */
  private static List<ModelException> failuresOfEveryRoute(Fault... faults) {
    try (Model model = load("inline");
        Binding binding = model.bind()) {
      List<Runnable> routes =
          List.of(
              () -> model.predictBlocking(ROW),
              () -> await(model.predict(ROW)),
              () -> await(model.predictAll(List.of(ROW))),
              binding::predictBlocking,
              () -> await(binding.predict()));
      StandIn.misbehave(faults);
      List<ModelException> failures = routes.stream().map(FailuresTest::failureOf).toList();
      StandIn.misbehave();
      routes.forEach(Runnable::run);
      return failures;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"RETURNS_ERRORS", "THROWS", "FAILS_SILENTLY"})
  void compilingLoadingAndPlanningFailAtTheLoadStage(Fault fault, @TempDir Path folder)
      throws IOException {
    // No other test compiles this, so the cache cannot have it.
    String type = array(DataType.FLOAT32, 977);
    Path file = Files.write(folder.resolve("new.mlmodel"), identity(type, type));
    try (Model model = load("inline")) {
      StandIn.misbehave(fault);
      Map.<String, Runnable>of(
              "compile", () -> Model.load(file, options().build()),
              "load", () -> load(TestModels.echo()),
              "plan", model::computePlan)
          .forEach((action, attempt) -> {
            ModelException failure = failureOf(attempt);
            assertThat(failure.stage()).isEqualTo(Stage.LOAD);
            assertThat(failure).hasMessageContaining("Core ML could not " + action + " the model");
          });
    }
  }

  @Test
  void anExceptionFromAStateIsAnError() {
    try (Model model = load("accumulator");
        State state = model.newState()) {
      StandIn.misbehave(Fault.THROWS);
      assertThat(Stream.<Runnable>of(model::newState, state::reset).map(FailuresTest::failureOf))
          .allSatisfy(failure -> assertThat(failure).hasMessageContaining("told to throw"));
    }
  }

  @Test
  void aPredictionThatIsNeverAnsweredTimesOutAndMayBeAnsweredAfterClosing() {
    try (Model model =
            Model.load(
                Fixtures.model("inline"), options().timeout(Duration.ofMillis(100)).build());
        Binding binding = model.bind()) {
      StandIn.misbehave(Fault.NEVER_ANSWERS);
      assertThat(
              Stream.<Runnable>of(() -> await(model.predict(ROW)), binding::predictBlocking)
                  .map(FailuresTest::failureOf))
          .hasOnlyElementsOfType(ModelTimeoutException.class);
      StandIn.awaitHeld(2);
    }
  }

  private static ModelException failureOf(Runnable attempt) {
    ModelException failure = catchThrowableOfType(ModelException.class, attempt::run);
    assertThat(failure).as("the failure").isNotNull();
    return failure;
  }
}
