package io.github.coreml4j.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Times coreml4j beside ONNX Runtime's Java API, and prints the ratios. {@code bin/bench} runs
 * this.
 */
public final class Bench {
  private static final int ROUNDS = Integer.getInteger("rounds", 3);

  private Bench() {}

  /** Each suite's rows, by a word that chooses them all. */
  private static Map<String, List<Row>> suites() {
    Map<String, List<Row>> suites = new LinkedHashMap<>();
    suites.put("networks", NetworkRows.rows());
    suites.put("loads", LoadBenchmark.rows());
    suites.put("calls", CallRows.rows());
    suites.put("estimators", EstimatorBenchmark.rows());
    suites.put("photos", PhotoBenchmark.rows());
    return suites;
  }

  /** The arguments choose rows, as {@link Row#isChosenBy} says. */
  public static void main(String[] arguments) throws RunnerException {
    String groups = String.join(" ", arguments);
    Map<List<Trial>, List<Row>> byPeer = new LinkedHashMap<>();
    suites()
        .forEach((suite, rows) ->
            rows.stream()
                .filter(row -> row.isChosenBy(groups, suite))
                .forEach(row ->
                    byPeer.computeIfAbsent(row.peers(), peers -> new ArrayList<>()).add(row)));
    if (byPeer.isEmpty()) {
      System.err.println("No row has the words \"" + groups + "\". The suites and their rows are:");
      suites()
          .forEach(
              (suite, rows) -> rows.forEach(row -> System.err.println(suite + " " + row.name())));
      System.exit(2);
    }
    System.out.printf("%-44s %14s %16s %7s%n", "", "coreml4j, us", "ONNX Runtime, us", "speed");
    Map<String, Double> speeds = new HashMap<>();
    for (Map.Entry<List<Trial>, List<Row>> group : byPeer.entrySet()) {
      List<Trial> trials =
          Stream.concat(group.getKey().stream(), group.getValue().stream().map(Row::ours)).toList();
      Map<Trial, Double> times = time(trials);
      double peer = group.getKey().stream().mapToDouble(times::get).min().orElseThrow();
      for (Row row : group.getValue()) {
        double ours = times.get(row.ours());
        System.out.printf(
            Locale.ROOT, "%-44s %14.2f %16.2f %6.2fx%n", row.name(), ours, peer, peer / ours);
        speeds.put(row.name(), peer / ours);
      }
    }
    NetworkRows.means(speeds)
        .forEach((name, speed) -> System.out.printf(Locale.ROOT, "%-76s %6.2fx%n", name, speed));
  }

  /** Returns each trial's median, in microseconds. */
  static Map<Trial, Double> time(List<Trial> trials) throws RunnerException {
    Map<Trial, List<Double>> times = new HashMap<>();
    // Taking turns spreads a machine's slow spells over both sides.
    for (int round = 0; round < ROUNDS; round++) {
      for (Trial trial : trials) {
        times.computeIfAbsent(trial, _ -> new ArrayList<>()).addAll(trial.run());
      }
    }
    return times.keySet().stream()
        .collect(Collectors.toMap(trial -> trial, trial -> median(times.get(trial))));
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
