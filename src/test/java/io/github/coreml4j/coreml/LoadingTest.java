package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.SIX;
import static io.github.coreml4j.coreml.TestModels.SIX_INLINE;
import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.identity;
import static io.github.coreml4j.coreml.TestModels.load;
import static io.github.coreml4j.coreml.TestModels.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Feature;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.coreml.StandIn.Reading;
import io.github.coreml4j.format.Folders;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(OnStandIn.class)
class LoadingTest {
  private final List<Path> compiledFolders = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void deleteCompiledFolders() throws IOException {
    for (Path compiled : compiledFolders) {
      Folders.delete(compiled);
    }
  }

  @Test
  void listsTheDevices() {
    assertThat(Engine.CORE_ML.devices()).containsExactly(ComputePlan.Device.values());
    assertThat(Engine.PORTABLE.devices()).containsExactly(ComputePlan.Device.CPU);
  }

  @ParameterizedTest
  @CsvSource({"CPU_ONLY, 0", "CPU_AND_GPU, 1", "ALL, 2", "CPU_AND_NEURAL_ENGINE, 3"})
  void computeUnitsReachCoreMlUnderApplesNumbers(ComputeUnits units, long number) {
    Model.load(Fixtures.model("inline"), options().computeUnits(units).build()).close();
    assertThat(StandIn.read(Reading.COMPUTE_UNITS)).isEqualTo(number);
  }

  @Test
  void hintsFollowTheModelAndTheOptions() {
    load("inline").close();
    assertThat(hints()).containsExactly(1, 0, 0);
    Model.load(
            Fixtures.model("ranged"),
            options().fastPrediction(true).precision(Precision.REDUCED).build())
        .close();
    assertThat(hints()).containsExactly(0, 1, 1);
  }

  private static long[] hints() {
    return Stream.of(Reading.RESHAPE_FREQUENCY, Reading.SPECIALIZATION, Reading.LOW_PRECISION)
        .mapToLong(StandIn::read)
        .toArray();
  }

  @Test
  void bytesLoadWithoutCompilingAFile() throws IOException {
    long before = StandIn.read(Reading.COMPILATIONS);
    try (Model model = load(Files.readAllBytes(Fixtures.model("inline")))) {
      assertPredicts(model);
      assertThat(StandIn.read(Reading.COMPILATIONS)).isEqualTo(before);
    }
  }

  @Test
  void aFileNeedsNoExtensionAndMayGoAfterLoading() throws IOException {
    Path file = Files.copy(Fixtures.model("inline"), folder.resolve("a download"));
    try (Model model = Model.load(file, options().build())) {
      Files.delete(file);
      assertPredicts(model);
      assertThat(model.computePlan().steps()).isNotEmpty();
    }
  }

  @Test
  void theSameContentsAreCompiledOnceWhereverTheyLie() throws IOException {
    load("perceptron").close();
    long before = StandIn.read(Reading.COMPILATIONS);
    Model.load(Fixtures.copy("perceptron", folder), options().build()).close();
    assertThat(StandIn.read(Reading.COMPILATIONS)).isEqualTo(before);
  }

  @Test
  void aCompiledModelMayGoAfterLoading() throws IOException {
    Path compiled = compile(Fixtures.model("inline"));
    try (Model model = Model.load(compiled, options().build())) {
      Folders.delete(compiled);
      assertThat(model.computePlan().steps()).isNotEmpty();
    }
  }

