package io.github.coreml4j.runtime;

import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts inputs that are numbers, strings, dictionaries and sequences. A refusal is an {@link
 * IllegalArgumentException} whose message goes on from "expects this type but".
 */
final class PlainValues {
  private static final int SHOWN_CHARACTERS = 40;

  private PlainValues() {}

  static Object scalar(FeatureType.Scalar type, @Nullable Object value) {
    Object plain = value instanceof Tensor tensor && tensor.size() == 1 ? tensor.get(0) : value;
    if (type == FeatureType.Scalar.STRING && plain instanceof CharSequence text) {
      return text.toString();
    }
    if (type == FeatureType.Scalar.DOUBLE && plain instanceof Number number) {
      return number.doubleValue();
    }
    if (type == FeatureType.Scalar.INT64 && plain instanceof Number number) {
      return exactLong(number);
    }
    throw unexpected(value);
  }

  private static long exactLong(Number number) {
    if (number instanceof Long || number instanceof Integer) {
      return number.longValue();
    }
    try {
      boolean binary = number instanceof Double || number instanceof Float;
      return (binary ? new BigDecimal(number.doubleValue()) : new BigDecimal(number.toString()))
          .longValueExact();
    } catch (ArithmeticException | NumberFormatException e) {
      throw new IllegalArgumentException(number + " does not fit int64", e);
    }
  }

  static Map<Object, Double> dictionary(FeatureType.Dictionary type, Object value) {
    if (!(value instanceof Map<?, ?> given)) {
      throw unexpected(value);
    }
    Map<Object, Double> copy = new LinkedHashMap<>();
    given.forEach((key, number) -> {
      if (copy.put(scalar(type.keys(), key), (Double) scalar(FeatureType.Scalar.DOUBLE, number))
          != null) {
        throw new IllegalArgumentException("got the key " + key + " twice");
      }
    });
    return Collections.unmodifiableMap(copy);
  }

  static List<Object> sequence(FeatureType.Sequence type, Object value) {
    List<?> given = NestedNumbers.elements(value);
    if (given == null) {
      throw unexpected(value);
    }
    if (!type.length().contains(given.size())) {
      throw new IllegalArgumentException("got " + given.size() + " elements");
    }
    return given.stream().map(element -> scalar(type.elements(), element)).toList();
  }

  static IllegalArgumentException unexpected(@Nullable Object value) {
    return new IllegalArgumentException("got " + describe(value));
  }

  private static String describe(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case CharSequence text ->
          "the string \""
              + text.subSequence(0, Math.min(text.length(), SHOWN_CHARACTERS))
              + (text.length() > SHOWN_CHARACTERS ? "...\"" : "\"");
      case Tensor tensor -> tensor.dataType() + Arrays.toString(tensor.shape());
      case Number _, Boolean _, Image _ -> value.toString();
      case Map<?, ?> _ -> "a map";
      case List<?> _ -> "a list";
      default -> "a " + value.getClass().getSimpleName();
    };
  }
}
