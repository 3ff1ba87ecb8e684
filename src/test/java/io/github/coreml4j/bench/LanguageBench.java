package io.github.coreml4j.bench;

import static io.github.coreml4j.Precision.FULL;
import static io.github.coreml4j.Precision.REDUCED;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.github.coreml4j.Precision;
import io.github.coreml4j.testing.Continuation;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Times decoding beside ONNX Runtime's Java API and llama.cpp, and measures resident memory. {@code
 * bin/bench language} runs this.
 */
public final class LanguageBench {
  /** A file from {@code tools/run language}, and the line that it is best compared with. */
  private record Line(String name, String file, Precision precision, @Nullable Line peer) {
    Trial trial() {
      return file.endsWith(".onnx")
          ? new Trial(LanguageBenchmark.class, "theirs", Map.of("file", file), 1, ITERATION)
          : new Trial(
              LanguageBenchmark.class,
              "ours",
              Map.of("file", file, "precision", precision.name()),
              1,
              ITERATION);
    }

    void addWithPeers(Set<Line> lines) {
      if (peer != null) {
        peer.addWithPeers(lines);
      }
      lines.add(this);
    }

    long residentMegabytes() {
      List<String> options = List.of("-Xmx256m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
      ProcessBuilder child =
          Finished.java(options, LanguageBenchmark.class, file, precision.name());
      return Long.parseLong(Finished.outputOf(child).strip()) >> 20;
    }
  }

  /** A step is long, so the JIT needs seconds to see enough, and an iteration to span a text. */
  private static final TimeValue ITERATION = TimeValue.seconds(2);

  private static final Line EXPORT = new Line("ONNX Runtime float32", "float32.onnx", FULL, null);

  private LanguageBench() {}

  private static List<Line> lines() {
    Line exact = new Line("ONNX Runtime int4", "int4.onnx", FULL, null);
    Line coarse = new Line("ONNX Runtime int4 reduced", "int4-reduced.onnx", REDUCED, null);
    Line reduced = new Line("int4 reduced", "int4.mlpackage", REDUCED, coarse);
    return List.of(
        new Line("float32", "float32.mlpackage", FULL, EXPORT),
        new Line("float16", "float16.mlpackage", FULL, EXPORT),
        new Line("float16 sharded", "float16.milshards", FULL, EXPORT),
        new Line("int8 full", "int8.mlpackage", FULL, EXPORT),
        new Line("int8 reduced", "int8.mlpackage", REDUCED, EXPORT),
        new Line("int4 full", "int4.mlpackage", FULL, exact),
        reduced,
        new Line("int4 reduced cache-x16", "int4-long.mlpackage", REDUCED, reduced),
        new Line("int4 reduced functions", "int4-functions.mlpackage", REDUCED, reduced),
        new Line("int4 reduced sharded", "int4.milshards", REDUCED, reduced));
  }

  /** The arguments choose lines, as {@link Row#isChosenBy} says. */
  public static void main(String[] arguments) throws IOException, RunnerException {
    String groups = String.join(" ", arguments);
    Set<Line> lines = new LinkedHashSet<>(List.of(EXPORT));
    for (Line line : lines()) {
      if (new Row(line.name(), line.trial(), List.of()).isChosenBy(groups, "language")) {
        line.addWithPeers(lines);
      }
    }
    Map<Trial, Double> micros = Bench.time(lines.stream().map(Line::trial).toList());
    System.out.printf(
        "%-26s %9s %12s %11s   %s%n",
        "", "tokens/s", "resident, MB", "vs. float32", "vs. its peer");
    for (Line line : lines) {
      double own = micros.get(line.trial());
      Line peer = line.peer();
      System.out.printf(
          Locale.ROOT,
          "%-26s %9.1f %12d %10.2fx   %s%n",
          line.name(),
          1e6 / own,
          line.residentMegabytes(),
          micros.get(EXPORT.trial()) / own,
          peer == null
              ? ""
              : String.format(
                  Locale.ROOT, "%.2fx %s", micros.get(peer.trial()) / own, peer.name()));
    }
    for (String type : List.of("F16", "Q8_0", "Q4_0")) {
      if (new Row("llama.cpp " + type, EXPORT.trial(), List.of()).isChosenBy(groups, "language")) {
        printLlamaCpp(type, micros.get(EXPORT.trial()));
      }
    }
  }

  private static void printLlamaCpp(String type, double exportMicros) throws IOException {
    if (!Needs.isOnPath("llama-bench")) {
      System.err.println("Skipping llama.cpp " + type + ": llama-bench is not on the path.");
      return;
    }
    Path file = Files.createTempFile("smollm2", ".gguf");
    try {
      String source = Continuation.file("float16.gguf").toString();
      // Without --pure the embeddings would keep 8 bits, unlike those of the other lines.
      Finished.outputOf(
          new ProcessBuilder("llama-quantize", "--pure", source, file.toString(), type));
      String options =
          "-p 0 -n %s -t %s -o json"
              .formatted(LanguageBenchmark.STEPS, Runtime.getRuntime().availableProcessors());
      List<String> command = new ArrayList<>(List.of("llama-bench", "-m", file.toString()));
      command.addAll(List.of(options.split(" ")));
      JsonElement runs = JsonParser.parseString(Finished.of(new ProcessBuilder(command)).out());
      double rate = runs.getAsJsonArray().get(0).getAsJsonObject().get("avg_ts").getAsDouble();
      System.out.printf(
          Locale.ROOT,
          "%-26s %9.1f %12s %10.2fx%n",
          "llama.cpp " + type,
          rate,
          "",
          rate * exportMicros / 1e6);
    } finally {
      Files.delete(file);
    }
  }
}
