package io.github.coreml4j.cli;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lays a model's outputs out as columns. Anything without a small, fixed layout is JSON in one. */
final class OutputColumns {
  /** Spreadsheets take 16,384 columns in all. */
  private static final int MAX_COLUMNS = 1024;

  /** A name, and how to take the cell from a row's results. Null leaves it empty. */
  record Column(String name, Function<Map<String, Object>, @Nullable Object> value) {}

  private OutputColumns() {}

  /** An output is renamed if the table has a column of its name, as one with the truth does. */
  static List<Column> of(ModelDescription model, List<String> header) {
    Set<String> taken = header.stream().map(Header::loose).collect(Collectors.toSet());
    List<Column> columns = new ArrayList<>();
    for (Feature output : model.outputs()) {
      if (!Outputs.holdsDetections(model, output.name())) {
        columns.addAll(renamed(of(model, output), taken));
      }
    }
    if (model.detector().isPresent()) {
      columns.addAll(renamed(List.of(whole(Outputs.DETECTIONS)), taken));
    }
    return columns;
  }

  private static List<Column> renamed(List<Column> columns, Set<String> taken) {
    if (columns.stream().noneMatch(column -> taken.contains(Header.loose(column.name())))) {
      return columns;
    }
    return renamed(
        columns.stream()
            .map(column -> new Column("predicted_" + column.name(), column.value()))
            .toList(),
        taken);
  }

  private static List<Column> of(ModelDescription model, Feature output) {
    String name = output.name();
    if (output.type() instanceof FeatureType.Array array && isFixed(model, array.shapes())) {
      double size =
          array.shapes().preferred().stream().mapToDouble(n -> n).reduce(1, (a, b) -> a * b);
      if (size >= 1 && size <= MAX_COLUMNS) {
        return IntStream.range(0, (int) size).mapToObj(i -> element(name, i, (int) size)).toList();
      }
    }
    List<Object> labels =
        model
            .classifier()
            .filter(classifier -> classifier.probabilitiesOutput().equals(name))
            .map(classifier -> classifier.labels().stream().distinct().toList())
            .orElse(List.of());
    if (output.type() instanceof FeatureType.Dictionary
        && !labels.isEmpty()
        && labels.size() <= MAX_COLUMNS) {
      return labels.stream().map(label -> entry(name, label)).toList();
    }
    return List.of(whole(name));
  }

  /** Older models declare one shape for an output that follows a flexible input. */
  private static boolean isFixed(ModelDescription model, Shapes shapes) {
    return shapes instanceof Shapes.Fixed
        && model.inputs().stream()
            .map(Feature::type)
            .allMatch(type ->
                type instanceof FeatureType.Array array
                    ? array.shapes() instanceof Shapes.Fixed
                    : !(type instanceof FeatureType.Picture picture)
                        || picture.sizes() instanceof Shapes.Fixed);
  }

  private static Column whole(String name) {
    return new Column(name, results -> results.get(name));
  }

  private static Column entry(String name, Object key) {
    return new Column(
        name + "[" + key + "]",
        results -> results.get(name) instanceof Map<?, ?> entries ? entries.get(key) : null);
  }

  private static Column element(String name, int index, int size) {
    return new Column(
        size == 1 ? name : name + "[" + index + "]",
        results -> {
          if (!(results.get(name) instanceof Tensor tensor)) {
            return null;
          }
          if (tensor.size() != size) {
            throw new Failure(
                "output \"%s\" declares %s values but has %s, so it does not fit its columns. Use --json."
                    .formatted(name, size, tensor.size()));
          }
          return tensor.number(index);
        });
  }
}
