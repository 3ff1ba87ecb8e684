package io.github.coreml4j.format;

import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.format.proto.ClassicSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the non-maximum suppression whose results are a model's outputs. */
final class Detectors {
  private Detectors() {}

  static Optional<ModelDescription.Detector> of(ModelSpec.Model model) {
    List<String> outputs =
        model.getDescription().getOutputList().stream()
            .map(ModelSpec.FeatureDescription::getName)
            .toList();
    return stages(model)
        .filter(stage ->
            outputs.contains(stage.getConfidenceOutputFeatureName())
                && outputs.contains(stage.getCoordinatesOutputFeatureName()))
        .reduce((earlier, later) -> later)
        .map(stage ->
            new ModelDescription.Detector(
                stage.getConfidenceOutputFeatureName(),
                stage.getCoordinatesOutputFeatureName(),
                ClassicLabels.either(stage.getStringClassLabels(), stage.getInt64ClassLabels())));
  }

  private static Stream<ClassicSpec.NonMaximumSuppression> stages(ModelSpec.Model model) {
    return model.hasNonMaximumSuppression()
        ? Stream.of(model.getNonMaximumSuppression())
        : Pipelines.of(model).stream()
            .flatMap(pipeline -> pipeline.getModelsList().stream())
            .flatMap(Detectors::stages);
  }
}