  @Test
  void aCompiledModelLoadsWithoutCompilingAgain() throws IOException {
    Path compiled = compile(Fixtures.model("inline"));
    long before = StandIn.read(Reading.COMPILATIONS);
    try (Model model = Model.load(compiled, options().build())) {
      assertPredicts(model);
      assertThat(StandIn.read(Reading.COMPILATIONS)).isEqualTo(before);
    }
    assertThat(compiled).isNotEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "accumulator",
        "bytes",
        "classifier",
        "enumerated",
        "half",
        "integers",
        "optional",
        "perceptron",
        "ranged"
      })
  void coreMlDescribesACompiledFixtureAsItsSourceDoes(String name) throws IOException {
    assertDescribedAlike(Fixtures.model(name));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int64Type: ''",
        "dictionaryType { int64KeyType: '' }",
        "sequenceType { stringType: '' }",
        "sequenceType { int64Type: '' sizeRange { lowerBound: 2 upperBound: 9 } }",
        "multiArrayType { shape: 2 }",
        "multiArrayType { dataType: INT32 shape: 2 shapeRange { sizeRanges { lowerBound: 2 upperBound: -1 } } }",
        "imageType { width: 3 height: 5 colorSpace: GRAYSCALE_FLOAT16 }",
        "imageType { width: 3 height: 5 colorSpace: GRAYSCALE enumeratedSizes { sizes { width: 3 height: 5 } sizes { width: 6 height: 7 } } }",
        "imageType { width: 3 height: 5 colorSpace: RGB imageSizeRange { widthRange { lowerBound: 3 upperBound: 9 } heightRange { lowerBound: 4 upperBound: -1 } } }"
      })
  void coreMlDescribesEachTypeAsItsSourceDoes(String type) throws IOException {
    assertDescribedAlike(Files.write(folder.resolve("type.mlmodel"), identity(type, type)));
  }

  @Test
  void aCompiledModelRunsTheChosenFunction() throws IOException {
    try (Model model =
        Model.load(compile(Fixtures.model("functions")), options().function("times_two").build())) {
      Prediction answer = model.predictBlocking(Map.of("x", new float[] {1, 2, 3, 4}));
      assertThat(answer.tensor("y").toFloatArray()).containsExactly(2, 4, 6, 8);
      assertThat(model.description().function()).isEqualTo("times_two");
    }
  }

  @Test
  void loadAsyncReturnsWhileCoreMlIsStillBusy() throws IOException {
    Path compiled = compile(Fixtures.model("inline"));
    StandIn.misbehave(Fault.NEVER_ANSWERS);
    CompletableFuture<Model> pending = Model.loadAsync(compiled, options().build());
    StandIn.awaitHeld(1);
    assertThat(pending).isNotDone();
    StandIn.misbehave();
    StandIn.settle();
    try (Model model = await(pending)) {
      assertPredicts(model);
    }
  }

  @Test
  void theOptionDeviceIsRefused() {
    ModelOptions options = ModelOptions.builder().device("cpu").build();
    try (ModelSource source = ModelSource.open(Fixtures.model("inline"))) {
      assertThatThrownBy(() -> new CoreMlEngine().load(source, options))
          .hasMessageContaining("Set the option engine to PORTABLE");
    }
  }

  private static void assertPredicts(Model model) {
    assertThat(model.engine()).isEqualTo(Engine.CORE_ML);
    assertThat(model.predictBlocking(Map.of("x", SIX)).tensor("y")).isEqualTo(SIX_INLINE);
  }

  private void assertDescribedAlike(Path source) throws IOException {
    try (Model original = Model.load(source, options().build());
        Model compiled = Model.load(compile(source), options().build())) {
      assertThat(whatCoreMlKnows(compiled.description()))
          .isEqualTo(whatCoreMlKnows(original.description()));
    }
  }

  /** Leaves out the order of features, their texts and their default values. */
  private static List<Object> whatCoreMlKnows(ModelDescription description) {
    Function<List<Feature>, Object> known =
        features ->
            features.stream()
                .map(feature ->
                    List.of(feature.name(), feature.type().toString(), feature.optional()))
                .collect(Collectors.toSet());
    return List.of(
        known.apply(description.inputs()),
        known.apply(description.outputs()),
        known.apply(description.states()),
        description.classifier(),
        description.metadata());
  }

  private Path compile(Path source) {
    Path compiled = Compilation.compile(source);
    compiledFolders.add(compiled);
    return compiled;
  }
}
