package io.github.coreml4j.cli;

import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.ModelOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = "Time a model with each choice of compute units, and compare the answers.")
final class BenchCommand extends InputCommand {
  private static final int MAX_CALLERS = 1024;
  private static final int MAX_SECONDS = 86_400;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "A .npz or .json file with inputs by name. The rest are random.")
  @Nullable Path inputFile;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "How long to measure latency, and then throughput. The default is 2.")
  double seconds = 2;

  @Option(
      names = "--callers",
      paramLabel = "N",
      description = "How many threads ask at once for throughput. The default is 4.")
  int callers = 4;

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description =
          "How long a choice may take, besides the measuring, before it counts as hung. The default is 300.")
  double timeout = 300;

  @Option(
      names = "--tolerance",
      paramLabel = "SHARE",
      description = "How far answers may differ, over their largest value. The default is 0.05.")
  double tolerance = 0.05;

  /** The main class of the child processes. */
  Class<?> trial = Trial.class;

  Duration duration() {
    return ofSeconds(seconds);
  }

  private static Duration ofSeconds(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    requireUsage();
    ModelOptions options = flags.options();
    List<Outcome> outcomes = new ArrayList<>();
    for (ComputeUnits units :
        flags.namesComputeUnits
            ? List.of(options.computeUnits())
            : List.of(ComputeUnits.values())) {
      err().println("Timing " + ModelFlags.spelling(units) + "...");
      try (TrialProcess process = new TrialProcess(trial, units, originalArguments())) {
        // Half a period of warming up comes before the two that count.
        outcomes.add(process.await(ofSeconds(timeout + 2.5 * seconds)));
      }
    }
    requireModelRuns(outcomes);
    BenchReport report = new BenchReport(outcomes, tolerance, callers);
    if (json) {
      JsonLines.print(report.json(), out());
    } else {
      report.print(out());
    }
    return report.flagged().isEmpty() ? 0 : 1;
  }

  private void requireUsage() {
    checkAssignments();
    if (!(seconds > 0 && seconds <= MAX_SECONDS && timeout > 0 && timeout <= MAX_SECONDS)) {
      throw usage("--seconds and --timeout must be above 0, and at most " + MAX_SECONDS + ".");
    }
    if (callers < 1 || callers > MAX_CALLERS) {
      throw usage("--callers must be from 1 to " + MAX_CALLERS + ".");
    }
    if (Double.isNaN(tolerance) || tolerance < 0) {
      throw usage("--tolerance must be at least 0.");
    }
    if (inputFile != null && TableRun.takes(inputFile)) {
      throw usage(
          "bench repeats one prediction, so --input takes a .npz or .json file, not a table or a folder.");
    }
    Stream.of(modelPath, inputFile)
        .filter(Objects::nonNull)
        .forEach(file -> Failure.onDisk(file, file::toRealPath));
  }

  /** An error that every choice has is the model's, and is told once. */
  private static void requireModelRuns(List<Outcome> outcomes) {
    String problem = outcomes.get(0).problem();
    if (outcomes.stream()
        .allMatch(outcome ->
            outcome.status() == Outcome.Status.FAILED && outcome.problem().equals(problem))) {
      throw new Failure(problem);
    }
  }
}
