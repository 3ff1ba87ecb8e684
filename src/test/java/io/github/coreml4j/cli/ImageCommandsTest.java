package io.github.coreml4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonPrimitive;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureValues;
import io.github.coreml4j.Image;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageCommandsTest {
  private static final Path IMAGES = Fixtures.ROOT.resolve("images");
  private static final Path DETECTOR = Fixtures.model("detector");
  private static final Path SCALER = Fixtures.model("image-gray");

  @TempDir Path folder;

  private Path plain(String name, int level) throws IOException {
    byte[] pixels = new byte[90 * 30];
    Arrays.fill(pixels, (byte) level);
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, Image.of(Image.Format.GRAY, 90, 30, ByteBuffer.wrap(pixels)).toPng());
  }

  @Test
  void printsDetectionsInThePhotosPixels() throws IOException {
    String white = "image=" + plain("white.png", 255);

    assertThat(Cli.run("predict", DETECTOR, white).out())
        .isEqualToIgnoringNewLines("detections  square: 0.75  at x 0, y 0, width 90, height 30");
    assertThat(Cli.run("predict", DETECTOR, white, "--resize", "center-crop", "--json").out())
        .contains(
            "\"confidence\":",
            "\"detections\":[{\"label\":\"square\",\"score\":0.75,\"x\":22.5",
            "\"width\":45.0");
    assertThat(Cli.run("predict", DETECTOR, "image=" + plain("black.png", 0)).out())
        .contains("none");
  }

  @Test
  void writesAnImageOutputAsPng() throws IOException {
    Path file = folder.resolve("out.png");

    Cli.run("predict", SCALER, "image=" + plain("in.png", 100), "--output", file);

    assertThat(Image.read(file)).hasToString("9x6 GRAY image");
    assertThat(Image.read(file).pixels().get(53)).isEqualTo((byte) 150);
  }

  @Test
  void aFolderGivesARowAndAFileForEachImage() throws IOException {
    plain("in/b.PNG", 20);
    plain("in/a/deep.png", 40);
    Files.writeString(folder.resolve("in/._b.png"), "what macOS leaves in a zip");
    Files.writeString(folder.resolve("in/notes.txt"), "no image");
    Path table = folder.resolve("in/out.csv");

    // The second run must not take the first one's results for inputs.
    for (int run = 0; run < 2; run++) {
      assertThat(
              Cli.run("predict", SCALER, "--input", folder.resolve("in"), "--output", table).err())
          .contains("2 rows");
    }

    List<String> lines = Files.readAllLines(table);
    assertThat(lines.get(0)).startsWith("file,seen[0],").endsWith("seen[53],scaled");
    assertThat(lines.get(1))
        .startsWith(Path.of("a/deep.png") + ",40.0,")
        .endsWith(",out-images/1-scaled.png");
    assertThat(Image.read(folder.resolve("in/out-images/2-scaled.png")).pixels().get())
        .isEqualTo((byte) 30);
  }

  @Test
  void aBadImageIsNamedAndNothingIsWritten() throws IOException {
    for (int i = 0; i < 9; i++) {
      plain("in/" + i + ".png", 1);
    }
    Files.write(
        folder.resolve("in/cut.jpg"),
        Arrays.copyOf(Files.readAllBytes(IMAGES.resolve("rgb.jpg")), 700));

    Finished run =
        Cli.run(
            "predict",
            SCALER,
            "--input",
            folder.resolve("in"),
            "--output",
            folder.resolve("out.csv"));

    assertThat(run.err()).contains("cut.jpg", "truncated");
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Test
  void tablesAndJsonNameImagesBesideThemselves() throws IOException {
    plain("white.png", 255);
    Path table = Files.writeString(folder.resolve("rows.csv"), "Image\nwhite.png\n");
    Path json = Files.writeString(folder.resolve("in.json"), "{\"image\": \"white.png\"}");

    assertThat(Cli.run("predict", DETECTOR, "--input", table).out())
        .startsWith("Image,detections\nwhite.png,\"[{")
        .contains("square");
    assertThat(Cli.run("predict", DETECTOR, "--input", json).out()).contains("square");
    assertThat(Cli.run("predict", DETECTOR, "--input", folder, "--json").out())
        .startsWith("[{\"file\":\"white.png\",");
  }

  @Test
  void jsonNamesNoImageOutsideItsFolder() throws IOException {
    Path image = plain("white.png", 255);
    Path json = Files.createDirectory(folder.resolve("inner")).resolve("in.json");
    FeatureType type = Model.describe(DETECTOR, ModelOptions.defaults()).input("image").type();
    Files.createSymbolicLink(json.resolveSibling("link.png"), image);
    Files.createSymbolicLink(json.resolveSibling("up"), folder);

    for (String name :
        List.of(
            "\"../white.png\"",
            "\"link.png\"",
            "\"up/white.png\"",
            new JsonPrimitive(image.toString()).toString())) {
      Files.writeString(json, "{\"image\": " + name + "}");
      assertThat(Cli.run("predict", DETECTOR, "--input", json).err()).contains("own folder");
      assertThatThrownBy(() -> FeatureValues.parse(name, type)).hasMessageContaining("own folder");
    }
  }

  @Test
  void aFoldersFileNamesKeepTheirSpaces() throws IOException {
    plain(" white.png", 255);

    assertThat(Cli.run("predict", DETECTOR, "--input", folder).out()).contains("square");
  }
}
