package io.github.coreml4j.portable;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Precision;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.lowering.Lowered;
import io.github.coreml4j.lowering.ProgramLowering;
import io.github.coreml4j.ort.OrtBackend;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
    Path cases = Path.of("src/test/resources/operations/program-" + family + ".zip");
    try (FileSystem zip = FileSystems.newFileSystem(cases);
        ModelSource source = ModelSource.open(zip.getPath(name, "model.mlpackage"));
        ModelFile file = ModelFile.read(source)) {
      Lowered lowered = ProgramLowering.lower(file, file.specification(), Optional.empty());
      Graph graph = OrtBackend.fuse(Compiled.rewrite(lowered, true).graph(), Precision.FULL);

      // The choice of how to check a mask has two results, and does not count as a branch here.
      assertThat(usualNodes(graph))
          .filteredOn(
              node -> !(node.primitive() instanceof Control.Branch) || node.outputs().size() != 2)
          .extracting(node -> node.primitive().getClass().getSimpleName())
          .contains(made)
          .doesNotContain(gone);
    }
  }

  /** A graph that only chooses between two copies of itself has the causal one first. */
  private static List<Node> usualNodes(Graph graph) {
    return graph.nodes().get(graph.nodes().size() - 1).primitive() instanceof Control.Branch branch
        ? branch.whenTrue().nodes()
        : graph.nodes();
  }
}
