package io.github.coreml4j.cli;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureValues;
import io.github.coreml4j.Image;
import java.io.OutputStreamWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes a model's inputs and outputs, in the format that a file's name ends in. */
final class FeatureFiles {
  static final List<String> OUTPUT_EXTENSIONS = List.of("npz", "npy", "json", "png");

  private FeatureFiles() {}

  /** Reads values by name. One that is none of the features is kept, for the model to refuse. */
  static Map<String, Object> readAll(Path file, List<Feature> features) {
    if (!List.of("npz", "json").contains(extension(file.toString()))) {
      throw new Failure(
          file
              + ": expected a .npz, .json, .csv or .tsv file, or a folder of images. Give a single input as NAME=FILE.");
    }
    return Failure.in(file, () -> FeatureValues.read(file, features));
  }

  /** Reads the text after the = of an argument. For a string that is always the value itself. */
  static Object readArgument(String name, String text, List<Feature> features) {
    FeatureType type = typeOf(name, features);
    if (type == null || type == FeatureType.Scalar.STRING) {
      return text;
    }
    return switch (extension(text)) {
      case "npy", "json" -> Failure.in(text, () -> FeatureValues.read(Path.of(text), type));
      case "npz" ->
          throw new Failure(text + ": a .npz file holds inputs by name. Give it with --input.");
      default ->
          type instanceof FeatureType.Picture
              ? Image.read(Path.of(text))
              : Failure.in(
                  "input \"" + name + "\"", () -> FeatureValues.parse(asJson(text, type), type));
    };
  }

  /** An array may be typed without its brackets, which shells dislike. */
  private static String asJson(String text, FeatureType type) {
    boolean list = type instanceof FeatureType.Array || type instanceof FeatureType.Sequence;
    return list && !text.strip().startsWith("[") ? "[" + text + "]" : text;
  }

  private static @Nullable FeatureType typeOf(String name, List<Feature> features) {
    return features.stream()
        .filter(feature -> feature.name().equals(name))
        .findFirst()
        .map(Feature::type)
        .orElse(null);
  }

  static List<String> images(List<Feature> features) {
    return features.stream()
        .filter(feature -> feature.type() instanceof FeatureType.Picture)
        .map(Feature::name)
        .toList();
  }

  static void write(Path file, Map<String, Object> outputs) {
    String format = extension(file.toString());
    if (format.equals("png")) {
      writeImages(file, outputs);
      return;
    }
    Replacement.write(
        file,
        out -> {
          switch (format) {
            case "npz" -> FeatureValues.writeNpz(outputs, out);
            case "npy" -> FeatureValues.writeNpy(only(outputs), out);
            default ->
                JsonLines.print(outputs, new OutputStreamWriter(out, StandardCharsets.UTF_8));
          }
        });
  }

  /** Of several images, each has its output's name added to the file's. */
  private static void writeImages(Path file, Map<String, Object> outputs) {
    Map<String, Object> images = new LinkedHashMap<>(outputs);
    images.values().removeIf(value -> !(value instanceof Image));
    if (images.isEmpty()) {
      throw new Failure(
          file + ": none of the outputs " + outputs.keySet() + " is an image. Use .npz or .json.");
    }
    images.forEach((name, image) ->
        Replacement.write(
            images.size() == 1 ? file : sibling(file, "-" + safeName(name) + ".png"),
            out -> out.write(((Image) image).toPng())));
  }

  private static Object only(Map<String, Object> outputs) {
    if (outputs.size() != 1) {
      throw new Failure(
          "a .npy file holds one array, but the outputs are " + outputs.keySet() + ". Use .npz.");
    }
    return outputs.values().iterator().next();
  }

  /** Returns the file's path with another ending in the place of its extension. */
  static Path sibling(Path file, String ending) {
    return file.resolveSibling(
        String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", "") + ending);
  }

  /** Makes a model's text fit for a file's name. Different texts stay different. */
  static String safeName(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("*", "%2A");
  }

  static String extension(String fileName) {
    return fileName.substring(fileName.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
  }
}
