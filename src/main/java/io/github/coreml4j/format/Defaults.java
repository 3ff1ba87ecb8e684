package io.github.coreml4j.format;

import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Tensor;
import java.util.Optional;

/** What stands for an optional input that is left out, if the model declares anything. */
public final class Defaults {
  private Defaults() {}

  public static Optional<Tensor> of(FeatureType type) {
    return type instanceof FeatureType.Array array
        ? of(array, array.shapes().preferredShape())
        : Optional.empty();
  }

  public static Optional<Tensor> of(FeatureType.Array type, int[] shape) {
    return type.defaultValue().isPresent()
        ? Optional.of(Tensor.filled(type.dataType(), type.defaultValue().getAsDouble(), shape))
        : Optional.empty();
  }
}
