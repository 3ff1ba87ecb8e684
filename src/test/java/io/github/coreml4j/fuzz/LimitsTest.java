package io.github.coreml4j.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Named.named;

import com.google.protobuf.TextFormat;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Main;
import io.github.coreml4j.device.conformance.TestDevices;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.limits.Limits;
import io.github.coreml4j.lowering.TextNetworks;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes that would use up the memory, and empty inputs on which kernels end the process. */
class LimitsTest {
  private static final String ONE = "{ floatValue: " + TextNetworks.packed(1) + " }";
  private static final ModelOptions PORTABLE =
      ModelOptions.builder().engine(Engine.PORTABLE).build();
  private static final String ROW = "layers { input: 'x' output: 'row' expandDims { axes: 0 } }";
  private static final String COLUMN =
      "layers { input: 'x' output: 'column' expandDims { axes: 1 } }";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "layers { input: 'x' output: 'y' fillDynamic {} }",
        "layers { input: 'x' output: 'y' randomUniformDynamic { maxVal: 1 } }",
        "layers { input: 'x' output: 'r' reduceProd { reduceAll: true } }"
            + "layers { input: 'r' output: 'y' rangeDynamic { stepSizeValue: 1 } }"
      })
  void aSizeThatAnInputHoldsIsBounded(String layers) {
    try (Model model = TextNetworks.load(layers)) {
      assertPastTheLimit(() -> model.predictBlocking(Map.of("x", new float[] {40_000, 40_000})));
      assertThat(model.predictBlocking(Map.of("x", new float[] {2, 3})).tensor("y").size())
          .isEqualTo(6);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "layers { input: 'x' output: 'y' tile { reps: 40000 } }",
        "layers { input: 'x' output: 'y' constantPad { padAmounts: [0, 2000000000] } }",
        "layers { input: 'x' output: 'image' expandDims { axes: [0, 1, 2] } }"
            + "layers { input: 'image' output: 'y' upsample { scalingFactor: [200, 200] } }",
        ROW + COLUMN + "layers { input: ['row', 'column'] output: 'y' addBroadcastable: '' }",
        ROW + COLUMN + "layers { input: ['column', 'row'] output: 'y' batchedMatmul {} }",
        ROW + "layers { input: ['row', 'x'] output: 'y' gather {} }"
      })
  void aSizeThatGrowsWithAnInputIsBounded(String layers) {
    try (Model model = flexible(1, layers)) {
      assertPastTheLimit(() -> model.predictBlocking(zeros(40_000)));
    }
  }

  /** Each takes an image of one row, and has over 2^30 results if that is 4 million wide. */
  static Stream<Named<String>> growing() {
    String weights = "weights { floatValue: %s }".formatted(TextNetworks.packed(new float[300]));
    String convolution = "convolution { outputChannels: %s kernelChannels: 1 kernelSize: [%s, 1] ";
    String padding =
        "valid { paddingAmounts { borderAmounts { startEdgeSize: 299 endEdgeSize: 299 }"
            + " borderAmounts {} } } ";
    String turn = "layers { input: 'image' output: 'turned' transpose { axes: [0, 1, 3, 2] } }";
    String layer = "layers { input: 'image' output: 'y' ";
    return Stream.of(
        named("channels", layer + convolution.formatted(300, 1) + "valid {} " + weights + "}}"),
        named("padding", layer + convolution.formatted(1, 300) + padding + weights + "}}"),
        named(
            "a transposed kernel",
            layer
                + convolution.formatted(1, 300)
                + "isDeconvolution: true valid {} "
                + weights
                + "}}"),
        named("pooling", layer + "pooling { kernelSize: [300, 1] stride: [1, 1] " + padding + "}}"),
        named("joining", layer + "input: 'image' ".repeat(299) + "concatND { axis: 2 } }"),
        named("broadcasting", turn + layer + "input: 'turned' addBroadcastable: '' }"),
        named(
            "columns",
            turn
                + "layers { input: 'turned' output: 'y' batchedMatmul {"
                + " weightMatrixFirstDimension: 1 weightMatrixSecondDimension: 300 %s } }"
                    .formatted(weights)));
  }

  @ParameterizedTest
  @MethodSource("growing")
  void whatGrowsFromAFlexibleShapeIsBounded(String layers) {
    try (Model model = flexible(4, "layers { input: 'x' output: 'image' copy: '' }" + layers)) {
      assertBoundedByWidth(width -> model.predictBlocking(zeros(1, 1, 1, width)));
    }
  }

  @ParameterizedTest
  @MethodSource("growing")
  void whatGrowsFromAComputedShapeIsBounded(String layers) {
    String fill =
        "layers { input: 'x' output: 'plane' fillDynamic {} }"
            + "layers { input: 'plane' output: 'image' expandDims { axes: [0, 1] } }";
    try (Model model = TextNetworks.load(fill + layers)) {
      assertBoundedByWidth(width -> model.predictBlocking(Map.of("x", new float[] {1, width})));
    }
  }

  private static void assertBoundedByWidth(IntFunction<Prediction> predict) {
    for (int round = 0; round < 2; round++) {
      assertPastTheLimit(() -> predict.apply(4_000_000));
    }
    assertThat(predict.apply(300).tensor("y").size()).isEqualTo(300 * 300);
  }

  @ParameterizedTest
  @ValueSource(strings = {"never", "always"})
  void anEmptyInputCountsItsOtherDimensions(String oneDnn) {
    if (oneDnn.equals("always")) {
      Needs.oneDnn();
    }
    String layer = "layers { input: 'x' output: 'y' activation { ReLU: '' } }";
    try (Model model = OneDnn.with(oneDnn, () -> flexible(3, layer))) {
      assertThatThrownBy(() -> model.predictBlocking(zeros(0, 40_000, 40_000)))
          .hasMessageContaining("more than 1073741824 elements")
          .hasMessageNotContaining("Exception");
    }
  }

  @Test
  void aSizeThatTheModelStatesIsRefusedAtLoad() {
    assertPastTheLimit(() ->
        TextNetworks.load("layers { output: 'y' fillStatic { targetShape: [40000, 0, 40000] } }"));
  }

  @Test
  void anEmptySequenceFailsARecurrentLayer() {
    String layer =
        """
        layers { input: 'x' output: 'y' simpleRecurrent {
          inputVectorSize: 1 outputVectorSize: 1 sequenceOutput: true activation { tanh: '' }
          weightMatrix %s recursionMatrix %s } }
        """
            .formatted(ONE, ONE);
    try (Model model = flexible(5, layer)) {
      assertThatThrownBy(() -> model.predictBlocking(zeros(2, 0, 1, 1, 1)))
          .hasMessageEndingWith("simpleRecurrent \"y\" failed: its input is empty.");
    }
  }

  @Test
  void anEmptyRowCannotBeNormalized() {
    String layer =
        """
        layers { input: 'x' output: 'y' layerNormalization {
          normalizedShape: 1 gamma %s beta %s } }
        """
            .formatted(ONE, ONE);
    try (Model model = flexible(3, layer)) {
      assertThatThrownBy(() -> model.predictBlocking(zeros(1, 4, 0)))
          .hasMessageEndingWith("layerNormalization \"y\" failed: its input is empty.");
    }
  }

  @Test
  void aProductOfNoRowsWithTheBatchTransposedGivesNone() {
    String layers =
        """
        layers { input: 'x' output: 'rows' transpose { axes: [1, 0, 2] } }
        layers { output: 'w' fillStatic { targetShape: [3, 4, 2] } }
        layers { input: ['rows', 'w'] output: 'y' batchedMatmul {} }
        """;
    try (Model model = flexible(3, layers)) {
      assertThat(model.predictBlocking(zeros(0, 3, 4)).tensor("y").shape())
          .containsExactly(3, 0, 2);
    }
  }

  @Test
  void sortingNoRowsGivesNone() {
    try (Model model = flexible(2, "layers { input: 'x' output: 'y' argSort { axis: 1 } }")) {
      assertThat(model.predictBlocking(zeros(0, 3)).tensor("y").shape()).containsExactly(0, 3);
    }
  }

  @Test
  void aLongRunOfBreaksThatCannotHappenIsNotNesting() {
    String never = "layers { input: 'no' branch { ifBranch { layers { loopBreak: '' } } } }";
    String layers =
        """
        layers { output: 'no' loadConstantND { shape: 1 data { floatValue: %s } } }
        layers { input: 'x' output: 'y' copy: '' }
        layers { loop { maxLoopIterations: 1 bodyNetwork {
          %s layers { input: 'y' output: 'y' add { alpha: 1 } } } } }
        """
            .formatted(TextNetworks.packed(0), never.repeat(3000));
    try (Model model = TextNetworks.load(layers)) {
      assertThat(model.predictBlocking(zeros(2)).tensor("y").toFloatArray()).containsExactly(1, 1);
    }
  }

  @Test
  void aNetworkCannotDeclareAState() {
    String state = "state { name: 's' type { stateType { arrayType { shape: 1 } } } }";

    assertThatThrownBy(() -> TextNetworks.load(TextNetworks.X_TO_Y + state, ""))
        .hasMessageContaining("only an ML Program can have one");
  }

  @Test
  void aLowerLimitAlsoBoundsAFeatureVector(@TempDir Path folder) throws IOException {
    String text =
        """
        specificationVersion: 1 description {
          input { name: 'x' type { dictionaryType { int64KeyType: '' } } }
          output { name: 'y' type { multiArrayType { dataType: DOUBLE } } } }
        featureVectorizer { inputList { inputColumn: 'x' inputDimensions: 2000 } }
        """;
    Path model = folder.resolve("wide.mlmodel");
    Files.write(model, TextFormat.parse(text, ModelSpec.Model.class).toByteArray());
    List<String> options = List.of("-D" + Limits.ELEMENTS_PROPERTY + "=1000");

    Finished run =
        Finished.of(
            Finished.java(options, Main.class, "inspect", "--engine=portable", model.toString()));

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("malformed", "2000", "1000");
  }

  @Test
  void aPipelineCannotDeclareAState() throws TextFormat.ParseException {
    String text =
        """
        specificationVersion: 5 pipeline {} description {
          input { name: 'x' type { doubleType: '' } } output { name: 'x' type { doubleType: '' } }
          state { name: 's' type { stateType { arrayType { shape: 1 } } } } }
        """;
    byte[] pipeline = TextFormat.parse(text, ModelSpec.Model.class).toByteArray();

    assertThatThrownBy(() -> Model.load(pipeline, PORTABLE)).hasMessageContaining("with a state");
  }

  @Test
  void anArchiveWhoseTimesAreCutShortIsExplained() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("x").setLastModifiedTime(FileTime.fromMillis(0)));
    }
    byte[] archive = bytes.toByteArray();
    // The local header's extra field now claims three times, and holds one.
    archive[33] = 13;
    archive[35] = 7;

    Faults.requireExplained(catchThrowableOfType(ModelException.class, () -> Model.load(archive)));
  }

  @Test
  void aVectorIsNoImage() {
    String features =
        TextNetworks.X_TO_Y.replace(
            "multiArrayType { dataType: FLOAT32 }", "imageType { colorSpace: GRAYSCALE }");
    String network =
        "arrayInputShapeMapping: EXACT_ARRAY_MAPPING layers { input: 'x' output: 'y' copy: '' }";

    assertThatThrownBy(() -> TextNetworks.load(features, network))
        .hasMessageContaining("an image cannot be made of float32[2]");
  }

  @Test
  void aWindowThatIsAllPaddingIsRefusedAtLoad() {
    assertThatThrownBy(
            () -> flexible(4, "layers { input: 'x' output: 'y' lrn { localSize: 2000000000 } }"))
        .hasMessageContaining("over the limit of 1048576 elements");
  }

  @Test
  void anEmptyImageFailsATransposedConvolution() {
    String layer =
        """
        layers { input: 'x' output: 'y' convolution { isDeconvolution: true valid {}
          outputChannels: 1 kernelChannels: 1 kernelSize: [1, 2] weights { floatValue: %s } } }
        """
            .formatted(TextNetworks.packed(1, 1));
    try (Model model = flexible(4, layer)) {
      assertThatThrownBy(() -> model.predictBlocking(zeros(1, 1, 1, 0)))
          .hasMessageEndingWith("convolution \"y\" failed: its input is empty.");
    }
  }

  /** Lowering does not compute with floats, so only a later pass sees the shape. */
  @Test
  void aShapeThatOnlyFoldingShowsToBeWrongIsRefusedAtLoad() {
    Needs.oneDnn();
    String layers =
        """
        layers { output: 'c' loadConstantND { shape: 1 data { floatValue: %s } } }
        layers { input: 'c' output: 'shape' multiply { alpha: -2.5 } }
        layers { input: 'shape' output: 'y' fillDynamic {} }
        """
            .formatted(TextNetworks.packed(2));

    ModelException error =
        catchThrowableOfType(
            ModelException.class, () -> OneDnn.with("always", () -> TextNetworks.load(layers)));

    assertThat(error.stage()).isEqualTo(ModelException.Stage.LOAD);
    assertThat(error).hasMessageEndingWith("\"y\" failed: the shape [-5] is negative.");
  }

  @Test
  void paddingComesInPairs() {
    String layer = "layers { input: 'x' output: 'y' constantPad { padAmounts: [1, 1, 1] } }";

    assertThatThrownBy(() -> flexible(2, layer)).hasMessageContaining("two amounts for each axis");
  }

  @Test
  void aRangeFarBackwardsIsEmpty() throws IOException {
    try (FileSystem zip =
            FileSystems.newFileSystem(Seed.OPERATIONS.resolve("program-creation.zip"));
        Model model = Model.load(zip.getPath("range_1d-int/model.mlpackage"), PORTABLE)) {
      IntFunction<Prediction> from =
          start -> model.predictBlocking(Map.of("start", start, "end", -start, "step", 1));

      String output = model.description().outputs().get(0).name();
      assertThat(from.apply(2_000_000_000).tensor(output).size()).isZero();
      assertPastTheLimit(() -> from.apply(-2_000_000_000));
    }
  }

  @Test
  void anEmptyBatchFailsAttention() throws IOException {
    ModelSpec.Model.Builder network;
    try (FileSystem zip =
        FileSystems.newFileSystem(Seed.OPERATIONS.resolve("network-models.zip"))) {
      network =
          ModelSpec.Model.parseFrom(Files.readAllBytes(zip.getPath("attention/model.mlmodel")))
              .toBuilder();
    }
    ModelSpec.ArrayFeatureType.Builder x =
        network
            .getDescriptionBuilder()
            .getInputBuilder(0)
            .getTypeBuilder()
            .getMultiArrayTypeBuilder();
    x.clearShapeRange().getShapeRangeBuilder().addSizeRangesBuilder().setUpperBound(-1);
    for (long size : x.getShapeList().subList(1, 3)) {
      x.getShapeRangeBuilder().addSizeRangesBuilder().setLowerBound(size).setUpperBound(size);
    }
    try (Model model = Model.load(network.build().toByteArray(), PORTABLE)) {
      assertThatThrownBy(() -> model.predictBlocking(zeros(0, (int) x.getShape(1), 8)))
          .hasMessageEndingWith("its input is empty.");
    }
  }

  /** A back end that plans for each size trusts the shapes that inference has let through. */
  @Test
  void aMaskThatDoesNotFitFailsAttention() {
    ModelOptions options = PORTABLE.toBuilder().device(TestDevices.first()).build();
    try (Model model = Model.load(Fixtures.ROOT.resolve("transformer/model.mlpackage"), options)) {
      Map<String, Object> inputs = Map.of("ids", new int[1][1], "mask", new int[1][8]);

      assertThatThrownBy(() -> model.predictBlocking(inputs))
          .hasMessageContaining("the queries, keys, values and mask");
    }
  }

  private static Model flexible(int rank, String layers) {
    String shape =
        "shape: 1 ".repeat(rank)
            + "shapeRange { "
            + "sizeRanges { upperBound: -1 }".repeat(rank)
            + "}";
    return TextNetworks.load(
        TextNetworks.X_TO_Y.replace("shape: 2", shape),
        "arrayInputShapeMapping: EXACT_ARRAY_MAPPING " + layers);
  }

  private static Map<String, Tensor> zeros(int... shape) {
    return Map.of("x", Tensor.filled(DataType.FLOAT32, 0, shape));
  }

  private static void assertPastTheLimit(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(ModelException.class)
        .hasMessageContainingAll("the operation ", "more than 1073741824 elements");
  }
}
