package io.github.coreml4j.cli;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The outcomes of {@code bench}, compared with each other. */
final class BenchReport {
  private static final MathContext DIGITS = new MathContext(3);

  private final Agreement agreement;
  private final List<Outcome> outcomes;
  private final int callers;

  BenchReport(List<Outcome> trials, double tolerance, int callers) {
    this.agreement = new Agreement(trials, tolerance);
    this.outcomes = trials.stream().map(agreement::judge).toList();
    this.callers = callers;
  }

  List<Outcome> flagged() {
    return outcomes.stream().filter(outcome -> outcome.status() != Outcome.Status.OK).toList();
  }

  private Optional<Measurement> anyMeasurement() {
    return outcomes.stream()
        .flatMap(outcome -> Stream.ofNullable(outcome.measurement()))
        .findFirst();
  }

  Map<String, Object> json() {
    Map<String, Object> document = new LinkedHashMap<>();
    anyMeasurement()
        .ifPresent(measurement -> {
          document.put("engine", ModelFlags.spelling(measurement.engine()));
          document.put("inputs", measurement.inputs());
        });
    document.put("callers", callers);
    agreement.reference().ifPresent(units -> document.put("reference", ModelFlags.spelling(units)));
    document.put("varying", agreement.varying);
    document.put("choices", outcomes.stream().map(this::json).toList());
    return document;
  }

  private Map<String, Object> json(Outcome outcome) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("computeUnits", ModelFlags.spelling(outcome.units()));
    fields.put("status", ModelFlags.spelling(outcome.status()));
    if (outcome.status() != Outcome.Status.OK) {
      fields.put("problem", outcome.problem());
    }
    Measurement found = outcome.measurement();
    if (found != null) {
      fields.put("devices", found.devices());
      fields.put("loadMs", found.load());
      fields.put("reloadMs", found.reload());
      fields.put("firstMs", found.first());
      fields.put("p50Ms", found.p50());
      fields.put("p90Ms", found.p90());
      fields.put("p99Ms", found.p99());
      fields.put("runs", found.runs());
      fields.put("perSecond", found.perSecond());
      fields.put("difference", agreement.difference(outcome.units()));
    }
    return fields;
  }

  void print(PrintWriter out) {
    Table facts = new Table();
    anyMeasurement()
        .ifPresent(measurement -> {
          facts.add("engine", ModelFlags.spelling(measurement.engine()));
          measurement.inputs().forEach((name, text) -> facts.add("input", name + ": " + text));
        });
    facts.add("times", "in ms; per second with " + Preview.count(callers, "caller"));
    agreement.varying.forEach(
        name -> facts.add("output", name + ": varies by itself, so not compared"));
    facts.print(out, "");
    out.println();

    Table table = new Table(2, 3, 4, 5, 6, 7, 8, 9);
    table.add(
        "compute units",
        "status",
        "load",
        "reload",
        "first",
        "p50",
        "p90",
        "p99",
        "runs",
        "per second",
        "runs on");
    outcomes.forEach(outcome -> table.add(cells(outcome).toArray(String[]::new)));
    table.print(out, "");
    for (Outcome outcome : flagged()) {
      out.println(
          "%s %s: %s"
              .formatted(
                  outcome.status(),
                  ModelFlags.spelling(outcome.units()),
                  Table.printable(outcome.problem())));
    }
  }

  private static List<String> cells(Outcome outcome) {
    List<String> cells =
        new ArrayList<>(
            List.of(ModelFlags.spelling(outcome.units()), ModelFlags.spelling(outcome.status())));
    Measurement found = outcome.measurement();
    if (found != null) {
      DoubleStream.of(
              found.load(), found.reload(), found.first(), found.p50(), found.p90(), found.p99())
          .forEach(millis -> cells.add(rounded(millis)));
      cells.add(Integer.toString(found.runs()));
      cells.add(rounded(found.perSecond()));
      cells.add(String.join(", ", found.devices()));
    }
    return cells;
  }

  private static String rounded(double value) {
    return new BigDecimal(value, DIGITS).toPlainString();
  }
}
