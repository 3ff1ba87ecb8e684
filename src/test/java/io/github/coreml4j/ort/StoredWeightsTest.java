package io.github.coreml4j.ort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.lowering.ProgramLowering;
import io.github.coreml4j.ort.proto.Onnx;
import io.github.coreml4j.testing.Errors;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The recorded cases check the answers. This shows which kernels give them. */
class StoredWeightsTest {
  private static final Path CASES = Path.of("src/test/resources/operations/program-language.zip");

  @ParameterizedTest
  @CsvSource({
    "linear-int4-5x3, FULL, 2, 1",
    "linear-uint4-1x1, FULL, 2, 1",
    "linear-int4-5x6, REDUCED, 2, 4",
    "linear-int8-5x1, FULL, 0, 0",
    "linear-int8-5x1, REDUCED, 2, 4",
    "linear-uint8-5x3, REDUCED, 2, 4"
  })
  void productsRoundTheirInputOnlyAtReducedPrecision(
      String name, Precision precision, int products, long level) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(CASES);
        ModelSource source = ModelSource.open(zip.getPath(name, "model.mlpackage"));
        ModelFile file = ModelFile.read(source);
        Initializers initializers = new Initializers()) {
      Graph graph = ProgramLowering.lower(file, file.specification(), Optional.empty()).graph();
      List<Onnx.Node> nodes =
          OnnxWriter.write(graph, initializers, precision).model().getGraph().getNodeList();

      assertThat(nodes).extracting(Onnx.Node::getOpType).contains("GatherBlockQuantized");
      assertThat(nodes.stream().flatMap(node -> node.getAttributeList().stream()))
          .filteredOn(attribute -> attribute.getName().equals("accuracy_level"))
          .extracting(Onnx.Attribute::getI)
          .isEqualTo(Collections.nCopies(products, level));
      assertAnswers(zip.getPath(name), precision);
    }
  }

  private static void assertAnswers(Path folder, Precision precision) {
    ModelOptions options =
        ModelOptions.builder().engine(Engine.PORTABLE).precision(precision).build();
    try (Model model = Model.load(folder.resolve("model.mlpackage"), options)) {
      Map<String, Object> inputs =
          new HashMap<>(Cli.read(folder.resolve("inputs-1.npz"), List.of()));
      Prediction got = model.predictBlocking(inputs);
      Cli.read(folder.resolve("expected-1.npz"), List.of())
          .forEach((output, expected) ->
              assertThat(Errors.relative(got.tensor(output), (Tensor) expected)).isLessThan(2e-2));

      inputs.put("rows", new int[][] {{0, 5, 0}});
      assertThatThrownBy(() -> model.predictBlocking(inputs)).hasMessageContaining("bounds");
    }
  }
}
