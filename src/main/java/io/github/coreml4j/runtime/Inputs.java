package io.github.coreml4j.runtime;

import static java.util.stream.Collectors.joining;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.Resize;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.Defaults;
import io.github.coreml4j.image.Placement;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a caller's inputs and turns them into the immutable values that engines take. */
public final class Inputs {
  /** Roughly what a boxed value and its place in a collection hold. */
  private static final long BOXED_BYTES = 48;

  private final ModelDescription description;
  private final Resize resize;

  public Inputs(ModelDescription description, Resize resize) {
    this.resize = resize;
    this.description = description;
  }

  /** A null value counts as left out. */
  public Map<String, Object> capture(Map<String, ?> given) {
    List<Feature> features = description.inputs();
    Map<String, Object> captured = LinkedHashMap.newLinkedHashMap(features.size());
    int used = 0;
    for (Feature feature : features) {
      Object value = given.get(feature.name());
      if (value != null) {
        used++;
        captured.put(
            feature.name(),
            feature.type() instanceof FeatureType.Picture picture && value instanceof Image image
                ? fit(feature, picture, image)
                : convert("input", feature, value));
      } else if (!feature.optional()) {
        // A misspelt name explains more than the input that it leaves missing.
        given.keySet().forEach(description::input);
        throw new ModelException(
            Stage.INPUT,
            "input \"" + feature.name() + "\" is missing. It takes " + feature.type() + ".");
      } else {
        Defaults.of(feature.type()).ifPresent(filled -> captured.put(feature.name(), filled));
      }
    }
    if (used != given.size()) {
      given.keySet().forEach(description::input);
    }
    return captured;
  }

  static Object convert(String role, Feature feature, Object value) {
    try {
      return switch (feature.type()) {
        case FeatureType.Array array -> {
          Tensor tensor = value instanceof Tensor given ? given : NestedNumbers.toTensor(value);
          requireShape(role, feature, tensor.dataType(), tensor.shape());
          yield tensor.to(array.dataType());
        }
        case FeatureType.Picture _ ->
            throw new IllegalArgumentException(
                PlainValues.unexpected(value).getMessage()
                    + ".\nMake an Image with Image.read or Image.of");
        case FeatureType.Dictionary dictionary -> PlainValues.dictionary(dictionary, value);
        case FeatureType.Sequence sequence -> PlainValues.sequence(sequence, value);
        case FeatureType.Scalar scalar -> PlainValues.scalar(scalar, value);
      };
    } catch (IllegalArgumentException e) {
      throw refusal(role, feature, e.getMessage() + ".");
    }
  }

  private Image fit(Feature feature, FeatureType.Picture type, Image image) {
    Placement place = Placement.of(image.width(), image.height(), type.sizes(), resize);
    try {
      return image
          .resize(place.x().total(), place.y().total(), resize)
          .to(type.colorSpace().format());
    } catch (IllegalArgumentException e) {
      throw refusal("input", feature, e.getMessage() + ".");
    }
  }

  static void requireShape(String role, Feature feature, DataType givenType, int[] shape) {
    Shapes shapes = ((FeatureType.Array) feature.type()).shapes();
    if (!shapes.accepts(shape)) {
      throw refusal(
          role, feature, "got " + givenType + Arrays.toString(shape) + "." + advice(shapes, shape));
    }
  }

  private static String advice(Shapes shapes, int[] shape) {
    int[] batched = IntStream.concat(IntStream.of(1), Arrays.stream(shape)).toArray();
    if (shapes.accepts(batched)) {
      return "\nAdd the batch dimension with reshape"
          + arguments(Arrays.stream(batched).boxed())
          + ".";
    }
    List<Integer> preferred = shapes.preferred();
    long count = Arrays.stream(shape).asLongStream().reduce(1, (a, b) -> a * b);
    // With as many dimensions, the same count more likely means that they need transposing.
    if (shape.length != preferred.size()
        && count == preferred.stream().mapToLong(size -> size).reduce(1, (a, b) -> a * b)) {
      return "\nIf the values are in that order, use reshape" + arguments(preferred.stream()) + ".";
    }
    return "";
  }

  private static String arguments(Stream<Integer> shape) {
    return shape.map(String::valueOf).collect(joining(", ", "(", ")"));
  }

  private static ModelException refusal(String role, Feature feature, String found) {
    return new ModelException(
        Stage.INPUT,
        role + " \"" + feature.name() + "\" expects " + feature.type() + " but " + found);
  }

  /** Estimates the memory that captured inputs hold while they wait. */
  static long byteSize(Object captured) {
    if (captured instanceof Tensor tensor) {
      return (long) tensor.size() * tensor.dataType().byteSize();
    }
    if (captured instanceof Image image) {
      return image.pixels().remaining();
    }
    if (captured instanceof Number) {
      return BOXED_BYTES;
    }
    if (captured instanceof String text) {
      return BOXED_BYTES + 2L * text.length();
    }
    long bytes = BOXED_BYTES;
    if (captured instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += byteSize(entry.getKey()) + byteSize(entry.getValue());
      }
    } else if (captured instanceof List<?> list) {
      for (Object element : list) {
        bytes += byteSize(element);
      }
    }
    return bytes;
  }
}
