package io.github.coreml4j.runtime;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureType.Scalar;
import io.github.coreml4j.Image;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which Java types may stand for which features. A refusal is an {@link IllegalArgumentException}
 * that says what would do.
 */
final class ComponentTypes {
  private static final Set<Type> INTEGERS =
      Set.of(
          byte.class,
          short.class,
          int.class,
          long.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class);
  private static final Set<Type> REALS =
      Set.of(float.class, double.class, Float.class, Double.class);

  /** How an output's one number is boxed for a component. */
  private static final Map<Type, Function<Double, Object>> BOXES =
      Map.of(
          float.class, Double::floatValue,
          Float.class, Double::floatValue,
          double.class, number -> number,
          Double.class, number -> number,
          int.class, Double::intValue,
          Integer.class, Double::intValue,
          long.class, Double::longValue,
          Long.class, Double::longValue);

  private static final Map<Type, Function<Tensor, Object>> ARRAYS =
      Map.of(
          Tensor.class, tensor -> tensor,
          float[].class, Tensor::toFloatArray,
          double[].class, Tensor::toDoubleArray,
          int[].class, Tensor::toIntArray);

  private ComponentTypes() {}

  /** Returns what turns a component's value into one that the model takes. */
  static UnaryOperator<Object> input(Feature feature, Type java) {
    FeatureType type = feature.type();
    if (type instanceof FeatureType.Array array) {
      return arrayInput(feature, array, java);
    }
    boolean suits =
        switch (type) {
          case Scalar scalar -> gives(java, scalar);
          case FeatureType.Dictionary dictionary -> {
            List<Type> entry = arguments(java, Map.class);
            yield !entry.isEmpty()
                && gives(entry.get(0), dictionary.keys())
                && gives(entry.get(1), Scalar.DOUBLE);
          }
          case FeatureType.Sequence sequence -> gives(elementOf(java), sequence.elements());
          default -> java.equals(Image.class);
        };
    if (!suits) {
      throw refusal("input", feature, java, usual(type));
    }
    return UnaryOperator.identity();
  }

  private static UnaryOperator<Object> arrayInput(
      Feature feature, FeatureType.Array array, Type java) {
    if (java.equals(Tensor.class)) {
      return UnaryOperator.identity();
    }
    int depth = 0;
    Type element = java;
    for (Type inner = elementOf(java); inner != null; inner = elementOf(inner)) {
      element = inner;
      depth++;
    }
    Shapes shapes = array.shapes();
    if (gives(element, isInteger(array) ? Scalar.INT64 : Scalar.DOUBLE)) {
      if (depth == 0 ? shapes.accepts(1) : hasRank(shapes, depth)) {
        return UnaryOperator.identity();
      }
      // With only one dimension to fill, a flat array can be in no wrong order.
      if (depth <= 1 && shapes instanceof Shapes.Fixed && longDimensions(shapes) <= depth) {
        int[] shape = shapes.preferredShape();
        int count = Tensor.byteSize(DataType.INT8, shape);
        return value -> {
          Tensor flat = NestedNumbers.toTensor(value);
          // The model explains a wrong length.
          return flat.size() == count ? flat.reshape(shape) : flat;
        };
      }
    }
    String nested = "[]".repeat(Math.max(shapes.preferred().size(), 1));
    throw refusal(
        "input", feature, java, "Tensor or " + (isInteger(array) ? "int" : "float") + nested);
  }

  private static boolean hasRank(Shapes shapes, int rank) {
    if (shapes instanceof Shapes.Enumerated enumerated) {
      return enumerated.choices().stream().anyMatch(shape -> shape.size() == rank);
    }
    return shapes instanceof Shapes.Unspecified || shapes.preferred().size() == rank;
  }

  private static long longDimensions(Shapes shapes) {
    return shapes.preferred().stream().filter(size -> size != 1).count();
  }

