package io.github.coreml4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Needs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's models that come without a case: what must hold for each. */
class SamplesTest {
  private static final ModelOptions PORTABLE =
      ModelOptions.builder().engine(Engine.PORTABLE).build();

  private final Random random = new Random(0);

  private static Path sample(String name) {
    return Needs.conformance().resolve("samples").resolve(name);
  }

  private static Model load(String name) {
    return Model.load(sample(name), PORTABLE);
  }

  @Test
  void sileroFollowsApplesRuntimeThroughAStream() {
    try (Model model = load("silero-stream/model.mlmodelc")) {
      Map<String, Object> stream = Cli.read(sample("silero-stream/stream.npz"), List.of());
      float[] audio = ((Tensor) stream.get("audio_input")).toFloatArray();
      Tensor recorded = (Tensor) stream.get("vad_output");
      int length = audio.length / recorded.size();
      Map<String, Tensor> inputs = new HashMap<>();
      List<String> states = List.of("hidden_state", "cell_state");
      states.forEach(name -> inputs.put(name, Tensor.filled(DataType.FLOAT32, 0, 1, 128)));
      double[] errors = new double[recorded.size()];
      for (int i = 0; i < errors.length; i++) {
        inputs.put(
            "audio_input",
            Tensor.of(Arrays.copyOfRange(audio, i * length, (i + 1) * length), 1, length));
        Prediction step = model.predictBlocking(inputs);
        states.forEach(name -> inputs.put(name, step.tensor("new_" + name)));
        errors[i] = Math.abs(step.tensor("vad_output").get(0) - recorded.get(i));
      }

      assertThat(errors).hasSize(118);
      assertThat(Arrays.stream(errors).max().orElseThrow()).isLessThanOrEqualTo(0.05);
      assertThat(Arrays.stream(errors).average().orElseThrow()).isLessThan(0.0015);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"silero-int8", "silero-palette6", "silero-sparse-int8"})
  void aPackageAndItsCompiledFolderAgree(String name) {
    try (Model source = load(name + "/model.mlpackage");
        Model compiled = load(name + "/model.mlmodelc")) {
      Map<String, Object> inputs = inputs(source);
      Prediction expected = source.predictBlocking(inputs);

      assertWellFormed(source, expected);
      assertThat(compiled.predictBlocking(inputs).outputs()).isEqualTo(expected.outputs());
    }
  }

