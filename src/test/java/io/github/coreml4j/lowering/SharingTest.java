package io.github.coreml4j.lowering;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.GoldenCase;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelSource;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Value;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Back ends keep one copy of equal constants, which is how functions share decoded weights. */
class SharingTest {
  private static List<Constant> constants(ModelFile file) {
    return ProgramLowering.lower(file, file.specification(), Optional.empty())
        .graph()
        .nodes()
        .stream()
        .flatMap(node -> node.inputs().stream())
        .map(Value::constant)
        .filter(constant -> constant != null && constant.count() > 16)
        .toList();
  }

  @Test
  void compressedWeightsAreEqualEachTimeThatTheyAreLowered() throws IOException {
    int compared = 0;
    Path suite = Path.of("src/test/resources/operations/program-compression.zip");
    try (FileSystem zip = FileSystems.newFileSystem(suite)) {
      for (GoldenCase each : GoldenCase.findAll(zip.getPath("/"))) {
        try (ModelSource source = ModelSource.open(each.folder().resolve("model.mlpackage"));
            ModelFile file = ModelFile.read(source)) {
          List<Constant> first = constants(file);
          assertThat(constants(file)).as("%s", each).isEqualTo(first);
          compared += first.size();
        }
      }
    }
    assertThat(compared).isGreaterThan(10);
  }
}
