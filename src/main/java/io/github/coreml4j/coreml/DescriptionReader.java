package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_ELEMENT_FLOAT64;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_ARRAY;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_DICTIONARY;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_IMAGE;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_INT64;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_SEQUENCE;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_STATE;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_description_read;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_model;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads Core ML's account of a loaded model. That lacks some of what a specification has: the order
 * of the features, their texts and default values, RGB against BGR, and the other functions.
 */
final class DescriptionReader {
  private final JsonObject document;

  DescriptionReader(cml_model model) {
    document =
        Texts.readJson(NativeErrors.Task.LOAD, json -> cml_description_read(model, json))
            .getAsJsonObject();
  }

  /** Returns a classifier's labels, or none. */
  List<Object> labels() {
    boolean numbers = code(document, "labelKind") == CML_KIND_INT64;
    return Texts.<Object>list(
        document.get("labels"),
        label -> numbers ? Long.valueOf(label.getAsString()) : label.getAsString());
  }

  /** Returns the description, with the features in the order of their names. */
  ModelDescription description(String function) {
    Map<String, String> userDefined = new HashMap<>();
    if (document.has("userDefined")) {
      document
          .getAsJsonObject("userDefined")
          .asMap()
          .forEach((key, value) -> userDefined.put(key, value.getAsString()));
    }
    List<Object> labels = labels();
    return new ModelDescription(
        features("inputs"),
        features("outputs"),
        features("states"),
        labels.isEmpty()
            ? Optional.empty()
            : Optional.of(
                new ModelDescription.Classifier(
                    text("predictedFeature"), text("predictedProbabilities"), labels)),
        function.isEmpty() ? List.of() : List.of(function),
        function,
        new ModelDescription.Metadata(
            text("summary"), text("author"), text("license"), text("version"), userDefined));
  }

  private String text(String member) {
    return Texts.string(document, member);
  }

  private List<Feature> features(String role) {
    return Texts.list(document.get(role), entry -> feature(entry.getAsJsonObject())).stream()
        .sorted(Comparator.comparing(Feature::name))
        .toList();
  }

  private static Feature feature(JsonObject entry) {
    String name = Texts.string(entry, "name");
    FeatureType type =
        type(entry)
            .orElseThrow(() ->
                new ModelException(
                    Stage.LOAD,
                    "the feature \"%s\" has a type that this library does not know (kind %s, format %s)."
                        .formatted(name, code(entry, "kind"), code(entry, "format"))));
    return new Feature(name, type, code(entry, "optional") != 0, "");
  }

  private static Optional<? extends FeatureType> type(JsonObject entry) {
    int kind = code(entry, "kind");
    int format = code(entry, "format");
    return switch (kind) {
      // Some older models declare no type, and the widest one loses nothing.
      case CML_KIND_ARRAY, CML_KIND_STATE ->
          Codes.dataType(format == 0 ? CML_ELEMENT_FLOAT64 : format)
              .map(type -> new FeatureType.Array(type, shapes(entry)));
      case CML_KIND_IMAGE ->
          Codes.pixelFormat(format)
              .map(pixels -> new FeatureType.Picture(colorSpace(pixels), shapes(entry)));
      case CML_KIND_DICTIONARY -> Codes.scalar(format).map(FeatureType.Dictionary::new);
      case CML_KIND_SEQUENCE ->
          Codes.scalar(format).map(items -> new FeatureType.Sequence(items, length(entry)));
      default -> Codes.scalar(kind);
    };
  }

  private static FeatureType.ColorSpace colorSpace(Image.Format pixels) {
    return Arrays.stream(FeatureType.ColorSpace.values())
        .filter(space -> space.format() == pixels)
        .findFirst()
        .orElseThrow();
  }

  /** Core ML reports a fixed shape as an enumeration of one. */
  private static Shapes shapes(JsonObject entry) {
    List<Integer> preferred = sizes(entry.get("shape"));
    List<List<Integer>> choices = Texts.list(entry.get("shapes"), DescriptionReader::sizes);
    List<Shapes.Range> ranges = ranges(entry);
    if (choices.size() > 1) {
      return new Shapes.Enumerated(preferred.isEmpty() ? choices.get(0) : preferred, choices);
    }
    if (ranges.stream().anyMatch(range -> range.min() != range.max())) {
      return new Shapes.Ranged(
          preferred.isEmpty() ? ranges.stream().map(Shapes.Range::min).toList() : preferred,
          ranges);
    }
    return preferred.isEmpty() ? new Shapes.Unspecified() : new Shapes.Fixed(preferred);
  }

  /** A sequence that declares no length has an upper bound of zero. */
  private static Shapes.Range length(JsonObject entry) {
    Shapes.Range range = ranges(entry).get(0);
    return range.max() == 0 ? new Shapes.Range(0, Shapes.Range.UNBOUNDED) : range;
  }

  private static List<Shapes.Range> ranges(JsonObject entry) {
    return Texts.list(entry.get("ranges"), DescriptionReader::sizes).stream()
        .map(ends ->
            new Shapes.Range(ends.get(0), ends.get(1) < 0 ? Shapes.Range.UNBOUNDED : ends.get(1)))
        .toList();
  }

  private static List<Integer> sizes(@Nullable JsonElement list) {
    return Texts.list(list, JsonElement::getAsInt);
  }

  private static int code(JsonObject entry, String member) {
    return entry.has(member) ? entry.get(member).getAsInt() : 0;
  }
}
