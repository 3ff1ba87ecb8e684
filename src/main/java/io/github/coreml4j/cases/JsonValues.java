package io.github.coreml4j.cases;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns JSON into the value of a feature. */
final class JsonValues {
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private JsonValues() {}

  /**
   * Without a type there is no such feature, and only its name matters, for the error.
   *
   * @param source the file that holds the JSON, if any, in whose folder it may name images
   */
  static Object read(JsonElement json, @Nullable FeatureType type, @Nullable Path source) {
    return switch (type) {
      case null -> "";
      case FeatureType.Picture _ when json instanceof JsonPrimitive name && name.isString() ->
          Image.read(beside(source, name.getAsString()));
      case FeatureType.Picture picture -> ImageArrays.toImage(tensor(json), picture);
      case FeatureType.Array _ -> tensor(json);
      case FeatureType.Dictionary(var keys) when json instanceof JsonObject object -> {
        Map<Object, Object> values = new LinkedHashMap<>();
        object
            .asMap()
            .forEach(
                (key, value) -> values.put(scalar(new JsonPrimitive(key), keys), number(value)));
        yield values;
      }
      case FeatureType.Sequence sequence when json instanceof JsonArray array ->
          array.asList().stream().map(element -> scalar(element, sequence.elements())).toList();
      case FeatureType.Scalar scalar -> scalar(json, scalar);
      default -> throw unexpected(type.toString(), json);
    };
  }

  private static Path beside(@Nullable Path source, String name) {
    if (source != null) {
      Path file = source.resolveSibling(name);
      Path folder = source.toAbsolutePath().resolveSibling("");
      if (file.toAbsolutePath().normalize().startsWith(folder.normalize())
          && Places.in(
              file,
              () -> !Files.exists(file) || file.toRealPath().startsWith(folder.toRealPath()))) {
        return file;
      }
    }
    throw new IllegalArgumentException(
        "only a JSON file may name an image, and only in its own folder, which no link may leave, but this names \"%.200s\". Give the pixels, or move the image."
            .formatted(name));
  }

  private static Object scalar(JsonElement json, FeatureType.Scalar type) {
    if (type == FeatureType.Scalar.DOUBLE) {
      return number(json);
    }
    if (!(json instanceof JsonPrimitive primitive)) {
      throw unexpected(type.toString(), json);
    }
    try {
      return type == FeatureType.Scalar.STRING
          ? primitive.getAsString()
          : primitive.getAsBigDecimal().longValueExact();
    } catch (ArithmeticException | NumberFormatException e) {
      throw unexpected("an integer that fits int64", json);
    }
  }

  private static double number(JsonElement json) {
    if (json instanceof JsonPrimitive primitive) {
      if (primitive.isBoolean()) {
        return primitive.getAsBoolean() ? 1 : 0;
      }
      // Typed by hand, .5 and +1 are strings to the parser.
      String text = primitive.getAsString();
      if (NOT_FINITE.contains(text)) {
        return Double.parseDouble(text);
      }
      if ((primitive.isNumber() || text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?"))
          && Double.isFinite(primitive.getAsDouble())) {
        return primitive.getAsDouble();
      }
    }
    throw unexpected("a number", json);
  }

  private static Tensor tensor(JsonElement json) {
    List<JsonElement> level = List.of(json);
    IntStream.Builder shape = IntStream.builder();
    while (!level.isEmpty() && level.get(0) instanceof JsonArray first) {
      List<JsonElement> next = new ArrayList<>();
      for (JsonElement element : level) {
        if (!(element instanceof JsonArray row) || row.size() != first.size()) {
          throw unexpected("rows of " + first.size() + " values each", element);
        }
        next.addAll(row.asList());
      }
      shape.add(first.size());
      level = next;
    }
    return Tensor.of(
        level.stream().mapToDouble(JsonValues::number).toArray(), shape.build().toArray());
  }

  private static IllegalArgumentException unexpected(String expected, JsonElement json) {
    String found =
        json instanceof JsonArray list
            ? "a list of " + list.size()
            : json.isJsonObject() ? "an object" : json.toString();
    return new IllegalArgumentException("expected %s but found %.60s.".formatted(expected, found));
  }
}
