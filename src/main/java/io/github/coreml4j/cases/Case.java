package io.github.coreml4j.cases;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Prediction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder with a model, numbered steps of inputs and expected outputs, and how closely to compare.
 */
public final class Case {
  public static final String FILE_NAME = "case.json";
  private static final Pattern STEP =
      Pattern.compile("(?:inputs|expected)-(\\d{1,9})\\.(?:npz|json)");

  private final Path folder;
  private final List<String> files;
  private final JsonObject settings;

  public Case(Path folder) {
    this.folder = folder;
    this.files =
        Places.in(
            folder,
            () -> {
              try (Stream<Path> list = Files.list(folder)) {
                return list.map(file -> String.valueOf(file.getFileName())).sorted().toList();
              }
            });
    this.settings = Places.in(FILE_NAME, () -> Json.object(folder.resolve(FILE_NAME)));
  }

  /** Checks the case's own model. */
  public void check(ModelOptions options) {
    ModelOptions complete = Places.in(FILE_NAME, () -> withRecorded(options));
    try (Model model = Model.load(only("model\\..+", "model.*"), complete)) {
      check(model);
    }
  }

  /** Adds the options that decide what the model computes. The caller's own come first. */
  private ModelOptions withRecorded(ModelOptions options) {
    ModelOptions.Builder builder = options.toBuilder();
    if (settings.has("function") && options.function().isEmpty()) {
      builder.function(text(settings.get("function")));
    }
    if (settings.has("carried") && options.carried().isEmpty()) {
      if (!(settings.get("carried") instanceof JsonObject pairs)) {
        throw new IllegalArgumentException(
            "\"carried\" must be an object, such as {\"input\": \"output\"}.");
      }
      pairs.asMap().forEach((input, output) -> builder.carry(text(output), input));
    }
    return builder.build();
  }

  private static String text(JsonElement json) {
    return (String) JsonValues.read(json, FeatureType.Scalar.STRING, null);
  }

  /** Returns if every step gives its expected outputs, and throws if not. */
  public void check(Model model) {
    Comparison comparison = Places.in(FILE_NAME, () -> Comparison.of(settings));
    List<Integer> steps =
        files.stream()
            .map(STEP::matcher)
            .filter(Matcher::matches)
            .map(step -> Integer.valueOf(step.group(1)))
            .distinct()
            .sorted()
            .toList();
    if (steps.isEmpty()) {
      throw new IllegalArgumentException(
          "there are no steps. Add inputs-0 and expected-0, as .npz or .json.");
    }
    ModelDescription description = model.description();
    try (Steps run = new Steps(model)) {
      for (int step : steps) {
        Map<String, Object> inputs = read("inputs", step, description.inputs());
        Map<String, Object> expected = read("expected", step, description.outputs());
        if (expected.isEmpty()) {
          throw new IllegalArgumentException(
              "step " + step + " expects no output, so it checks nothing.");
        }
        Prediction got = run.predict(inputs);
        expected.forEach((name, want) ->
            comparison.check(
                "step " + step + ", output \"" + name + "\"", got.outputs().get(name), want));
      }
    }
  }

  private Map<String, Object> read(String role, int step, List<Feature> features) {
    Path file = only(role + "-0*" + step + "\\.(npz|json)", role + "-" + step);
    return Places.in(file, () -> ValueFiles.readAll(file, features));
  }

  private Path only(String pattern, String shown) {
    List<String> matches = files.stream().filter(name -> name.matches(pattern)).toList();
    if (matches.size() != 1) {
      throw new IllegalArgumentException(
          "expected one " + shown + " but found " + (matches.isEmpty() ? "none" : matches) + ".");
    }
    return folder.resolve(matches.get(0));
  }
}
