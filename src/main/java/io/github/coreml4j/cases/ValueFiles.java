package io.github.coreml4j.cases;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads values in the format that a file's name ends in. */
public final class ValueFiles {
  private ValueFiles() {}

  public static Map<String, Object> readAll(Path file, List<Feature> features) throws IOException {
    Map<String, FeatureType> types = new HashMap<>();
    features.forEach(feature -> types.put(feature.name(), feature.type()));
    Map<String, Object> values = new LinkedHashMap<>();
    if (isJson(file, ".npz")) {
      Map<String, JsonElement> members = Json.object(file).asMap();
      features.stream()
          .filter(Feature::optional)
          .forEach(feature -> members.remove(feature.name(), JsonNull.INSTANCE));
      members.forEach((name, json) ->
          values.put(
              name,
              Places.in('"' + name + '"', () -> JsonValues.read(json, types.get(name), file))));
    } else {
      Npz.read(file)
          .forEach((name, array) ->
              values.put(
                  name, Places.in('"' + name + '"', () -> fromArray(array, types.get(name)))));
    }
    return values;
  }

  public static Object read(Path file, FeatureType type) throws IOException {
    return isJson(file, ".npy")
        ? JsonValues.read(Json.read(file), type, file)
        : fromArray(Npy.read(file), type);
  }

  public static Object parse(String json, FeatureType type) {
    return JsonValues.read(Json.parse(json), type, null);
  }

  private static boolean isJson(Path file, String alternative) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    if (!name.endsWith(".json") && !name.endsWith(alternative)) {
      throw new IllegalArgumentException(
          "expected a name that ends in " + alternative + " or .json.");
    }
    return name.endsWith(".json");
  }

  private static Object fromArray(Tensor array, @Nullable FeatureType type) {
    return type instanceof FeatureType.Picture picture
        ? ImageArrays.toImage(array, picture)
        : array;
  }
}
