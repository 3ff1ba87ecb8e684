package io.github.coreml4j.format;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

/** Finds the inputs through which an older recurrent network takes whole sequences. */
public final class RecurrentInputs {
  private RecurrentInputs() {}

  /** Under the rank-5 mapping such a network declares one step, and is given any number. */
  public static boolean takesSequences(ModelSpec.Model model) {
    return Networks.of(model)
        .filter(network ->
            network.getArrayInputShapeMapping() == NetworkSpec.ArrayMapping.RANK5_ARRAY_MAPPING)
        .stream()
        .flatMap(network -> network.getLayersList().stream())
        .anyMatch(layer ->
            layer.hasSimpleRecurrent()
                || layer.hasGru()
                || layer.hasUniDirectionalLSTM()
                || layer.hasBiDirectionalLSTM());
  }

  /** Lets each array take a sequence, except the optional ones, which are the layers' states. */
  static ModelDescription allowSequences(ModelDescription model) {
    return withShapes(
        model,
        (input, shapes) ->
            shapes instanceof Shapes.Fixed
                    && !input.optional()
                    && Set.of(1, 3).contains(shapes.preferred().size())
                ? new Shapes.Steps(shapes.preferred())
                : shapes);
  }

  /** Returns a description in which the arrays among the inputs have other shapes. */
  public static ModelDescription withShapes(
      ModelDescription model, BiFunction<Feature, Shapes, Shapes> change) {
    List<Feature> inputs =
        model.inputs().stream()
            .map(input ->
                input.type() instanceof FeatureType.Array array
                    ? new Feature(
                        input.name(),
                        new FeatureType.Array(
                            array.dataType(),
                            change.apply(input, array.shapes()),
                            array.defaultValue()),
                        input.optional(),
                        input.description())
                    : input)
            .toList();
    return new ModelDescription(
        inputs,
        model.outputs(),
        model.states(),
        model.classifier(),
        model.detector(),
        model.functions(),
        model.function(),
        model.metadata(),
        model.shards());
  }
}
