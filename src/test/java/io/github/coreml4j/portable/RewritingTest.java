package io.github.coreml4j.portable;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Steering;
import io.github.coreml4j.device.conformance.TestDevices;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.lowering.Lowered;
import io.github.coreml4j.lowering.ProgramLowering;
import io.github.coreml4j.ort.OrtBackend;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Shows that the recorded cases for fusions reach the fused forms, whose answers they then check.
 */
class RewritingTest {
  @ParameterizedTest
  @CsvSource({
    "fusions, softmax-encoder, SelfAttention, Softmax",
    "fusions, softmax-encoder, ResidualNorm, Softmax",
    "fusions, softmax-shared-keys, Attention, Softmax",
    "fusions, layer_norm-offset, ResidualNorm, Softmax",
    "fusions, sigmoid_hard-hard-swish, HardSigmoid, Select",
    "language, llama-float16, GroupQuery, Read",
    "language, llama-float32, GroupQuery, Write",
    "language, llama-int4, GroupQuery, Tile",
    "language, llama-layered, GroupQuery, Read",
    "language, llama-single, GroupQuery, Branch",
    "language, llama-float16, RmsNorm, Softmax",
    "language, llama-float16, SumNorm, Branch",
    "language, llama-int4, Gate, Unary",
    "language, norm-plain, RmsNorm, Reduce",
    "language, norm-divided, RmsNorm, Reduce",
    "language, norm-rms_norm, RmsNorm, Reduce",
    "states, rows, Write, Update",
    "states, earlier, Write, Update",
    "states, strided, Write, Update"
  })
  void fuses(String family, String name, String made, String gone) throws IOException {
    rewritten(
        family,
        name,
        true,
        graph ->
            assertThat(usualNodes(OrtBackend.fuse(graph, Precision.FULL)))
                .extracting(node -> node.primitive().getClass().getSimpleName())
                .contains(made)
                .doesNotContain(gone));
  }

  /** Anything else that changed from step to step would cost a new plan for each token. */
  @ParameterizedTest
  @CsvSource({"cpu, llama-float16", "cpu, llama-layered", "gpu, llama-int4", "gpu, llama-layered"})
  void aDecodersLayersAreOnePartThatNoPositionSteers(String device, String name)
      throws IOException {
    boolean onCpu = device.equals("cpu");
    if (onCpu) {
      Needs.oneDnn();
    }
    ModelOptions options =
        ModelOptions.builder().device(onCpu ? device : TestDevices.first()).build();
    rewritten(
        "language",
        name,
        onCpu,
        graph -> {
          try (Backends backends =
                  OneDnn.with(onCpu ? "always" : "never", () -> Backends.of(graph, options));
              Folding folding = new Folding()) {
            List<Graph> parts =
                Partition.of(folding.fold(graph, backends.fallback()), backends).pieces().stream()
                    .filter(piece -> !piece.backend().equals(backends.fallback()))
                    .map(Partition.Piece::graph)
                    .toList();

            assertThat(parts).filteredOn(part -> !Stateful.statesOf(part).isEmpty()).hasSize(1);
            for (Graph part : parts) {
              Steering steering = new Steering(part);
              assertThat(part.inputs()).noneMatch(steering::steers);
              // The mask goes to the two layers, and nothing asks for its shape.
              assertThat(part.inputs())
                  .filteredOn(x -> x.rank() == 4)
                  .allMatch(x ->
                      x.shape().isKnown()
                          || (steering.isPerStep(x) && new Links(part).uses(x) == 2));
            }
          }
        });
  }

  private static void rewritten(String family, String name, boolean onCpu, Consumer<Graph> check)
      throws IOException {
    Path cases = Path.of("src/test/resources/operations/program-" + family + ".zip");
    try (FileSystem zip = FileSystems.newFileSystem(cases);
        ModelSource source = ModelSource.open(zip.getPath(name, "model.mlpackage"));
        ModelFile file = ModelFile.read(source)) {
      Lowered lowered = ProgramLowering.lower(file, file.specification(), Optional.empty());
      check.accept(Compiled.rewrite(lowered, true, onCpu).graph());
    }
  }

  /** A graph that only chooses between two copies of itself has the causal one first. */
  private static List<Node> usualNodes(Graph graph) {
    return graph.nodes().getLast().primitive() instanceof Control.Branch branch
        ? branch.whenTrue().nodes()
        : graph.nodes();
  }
}
