package io.github.coreml4j.cli;

import io.github.coreml4j.Detection;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Prediction;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A prediction as the command line reports it. */
final class Outputs {
  static final String DETECTIONS = "detections";
  private static final int SHOWN_CLASSES = 5;

  private Outputs() {}

  /** Returns the outputs by name, and after them what a detector found. */
  static Map<String, Object> of(Prediction prediction, ModelDescription model) {
    if (model.detector().isEmpty()) {
      return prediction.outputs();
    }
    Map<String, Object> results = new LinkedHashMap<>(prediction.outputs());
    results.putIfAbsent(DETECTIONS, prediction.detections().stream().map(Outputs::fields).toList());
    return results;
  }

  private static Map<String, Object> fields(Detection found) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("label", found.label());
    fields.put("score", (float) found.score());
    fields.put("x", (float) found.x());
    fields.put("y", (float) found.y());
    fields.put("width", (float) found.width());
    fields.put("height", (float) found.height());
    return fields;
  }

  static boolean holdsDetections(ModelDescription model, String output) {
    return model
        .detector()
        .filter(detector ->
            detector.confidenceOutput().equals(output)
                || detector.coordinatesOutput().equals(output))
        .isPresent();
  }

  /** Prints for a person: a line for each output, likely class and detection. */
  static void print(Prediction prediction, ModelDescription model, PrintWriter out) {
    String probabilities =
        model.classifier().map(ModelDescription.Classifier::probabilitiesOutput).orElse("");
    Table table = new Table();
    prediction
        .outputs()
        .forEach((name, value) -> {
          if (name.equals(probabilities) && value instanceof Map<?, ?> classes) {
            addLines(table, name, classLines(prediction, classes.size()));
          } else if (!holdsDetections(model, name)) {
            table.add(name, Preview.of(value));
          }
        });
    if (model.detector().isPresent()) {
      addLines(table, DETECTIONS, prediction.detections().stream().map(Outputs::line).toList());
    }
    table.print(out, "");
  }

  private static List<String> classLines(Prediction prediction, int count) {
    Stream<String> best =
        prediction.top(SHOWN_CLASSES).stream()
            .map(likely -> likely.label() + ": " + Preview.number(likely.probability()));
    return Stream.concat(best, Stream.of(Preview.more(count)).filter(more -> count > SHOWN_CLASSES))
        .toList();
  }

  private static String line(Detection found) {
    return "%s: %s  at x %s, y %s, width %s, height %s"
        .formatted(
            found.label(),
            Preview.number(found.score()),
            Preview.number(found.x()),
            Preview.number(found.y()),
            Preview.number(found.width()),
            Preview.number(found.height()));
  }

  private static void addLines(Table table, String name, List<String> lines) {
    table.add(name, lines.isEmpty() ? "none" : lines.get(0));
    lines.stream().skip(1).forEach(line -> table.add("", line));
  }
}
