package io.github.coreml4j.cli;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Completes the user's inputs with values that depend on nothing but the model's description. */
final class RandomInputs {
  /** The given inputs and the made-up ones. */
  final Map<String, Object> values;

  private final Map<String, String> origins = new LinkedHashMap<>();
  private final List<Feature> missing;

  RandomInputs(Map<String, Object> given, List<Feature> features) {
    values = new LinkedHashMap<>(given);
    given.keySet().forEach(name -> origins.put(name, "given"));
    missing = features.stream().filter(feature -> !given.containsKey(feature.name())).toList();
    missing.stream()
        .filter(feature -> !feature.optional())
        .forEach(feature -> put(feature, of(feature), "random"));
  }

  private void put(Feature feature, Object value, String origin) {
    values.put(feature.name(), value);
    origins.put(feature.name(), origin);
  }

  /**
   * Makes the first prediction. If it fails, the made-up arrays become zeros, which an index or a
   * category may need, and the optional inputs are filled, which a pipeline may.
   */
  Prediction settle(Model model) {
    try {
      return PredictCommand.predict(model, values);
    } catch (ModelException e) {
      if (missing.isEmpty() || e.stage() == ModelException.Stage.INPUT) {
        throw e;
      }
    }
    for (Feature feature : missing) {
      Object value = of(feature);
      if (value instanceof Tensor tensor) {
        put(feature, Tensor.filled(tensor.dataType(), 0, tensor.shape()), "zeros");
      } else {
        put(feature, value, "random");
      }
    }
    try {
      return PredictCommand.predict(model, values);
    } catch (ModelException e) {
      throw new ModelException(
          e.stage(),
          "%s Made-up values may not suit %s: give real ones as NAME=VALUE or with --input."
              .formatted(e.getMessage(), missing.stream().map(Feature::name).toList()),
          e);
    }
  }

  /** Says, by name, where each value comes from and how large it is. */
  Map<String, String> describe() {
    Map<String, String> texts = new LinkedHashMap<>(origins);
    texts.replaceAll((name, origin) -> origin + size(values.get(name)));
    return texts;
  }

  private static String size(@Nullable Object value) {
    if (value instanceof Image image) {
      return " " + image.width() + "x" + image.height();
    }
    return value instanceof Tensor tensor ? " " + Arrays.toString(tensor.shape()) : "";
  }

  private static Object of(Feature feature) {
    Random random = new Random(feature.name().hashCode());
    return switch (feature.type()) {
      case FeatureType.Array array ->
          tensor(array.dataType(), shape(feature, array.shapes()), random);
      case FeatureType.Picture(var colorSpace, var sizes) -> {
        int[] size = shape(feature, sizes);
        byte[] pixels = new byte[Tensor.byteSize(DataType.INT32, size)];
        random.nextBytes(pixels);
        yield Image.of(Image.Format.BGRA, size[1], size[0], ByteBuffer.wrap(pixels))
            .to(colorSpace.format());
      }
      case FeatureType.Dictionary(var keys) -> Map.of(scalar(keys, random), random.nextDouble());
      case FeatureType.Sequence(var elements, var length) ->
          Collections.nCopies(
              Math.min(Math.max(length.min(), 1), length.max()), scalar(elements, random));
      case FeatureType.Scalar scalar -> scalar(scalar, random);
    };
  }

  private static int[] shape(Feature feature, Shapes shapes) {
    if (shapes.preferred().isEmpty()) {
      throw new Failure(
          "the model declares no shape for the input \"%s\". Give it as %1$s=FILE."
              .formatted(feature.name()));
    }
    return shapes.preferredShape();
  }

  /** Integers are mostly tokens, indices or masks, which 0 and 1 suit if there is a 1. */
  private static Tensor tensor(DataType type, int[] shape, Random random) {
    boolean integers = type == DataType.INT32 || type == DataType.INT8;
    float[] values = new float[Tensor.byteSize(type, shape) / type.byteSize()];
    for (int i = 0; i < values.length; i++) {
      values[i] = !integers ? random.nextFloat() : i == 0 ? 1 : random.nextInt(2);
    }
    return Tensor.of(values, shape).to(type);
  }

  private static Object scalar(FeatureType.Scalar type, Random random) {
    return switch (type) {
      case INT64 -> Long.valueOf(1);
      case DOUBLE -> Double.valueOf(random.nextDouble());
      case STRING -> "a";
    };
  }
}
