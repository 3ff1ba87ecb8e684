package io.github.coreml4j.cli;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureValues;
import io.github.coreml4j.Image;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a row's cells into a model's inputs. Not thread-safe. */
final class RowInputs {
  /** How R, spreadsheets and databases write that a value is missing. */
  private static final Set<String> NO_VALUE = Set.of("NA", "N/A", "n/a", "#N/A", "NULL", "null");

  private final List<InputColumns.Source> sources;
  private final RowSource table;
  private final CellNumbers numbers;
  private final @Nullable String missing;

  /** {@code missing} stands for an empty cell where a number is needed. */
  RowInputs(
      List<InputColumns.Source> sources,
      RowSource table,
      CellNumbers numbers,
      @Nullable String missing) {
    this.sources = sources;
    this.table = table;
    this.numbers = numbers;
    this.missing = missing;
  }

  /** Leaves images as their {@link Path}, for {@link #decodeImages}. */
  Map<String, Object> read(RowSource.Row row) {
    Map<String, Object> values = HashMap.newHashMap(sources.size());
    for (InputColumns.Source source : sources) {
      Feature feature = source.feature();
      if (!feature.optional()
          || source.columns().stream().anyMatch(column -> !row.cells().get(column).isBlank())) {
        values.put(feature.name(), value(source, row));
      }
    }
    return values;
  }

  private Object value(InputColumns.Source source, RowSource.Row row) {
    if (!source.keys().isEmpty()) {
      return parts(source, row);
    }
    FeatureType type = source.feature().type();
    int column = source.columns().get(0);
    return type == FeatureType.Scalar.DOUBLE
        ? number(row, column)
        : in(row, column, (text, place) -> whole(type, text, place));
  }

  /** Thread-safe, since decoding is most of the work on images. */
  void decodeImages(RowSource.Row row, Map<String, Object> values) {
    for (InputColumns.Source source : sources) {
      if (values.get(source.feature().name()) instanceof Path file) {
        Image image =
            table instanceof FolderRows
                ? Image.read(file)
                : in(row, source.columns().get(0), (text, place) -> Image.read(file));
        values.put(source.feature().name(), image);
      }
    }
  }

  private Object whole(FeatureType type, String text, Supplier<String> place) {
    if (type == FeatureType.Scalar.STRING) {
      return text;
    }
    if (type == FeatureType.Scalar.INT64) {
      return numbers.toLong(orMissing(text), place);
    }
    if (type instanceof FeatureType.Picture) {
      if (text.isBlank()) {
        throw Failure.unexpected("the name of an image file", "an empty cell");
      }
      return table.folder().resolve(table instanceof FolderRows ? text : text.strip());
    }
    if (type instanceof FeatureType.Array array && !text.strip().startsWith("[")) {
      return shaped(Tensor.of(new double[] {parse(text, place)}), array.shapes());
    }
    Object value = FeatureValues.parse(text, type);
    return type instanceof FeatureType.Array array ? shaped((Tensor) value, array.shapes()) : value;
  }

  private Object parts(InputColumns.Source source, RowSource.Row row) {
    List<Integer> columns = source.columns();
    if (source.feature().type() instanceof FeatureType.Array array) {
      double[] values = new double[columns.size()];
      Arrays.setAll(values, i -> number(row, columns.get(i)));
      return shaped(Tensor.of(values), array.shapes());
    }
    FeatureType.Scalar keys = ((FeatureType.Dictionary) source.feature().type()).keys();
    Map<Object, Double> dictionary = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String key = source.keys().get(i);
      if (!row.cells().get(columns.get(i)).isBlank()) {
        dictionary.put(
            in(row, columns.get(i), (text, place) -> whole(keys, key, place)),
            number(row, columns.get(i)));
      }
    }
    return dictionary;
  }

  /** A flat list fills the model's shape in row-major order, or else its last dimension. */
  private static Tensor shaped(Tensor values, Shapes shapes) {
    int[] shape = shapes.preferredShape();
    if (values.shape().length > 1 || shape.length <= 1) {
      return values;
    }
    if (Arrays.stream(shape).asLongStream().reduce(1, (a, b) -> a * b) != values.size()) {
      Arrays.fill(shape, 1);
      shape[shape.length - 1] = values.size();
    }
    return values.reshape(shape);
  }

  private double number(RowSource.Row row, int column) {
    double quick = numbers.quickly(row.cells().get(column));
    return Double.isNaN(quick) ? in(row, column, this::parse) : quick;
  }

  private double parse(String text, Supplier<String> place) {
    return numbers.toDouble(orMissing(text), place);
  }

  private String orMissing(String text) {
    if (!text.isBlank() && !NO_VALUE.contains(text)) {
      return text;
    }
    if (missing == null) {
      throw new Failure(
          "expected a number but the cell has no value. Fill it, or say what it stands for, as in --missing NaN.");
    }
    return missing;
  }

  /** Reads a cell, and puts its row and column before whatever goes wrong. */
  private <T> T in(RowSource.Row row, int column, BiFunction<String, Supplier<String>, T> reading) {
    Supplier<String> place =
        () -> row.place() + ", column " + Failure.quote(table.header().get(column));
    try {
      return reading.apply(row.cells().get(column), place);
    } catch (Failure | ModelException | IllegalArgumentException e) {
      throw new Failure(place.get() + ": " + e.getMessage(), e);
    }
  }
}
