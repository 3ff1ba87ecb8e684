package io.github.coreml4j.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.testing.Fixtures;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files were written by NumPy. */
class NpyTest {
  private static final Path FOLDER = Fixtures.ROOT.resolve("npy");
  private static final Set<String> SPECIAL =
      Set.of("bool.npy", "scalar.npy", "string.npy", "complex.npy", "object.npy");

  static List<Path> oneToSix() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .filter(file ->
              file.toString().endsWith(".npy") && !SPECIAL.contains(file.getFileName().toString()))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("oneToSix")
  void everyTypeOrderAndVersionReadsAlike(Path file) throws IOException {
    assertThat(Npy.read(file).to(DataType.INT32))
        .isEqualTo(Tensor.of(new int[] {1, 2, 3, 4, 5, 6}, 2, 3));
  }

  @Test
  void readsTruthValuesScalarsAndArchives() throws IOException {
    assertThat(Npy.read(FOLDER.resolve("bool.npy")).toIntArray()).containsExactly(1, 0, 1, 0, 1, 0);
    assertThat(Npy.read(FOLDER.resolve("scalar.npy")).toIntArray()).containsExactly(7);
    for (String name : List.of("stored.npz", "compressed.npz")) {
      assertThat(Npz.read(FOLDER.resolve(name)))
          .containsOnlyKeys("a", "b")
          .containsEntry("a", Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"string.npy", "complex.npy", "object.npy"})
  void refusesWhatIsNotRealNumbers(String name) {
    assertThatThrownBy(() -> Npy.read(FOLDER.resolve(name)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("real numbers");
  }

  @Test
  void anArchiveMayBeEmpty(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("none.npz");
    new ZipOutputStream(Files.newOutputStream(file)).close();

    assertThat(Npz.read(file)).isEmpty();
  }

  @Test
  void aFileCutAnywhereIsRefused() throws IOException {
    byte[] whole = Files.readAllBytes(FOLDER.resolve("f4.npy"));
    for (int length = 0; length < whole.length; length++) {
      InputStream cut = new ByteArrayInputStream(whole, 0, length);
      assertThatThrownBy(() -> Npy.read(cut)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"f2.npy", "f4.npy", "f8.npy", "i1.npy", "i4.npy"})
  void writesTheBytesThatNumPyWrites(String name) throws IOException {
    ByteArrayOutputStream written = new ByteArrayOutputStream();

    Npy.write(Npy.read(FOLDER.resolve(name)), written);

    assertThat(written.toByteArray()).isEqualTo(Files.readAllBytes(FOLDER.resolve(name)));
  }
}
