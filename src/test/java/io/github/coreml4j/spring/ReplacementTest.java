package io.github.coreml4j.spring;

import static io.github.coreml4j.spring.Contexts.FOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelClosedException;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.State;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fixture "functions" adds one, and the tests replace it with one that doubles. */
class ReplacementTest {
  private static final float[] PLUS_ONE = {2, 3, 4, 5};
  private static final float[] DOUBLED = {2, 4, 6, 8};

  @TempDir Path folder;

  private String doubler() throws IOException {
    Path model = Fixtures.copy("functions", folder);
    Path file = model.resolve("Data/com.apple.CoreML/model.mlmodel");
    ModelSpec.Model.Builder changed =
        ModelSpec.Model.parseFrom(Files.readAllBytes(file)).toBuilder();
    changed.getDescriptionBuilder().setDefaultFunctionName("times_two");
    Files.write(file, changed.build().toByteArray());
    return model.toString();
  }

  private static float[] answer(Model model) {
    return model.predictBlocking(FOUR).tensor("y").toFloatArray();
  }

  private static void serve(String fixture, ThrowingConsumer<ServedModel> test) {
    Contexts.of(fixture).run(context -> test.accept(context.getBean(ServedModel.class)));
  }

  private static Model currentOf(ServedModel model) {
    return model.withCurrent(version -> version.model);
  }

  @Test
  void noCallIsLostAndTheCountersGoOn() throws IOException {
    String doubler = doubler();
    serve(
        "functions",
        model -> {
          AtomicBoolean replacing = new AtomicBoolean(true);
          AtomicLong answered = new AtomicLong();
          List<CompletableFuture<Void>> callers =
              Stream.<Supplier<Prediction>>of(
                      () -> model.predictBlocking(FOUR),
                      () -> model.predict(FOUR).join(),
                      () -> model.predictAll(List.of(FOUR)).join().get(0))
                  .map(call ->
                      CompletableFuture.runAsync(
                          () -> {
                            while (replacing.get()) {
                              assertThat(call.get().tensor("y").toFloatArray())
                                  .isIn(PLUS_ONE, DOUBLED);
                              answered.incrementAndGet();
                            }
                          },
                          task -> new Thread(task).start()))
                  .toList();
          try {
            for (int i = 0; i < 25; i++) {
              Model old = currentOf(model);
              model.replace(doubler);
              assertThat(answer(model)).isEqualTo(DOUBLED);
              model.reload();
              assertThat(answer(model)).isEqualTo(PLUS_ONE);
              assertThat(old.awaitTermination(Fixtures.PATIENCE)).isTrue();
            }
          } finally {
            replacing.set(false);
          }

          callers.forEach(Fixtures::await);
          assertThat(answered).hasPositiveValue();
          assertThat(model.metrics().succeeded()).isEqualTo(answered.get() + 50);
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          absent.mlmodel                               | there is no file
          classpath:fixtures/functions/case.json       | case.json
          classpath:fixtures/optional/model.mlpackage  | does not take the input "x" as float32[4]
          classpath:fixtures/image-rgb/model.mlpackage | newly needs the input "image"
          classpath:fixtures/image-rgb/model.mlpackage | does not give the output "y"
          classpath:fixtures/accumulator/model.mlpackage | only one of the two has a state
          """)
  void theOldModelStaysIfTheNewOneFails(String location, String reason) {
    serve(
        "functions",
        model -> {
          assertThatThrownBy(() -> model.replace(location))
              .isInstanceOf(ModelException.class)
              .hasMessageContaining(reason);
          assertThat(answer(model)).isEqualTo(PLUS_ONE);
        });
  }

  @Test
  void aRangeOfShapesMayWidenButNotNarrow() {
    assertThat(Compatibility.breaks(upTo(8), upTo(16))).isEmpty();
    assertThat(Compatibility.breaks(upTo(16), upTo(8)))
        .containsExactly("it does not take the input \"x\" as float32[1..16]");
  }

  @Test
  void aSequenceKeepsItsElementsAndADetectorStaysOne() {
    assertThat(
            Compatibility.breaks(
                listing(FeatureType.Scalar.STRING), listing(FeatureType.Scalar.INT64)))
        .containsExactly("it does not give the output \"y\" as sequence<string>[0..9]");
    assertThat(
            Compatibility.breaks(
                Model.describe(Fixtures.model("detector"), ModelOptions.defaults()), upTo(1)))
        .contains("it is no detector");
  }

  private static ModelDescription listing(FeatureType.Scalar elements) {
    FeatureType type = new FeatureType.Sequence(elements, new Shapes.Range(0, 9));
    return new ModelDescription(List.of(), List.of(new Feature("y", type)));
  }

  private static ModelDescription upTo(int size) {
    Shapes shapes = new Shapes.Ranged(List.of(1), List.of(new Shapes.Range(1, size)));
    return new ModelDescription(
        List.of(new Feature("x", new FeatureType.Array(DataType.FLOAT32, shapes))), List.of());
  }

  @Test
  void aBindingKeepsItsVersionUntilItCloses() throws IOException {
    String doubler = doubler();
    serve(
        "functions",
        model -> {
          Model old = currentOf(model);
          Binding.Builder builder = model.binding().inputShape("x", 4);
          try (Binding before = builder.bind()) {
            model.replace(doubler);
            try (Binding after = builder.bind()) {
              assertThat(answer(before)).isEqualTo(PLUS_ONE);
              assertThat(answer(after)).isEqualTo(DOUBLED);
            }
          }

          assertThat(old.awaitTermination(Fixtures.PATIENCE)).isTrue();
        });
  }

  private static float[] answer(Binding binding) {
    binding.input("x").floats().put(FOUR.get("x").toFloatArray());
    binding.predictBlocking();
    return binding.output("y").toTensor().toFloatArray();
  }

  @Test
  void aStateKeepsItsVersionUntilItAndItsCopiesClose() {
    serve(
        "accumulator",
        model -> {
          Model old = currentOf(model);
          State state = model.newState();
          model.predictBlocking(FOUR, state);
          model.reload();
          try (State copy = state.copy()) {
            state.close();
            state.close();

            assertThat(Fixtures.await(model.predict(FOUR, copy)).tensor("y").toFloatArray())
                .isEqualTo(DOUBLED);
            assertThat(answer(model.bind(copy))).containsExactly(3, 6, 9, 12);
          }

          assertThat(old.awaitTermination(Fixtures.PATIENCE)).isTrue();
        });
  }

  @Test
  void shutdownClosesEveryVersionAndEndsReplacing() {
    Contexts.of("accumulator")
        .run(context -> {
          ServedModel model = context.getBean(ServedModel.class);
          State forgotten = model.newState();
          model.reload();
          context.close();

          assertThat(model.awaitTermination(Duration.ZERO)).isTrue();
          assertThatThrownBy(forgotten::reset).isInstanceOf(ModelClosedException.class);
          assertThatThrownBy(model::reload).isInstanceOf(ModelClosedException.class);
        });
  }
}
