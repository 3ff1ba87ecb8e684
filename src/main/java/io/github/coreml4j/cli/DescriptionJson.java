package io.github.coreml4j.cli;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A model's description as the maps and lists that {@code inspect --json} prints. */
final class DescriptionJson {
  private DescriptionJson() {}

  static Map<String, Object> of(ModelDescription model, String engine) {
    Map<String, Object> metadata = new LinkedHashMap<>(texts(model.metadata()));
    metadata.put("userDefined", model.metadata().userDefined());
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("engine", engine);
    document.put("inputs", model.inputs().stream().map(DescriptionJson::feature).toList());
    document.put("outputs", model.outputs().stream().map(DescriptionJson::feature).toList());
    document.put("states", model.states().stream().map(DescriptionJson::feature).toList());
    document.put("functions", model.functions());
    document.put("function", model.function());
    model.classifier().ifPresent(classifier -> document.put("labels", classifier.labels()));
    model.detector().ifPresent(detector -> document.put("labels", detector.labels()));
    document.put("metadata", metadata);
    return document;
  }

  static Map<String, String> texts(ModelDescription.Metadata metadata) {
    Map<String, String> texts = new LinkedHashMap<>();
    texts.put("description", metadata.description());
    texts.put("author", metadata.author());
    texts.put("license", metadata.license());
    texts.put("version", metadata.version());
    return texts;
  }

  private static Map<String, Object> feature(Feature feature) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", feature.name());
    if (feature.type() instanceof FeatureType.Array array) {
      fields.put("type", "array");
      fields.put("dataType", array.dataType().toString());
      addShapes(fields, array.shapes());
      array.defaultValue().ifPresent(value -> fields.put("default", value));
    } else if (feature.type() instanceof FeatureType.Picture picture) {
      fields.put("type", "image");
      fields.put("colorSpace", ModelFlags.spelling(picture.colorSpace()));
      addShapes(fields, picture.sizes());
    } else {
      fields.put("type", feature.type().toString());
    }
    fields.put("optional", feature.optional());
    fields.put("description", feature.description());
    return fields;
  }

  private static void addShapes(Map<String, Object> fields, Shapes shapes) {
    fields.put("shape", shapes.preferred());
    if (shapes instanceof Shapes.Enumerated enumerated) {
      fields.put("shapes", enumerated.choices());
    } else if (shapes instanceof Shapes.Ranged ranged) {
      fields.put(
          "ranges",
          ranged.ranges().stream()
              .map(range ->
                  List.of(range.min(), range.max() == Shapes.Range.UNBOUNDED ? -1 : range.max()))
              .toList());
    }
  }
}