  /** Returns what reads a component's value from a prediction. */
  static Function<Prediction, Object> output(Feature feature, Type java) {
    String name = feature.name();
    FeatureType type = feature.type();
    if (type instanceof FeatureType.Array array) {
      return arrayOutput(feature, array, java);
    }
    if (type == Scalar.DOUBLE && REALS.contains(java)) {
      return number(name, java);
    }
    String usual = usual(type);
    // A type's name is the one thing that generic and plain types have in common.
    if (!nameOf(java).equals(usual) && !(type == Scalar.INT64 && java.equals(long.class))) {
      throw refusal("output", feature, java, usual);
    }
    return prediction -> {
      Object value = prediction.outputs().get(name);
      if (value == null) {
        throw new IllegalArgumentException("output \"" + name + "\" is missing");
      }
      return value;
    };
  }

  private static Function<Prediction, Object> arrayOutput(
      Feature feature, FeatureType.Array array, Type java) {
    Shapes shapes = array.shapes();
    boolean mayBeSingle =
        shapes instanceof Shapes.Unspecified
            || (shapes instanceof Shapes.Fixed && longDimensions(shapes) == 0);
    if (isInteger(array) || !(INTEGERS.contains(java) || java.equals(int[].class))) {
      Function<Tensor, Object> conversion = ARRAYS.get(java);
      if (conversion != null) {
        return prediction -> conversion.apply(prediction.tensor(feature.name()));
      }
      if (mayBeSingle && BOXES.containsKey(java)) {
        return number(feature.name(), java);
      }
    }
    String element = isInteger(array) ? "int" : "float";
    throw refusal(
        "output",
        feature,
        java,
        "Tensor" + (mayBeSingle ? ", " + element : "") + " or " + element + "[]");
  }

  private static Function<Prediction, Object> number(String name, Type java) {
    Function<Double, Object> box = requireNonNull(BOXES.get(java));
    return prediction -> box.apply(prediction.number(name));
  }

  private static boolean gives(@Nullable Type java, Scalar scalar) {
    return java != null
        && switch (scalar) {
          case STRING -> java.equals(String.class);
          case INT64 -> INTEGERS.contains(java);
          case DOUBLE -> INTEGERS.contains(java) || REALS.contains(java);
        };
  }

  private static boolean isInteger(FeatureType.Array array) {
    return array.dataType() == DataType.INT32 || array.dataType() == DataType.INT8;
  }

  /** Returns the element type of an array or a list, and null for anything else. */
  private static @Nullable Type elementOf(Type java) {
    return java instanceof Class<?> plain
        ? plain.getComponentType()
        : arguments(java, List.class).stream().findFirst().orElse(null);
  }

  private static List<Type> arguments(Type java, Class<?> raw) {
    return java instanceof ParameterizedType generic && generic.getRawType().equals(raw)
        ? List.of(generic.getActualTypeArguments())
        : List.of();
  }

  /** Returns the name of the type in which a prediction holds a feature that is no array. */
  private static String usual(FeatureType type) {
    if (type instanceof Scalar scalar) {
      return switch (scalar) {
        case INT64 -> "Long";
        case DOUBLE -> "Double";
        case STRING -> "String";
      };
    }
    if (type instanceof FeatureType.Dictionary dictionary) {
      return "Map<" + usual(dictionary.keys()) + ", Double>";
    }
    return type instanceof FeatureType.Sequence sequence
        ? "List<" + usual(sequence.elements()) + ">"
        : "Image";
  }

  /**
   * Drops only the packages that {@link #usual} leaves out, so that no other Image is taken for
   * ours.
   */
  private static String nameOf(Type java) {
    return java.getTypeName()
        .replaceAll("\\b(java\\.lang|java\\.util|io\\.github\\.coreml4j)\\.(?=[A-Z])", "");
  }

  private static IllegalArgumentException refusal(
      String role, Feature feature, Type java, String advice) {
    return new IllegalArgumentException(
        "%s \"%s\" is %s but the component is %s. Make it %s."
            .formatted(role, feature.name(), feature.type(), nameOf(java), advice));
  }
}