  @Test
  void theEncoderTakesARangeOfShapes() {
    try (Model model = load("silero-encoder-flex/model.mlpackage")) {
      Feature input = model.description().inputs().get(0);
      List<Shapes.Range> ranges =
          ((Shapes.Ranged) ((FeatureType.Array) input.type()).shapes()).ranges();
      int[] least = ranges.stream().mapToInt(Shapes.Range::min).toArray();
      int[] most =
          ranges.stream().mapToInt(range -> Math.min(range.max(), range.min() + 30)).toArray();

      assertThat(most).isNotEqualTo(least);
      for (int[] shape : List.of(least, most)) {
        assertWellFormed(model, model.predictBlocking(Map.of(input.name(), noise(shape))));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"add_one, 4", "mul_two, 6"})
  void eachFunctionDoesItsOwnWork(String function, double ofThree) {
    ModelOptions options =
        ModelOptions.builder().engine(Engine.PORTABLE).function(function).build();
    try (Model model = Model.load(sample("multifunction/model.mlpackage"), options)) {
      Feature input = model.description().inputs().get(0);
      int[] shape = ((FeatureType.Array) input.type()).shapes().preferredShape();
      Prediction result =
          model.predictBlocking(Map.of(input.name(), Tensor.filled(DataType.FLOAT32, 3, shape)));

      assertThat(model.description().functions()).containsExactlyInAnyOrder("add_one", "mul_two");
      assertThat(result.tensor(model.description().outputs().get(0).name()).toDoubleArray())
          .containsOnly(ofThree);
    }
  }

  @Test
  void theRandomForestLabelsAsManyRightlyAsScikitLearn() throws IOException {
    List<String[]> table =
        Files.readAllLines(sample("random-forest/rows.tsv")).stream()
            .map(line -> line.replace("True", "1").replace("False", "0").split("\t", -1))
            .toList();
    String[] header = table.get(0);
    int label = header.length - 1;
    List<Map<String, Double>> rows =
        table.stream()
            .skip(1)
            .map(cells ->
                IntStream.range(1, label)
                    .boxed()
                    .collect(Collectors.toMap(i -> header[i], i -> Double.valueOf(cells[i]))))
            .toList();
    try (Model model = load("random-forest/model.mlmodel")) {
      List<Prediction> results = Fixtures.await(model.predictAll(rows));

      assertThat(
              IntStream.range(0, 300)
                  .filter(i -> results.get(i).label().equals(table.get(i + 1)[label])))
          .hasSize(271);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token-argmax-compiled/model.mlmodelc",
        "gesture-lstm-classifier/model.mlmodel",
        "squeezenet-lut8/model.mlmodel",
        "blazeface-nms/model.mlmodel",
        "image-to-image/model.mlmodel",
        "names-tree/model.mlmodel",
        "onehot-pipeline/model.mlmodel",
        "sleep-createml/model.mlmodel"
      })
  void loadsAndPredicts(String name) {
    try (Model model = load(name)) {
      Map<String, Object> inputs = inputs(model);
      if (name.startsWith("onehot")) {
        inputs.put("input", new double[8]);
      }
      assertWellFormed(model, model.predictBlocking(inputs));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sceneprint-glm/model.mlmodel, visionFeaturePrint, classLabel",
    "mars-compiled/model.mlmodelc, compiled glmRegressor, price"
  })
  void needsMacOsButCanBeDescribed(String name, String part, String output) {
    Path path = sample(name);

    assertThatThrownBy(() -> Model.load(path, PORTABLE))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll(part, "needs macOS");
    assertThat(Model.describe(path, PORTABLE).outputs()).extracting(Feature::name).contains(output);
  }

  private Map<String, Object> inputs(Model model) {
    return model.description().inputs().stream()
        .filter(input -> !input.optional())
        .collect(
            Collectors.toMap(
                Feature::name, input -> valueOf(input.type()), (a, b) -> a, HashMap::new));
  }

  private Object valueOf(FeatureType type) {
    if (type instanceof FeatureType.Array array) {
      return noise(array.shapes().preferredShape());
    }
    if (type instanceof FeatureType.Picture picture) {
      int[] size = picture.sizes().preferredShape();
      Image.Format format = picture.colorSpace().format();
      byte[] pixels = new byte[size[0] * size[1] * format.byteSize()];
      random.nextBytes(pixels);
      return Image.of(format, size[1], size[0], ByteBuffer.wrap(pixels));
    }
    return type instanceof FeatureType.Dictionary
        ? Map.of("first-letter=a", 1)
        : random.nextDouble();
  }

  private Tensor noise(int... shape) {
    return Tensor.of(random.doubles(Tensor.byteSize(DataType.INT8, shape), -1, 1).toArray(), shape);
  }

  /** Every output is there and finite, and a classifier's probabilities add up. */
  private static void assertWellFormed(Model model, Prediction prediction) {
    ModelDescription description = model.description();
    assertThat(prediction.outputs().keySet())
        .containsExactlyElementsOf(description.outputs().stream().map(Feature::name).toList());
    for (Object value : prediction.outputs().values()) {
      if (value instanceof Tensor tensor) {
        assertThat(Arrays.stream(tensor.toDoubleArray()).allMatch(Double::isFinite)).isTrue();
      }
    }
    description
        .classifier()
        .ifPresent(classifier -> {
          Map<Object, Double> probabilities =
              prediction.dictionary(classifier.probabilitiesOutput());
          assertThat(probabilities.values().stream().mapToDouble(p -> p).sum())
              .isCloseTo(1, within(0.01));
          assertThat(probabilities.get(prediction.label()))
              .isEqualTo(Collections.max(probabilities.values()));
        });
  }
}
