package io.github.coreml4j.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.ShardManifest;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BundlesTest {
  private static final ModelOptions PORTABLE =
      ModelOptions.builder().engine(Engine.PORTABLE).build();

  @TempDir Path folder;
  private Path bundle;

  @BeforeEach
  void copyTheFixture() throws IOException {
    bundle = Fixtures.copy("shards", folder);
  }

  private void assertRefused(String... words) {
    long before = NativeMemory.outstandingBytes();
    assertThatThrownBy(() -> Model.load(bundle, PORTABLE))
        .isInstanceOf(ModelException.class)
        .hasMessageStartingWith("model.milshards: ")
        .hasMessageContainingAll(words);
    assertThat(NativeMemory.outstandingBytes()).isLessThanOrEqualTo(before);
  }

  private static JsonObject shard(JsonObject manifest, String list, int index) {
    return manifest.getAsJsonArray(list).get(index).getAsJsonObject();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kind         | "other" | "kind" must be "milshards" but is "other"
          kind         | null    | "kind" must be "milshards" but is missing
          version      | "1"     | "version" must be a whole number but is "1"
          version      | 2       | has the version 2, but only version 1 is known
          version      | null    | "version" must be 1 but is missing
          num_layers   | 4       | No part has the layers from 3 up to 4
          vocab_size   | 4       | "head_shards" reaches 5, but "vocab_size" is 4
          seq          | 1.5     | "seq" must be a whole number but is 1.5
          embed        | "yes"   | "embed" must be true or false
          layer_shards | {}      | "layer_shards" must be a list
          layer_shards | [3]     | needs a "file" and rising "layers"
          """)
  void refusesAField(String name, String value, String words) throws IOException {
    Fixtures.editManifest(bundle, manifest -> manifest.add(name, JsonParser.parseString(value)));
    assertRefused("manifest.json", words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          layer_shards | 0 | layers | [1, 2]           | No part has the layers from 0 up to 1
          layer_shards | 0 | layers | [0, 1]           | No part has the layers from 1 up to 2
          layer_shards | 1 | layers | [1, 3]           | second.mlpackage overlaps the part before it
          head_shards  | 1 | rows   | [3, 5]           | No part has the rows from 2 up to 3
          head_shards  | 1 | rows   | [5, 2]           | rising "rows"
          head_shards  | 1 | file   | "low.mlpackage"  | its rows call for float32[1, 3, 2, 1]
          layer_shards | 0 | file   | "low.mlpackage"  | second.mlpackage: it takes "x" as float16
          layer_shards | 0 | file   | "gone.mlpackage" | gone.mlpackage: it is missing
          layer_shards | 0 | file   | "../model.zip"   | lies outside the model's folder
          layer_shards | 0 | file   | "."              | it is a bundle itself
          """)
  void refusesAShard(String list, int index, String name, String value, String words)
      throws IOException {
    Fixtures.editManifest(
        bundle, manifest -> shard(manifest, list, index).add(name, JsonParser.parseString(value)));
    assertRefused(words);
  }

  @Test
  void refusesAPartThatIsOutsideByItsPathOrByALink() throws IOException {
    Path outside = Files.move(bundle.resolve("first.mlpackage"), folder.resolve("a.mlpackage"));
    Files.createSymbolicLink(bundle.resolve("first.mlpackage"), outside);
    assertRefused("first.mlpackage: it is a link that leaves the model's folder");

    Fixtures.editManifest(
        bundle, manifest -> shard(manifest, "layer_shards", 0).addProperty("file", "" + outside));
    assertRefused("lies outside the model's folder");
  }

  @Test
  void refusesATruncatedManifestAndOneWithoutParts() throws IOException {
    Files.writeString(bundle.resolve("manifest.json"), "{\"kind\": \"milsh");
    assertRefused("manifest.json is not valid JSON at line 1", "truncated");

    Files.writeString(bundle.resolve("manifest.json"), "{\"kind\": \"milshards\", \"version\": 1}");
    assertRefused("lists 0 parts");
  }

  @Test
  void aManifestReadsAsWindowsSavesIt() throws IOException {
    ModelDescription clean = Model.describe(bundle, PORTABLE);
    Path file = bundle.resolve("manifest.json");
    Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));

    assertThat(Model.describe(bundle, PORTABLE)).isEqualTo(clean);
  }

  @Test
  void aSlipInTypingIsPlacedWhateverTheFolderIsCalled() throws IOException {
    Files.writeString(bundle.resolve("manifest.json"), "{\n\"kind\": \"milshards\",\n}");
    assertRefused("manifest.json", "line 3 column 2");

    Path renamed = Files.move(bundle, folder.resolve("weights"));
    assertThatThrownBy(() -> Model.load(renamed, PORTABLE))
        .hasMessageContainingAll("manifest.json", "line 3 column 2");
  }

  @Test
  void aBundleIsKnownByItsKindUnderAnyNameAndInAZip() throws IOException {
    Path archive = folder.resolve("bundle.zip");
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", true));
        Stream<Path> files = Files.walk(bundle)) {
      for (Path file : files.toList()) {
        Files.copy(file, zip.getPath("weights", bundle.relativize(file).toString()));
      }
    }

    assertThat(Model.describe(archive, PORTABLE).shards().orElseThrow().layerShards())
        .extracting(ShardManifest.Shard::end)
        .containsExactly(2, 3);
  }

  /** This is what a file system that ignores case shows. */
  @Test
  void aPackageWhoseManifestAnswersToBothNamesIsNoBundle() throws IOException {
    Path part = bundle.resolve("low.mlpackage");
    Files.write(part.resolve("manifest.json"), Files.readAllBytes(part.resolve("Manifest.json")));

    assertThat(Model.describe(part, PORTABLE).shards()).isEmpty();
  }
}
