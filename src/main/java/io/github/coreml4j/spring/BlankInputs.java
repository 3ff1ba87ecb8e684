package io.github.coreml4j.spring;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes up inputs for warming a model up. */
final class BlankInputs {
  private BlankInputs() {}

  /**
   * Returns zeros in each enumerated shape, else in the preferred one. Core ML pairs the enumerated
   * shapes of several inputs by position, and so does this. Empty if a shape is not declared.
   */
  static List<Map<String, Object>> of(ModelDescription model) {
    Map<String, List<?>> choices = new LinkedHashMap<>();
    for (Feature input : model.inputs()) {
      List<?> values = blanks(input.type());
      if (!values.isEmpty()) {
        choices.put(input.name(), values);
      } else if (!input.optional()) {
        return List.of();
      }
    }
    int rounds = choices.values().stream().mapToInt(List::size).max().orElse(1);
    return IntStream.range(0, rounds).mapToObj(round -> pick(choices, round)).toList();
  }

  /** Returns false if an input may be a category or a word, which cannot be made up. */
  static boolean suit(ModelDescription model) {
    return model.inputs().stream()
        .map(Feature::type)
        .allMatch(type ->
            type instanceof FeatureType.Array
                || type instanceof FeatureType.Picture
                || type == FeatureType.Scalar.DOUBLE);
  }

  private static Map<String, Object> pick(Map<String, List<?>> choices, int round) {
    Map<String, Object> inputs = new LinkedHashMap<>();
    choices.forEach(
        (name, values) -> inputs.put(name, values.get(Math.min(round, values.size() - 1))));
    return inputs;
  }

  private static List<?> blanks(FeatureType type) {
    return switch (type) {
      case FeatureType.Array array ->
          usualShapes(array.shapes())
              .map(shape -> Tensor.filled(array.dataType(), 0, shape))
              .toList();
      case FeatureType.Picture picture ->
          usualShapes(picture.sizes()).map(size -> black(size[1], size[0])).toList();
      case FeatureType.Sequence(var elements, var length) ->
          List.of(Collections.nCopies(length.min(), blanks(elements).getFirst()));
      case FeatureType.Dictionary _ -> List.of(Map.of());
      case FeatureType.Scalar scalar -> List.of(scalar == FeatureType.Scalar.STRING ? "" : 0L);
    };
  }

  /** Returns the enumerated shapes, else the preferred one, if it is declared. */
  static Stream<int[]> usualShapes(Shapes shapes) {
    List<List<Integer>> all =
        shapes instanceof Shapes.Enumerated listed ? listed.choices() : List.of(shapes.preferred());
    return all.stream()
        .filter(shape -> !shape.isEmpty())
        .map(shape -> shape.stream().mapToInt(Integer::intValue).toArray());
  }

  private static Image black(int width, int height) {
    return Image.of(Image.Format.GRAY, width, height, ByteBuffer.allocate(width * height));
  }
}
