package io.github.coreml4j.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Engine;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.cases.ValueFiles;
import io.github.coreml4j.format.Folders;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Jazzer's target for every format that the library parses itself. An input's first byte chooses
 * one file of one recorded case, and the rest replace that file's contents.
 */
public final class Parsers {
  private static final int FILES_PER_KIND = 8;
  private static final int MAX_BYTES = 4096;

  /** Watching the generated messages and the libraries too would take most of the time. */
  private static final String WATCHED =
      String.join(File.pathSeparator, "io.github.coreml4j.format.*", "io.github.coreml4j.cases.*");

  private static final ModelOptions OPTIONS =
      ModelOptions.builder().engine(Engine.PORTABLE).threads(1).build();

  private interface Reading {
    void read(byte[] contents) throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sample(String kind, byte[] contents, Reading reading) {}

  private static List<Sample> samples = List.of();

  private Parsers() {}

  /** Takes a folder to work in, then Jazzer's options. What it finds is written to that folder. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Path.of(arguments[0]);
    Folders.delete(folder.resolve("seeds"));
    samples = samples(Seed.unpackAll(folder.resolve("seeds")), folder.resolve("seeds"));
    Path corpus = Files.createDirectories(folder.resolve("corpus"));
    for (int i = 0; i < samples.size(); i++) {
      byte[] contents = samples.get(i).contents();
      Files.write(
          corpus.resolve("sample-" + i),
          ByteBuffer.allocate(1 + contents.length).put((byte) i).put(contents).array());
    }
    Stream<String> own =
        Stream.of(
            "--target_class=" + Parsers.class.getName(),
            "--instrumentation_includes=" + WATCHED,
            "--custom_hook_includes=" + WATCHED,
            "--reproducer_path=" + folder,
            "-artifact_prefix=" + folder + "/",
            "-max_len=" + 2 * MAX_BYTES,
            "-timeout=60",
            // The heap has a cap. This limit would count the peak of the process that started us.
            "-rss_limit_mb=0",
            corpus.toString());
    Jazzer.main(Stream.concat(own, Stream.of(arguments).skip(1)).toArray(String[]::new));
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length > 0) {
      Sample sample = samples.get(Byte.toUnsignedInt(input[0]) % samples.size());
      try {
        sample.reading().read(Arrays.copyOfRange(input, 1, input.length));
      } catch (ModelException e) {
        Faults.requireExplained(e);
      }
    }
  }

  private static List<Sample> samples(List<Seed> seeds, Path folder) throws IOException {
    List<Sample> all = new ArrayList<>();
    for (Seed seed : seeds) {
      ModelOptions options = seed.options(OPTIONS);
      seed.files()
          .forEach((file, old) ->
              all.add(
                  new Sample(
                      file.getFileName().toString(),
                      old,
                      contents -> seed.loadWith(file, contents, options).close())));
      all.add(
          values(
              seed.inputs(),
              () ->
                  ValueFiles.readAll(
                      seed.inputs(), Model.describe(seed.model(), options).inputs())));
    }
    FeatureType array = new FeatureType.Array(DataType.FLOAT64, new Shapes.Unspecified());
    for (Path file : Seed.filesIn(folder.resolve("fixtures/npy"))) {
      if (file.toString().endsWith(".npy")) {
        all.add(values(file, () -> ValueFiles.read(file, array)));
      }
    }
    all.add(
        new Sample(
            "zip",
            zipped(folder.resolve("fixtures/inline")),
            contents -> Model.load(contents, OPTIONS).close()));
    return all.stream()
        .filter(sample -> sample.contents().length <= MAX_BYTES)
        .collect(Collectors.groupingBy(Sample::kind, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(Parsers::spread)
        .toList();
  }

  private static Stream<Sample> spread(List<Sample> kind) {
    int count = Math.min(kind.size(), FILES_PER_KIND);
    return IntStream.range(0, count).mapToObj(i -> kind.get(i * kind.size() / count));
  }

  private interface ValueReading {
    void read() throws IOException;
  }

  private static Sample values(Path file, ValueReading reading) throws IOException {
    return new Sample(
        file.toString().substring(file.toString().lastIndexOf('.')),
        Files.readAllBytes(file),
        contents -> {
          Files.write(file, contents);
          try {
            reading.read();
          } catch (IllegalArgumentException | IOException e) {
            // This is how the package refuses. A subclass comes from the JDK, unexplained.
            if (e instanceof NumberFormatException) {
              throw e;
            }
          }
        });
  }

  private static byte[] zipped(Path folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Path file : Seed.filesIn(folder)) {
        ZipEntry entry = new ZipEntry(folder.relativize(file).toString());
        entry.setTime(0);
        zip.putNextEntry(entry);
        Files.copy(file, zip);
      }
    }
    return bytes.toByteArray();
  }
}
