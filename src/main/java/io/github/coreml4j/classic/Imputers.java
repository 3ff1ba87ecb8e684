package io.github.coreml4j.classic;

import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureType.Scalar;
import io.github.coreml4j.format.proto.ClassicSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Fills in what is missing: an input that was left out, NaN, or the model's own marker. */
final class Imputers {
  private Imputers() {}

  static Stage of(ModelSpec.Model model, Ports ports) {
    ClassicSpec.Imputer spec = model.getImputer();
    Port input = ports.input();
    Port output = ports.output();
    output.requireFits(input);
    Object marker =
        switch (spec.getReplaceValueCase()) {
          case REPLACEDOUBLEVALUE -> spec.getReplaceDoubleValue();
          case REPLACEINT64VALUE -> spec.getReplaceInt64Value();
          case REPLACESTRINGVALUE -> spec.getReplaceStringValue();
          case REPLACEVALUE_NOT_SET -> Double.NaN;
        };
    return switch (spec.getImputedValueCase()) {
      case IMPUTEDINT64VALUE -> scalar(input, output, marker, spec.getImputedInt64Value());
      case IMPUTEDSTRINGVALUE -> scalar(input, output, marker, spec.getImputedStringValue());
      case IMPUTEDDOUBLEVALUE ->
          numbers(input, output, marker, List.of(spec.getImputedDoubleValue()));
      case IMPUTEDDOUBLEARRAY ->
          numbers(input, output, marker, spec.getImputedDoubleArray().getVectorList());
      case IMPUTEDINT64ARRAY ->
          numbers(input, output, marker, spec.getImputedInt64Array().getVectorList());
      case IMPUTEDSTRINGDICTIONARY ->
          dictionary(input, output, Scalar.STRING, spec.getImputedStringDictionary().getMapMap());
      case IMPUTEDINT64DICTIONARY ->
          dictionary(input, output, Scalar.INT64, spec.getImputedInt64Dictionary().getMapMap());
      case IMPUTEDVALUE_NOT_SET -> throw new IllegalArgumentException("it has no value to fill in");
    };
  }

  private static Stage scalar(Port input, Port output, Object marker, Object filler) {
    input.requireType(Encoders.kindOf(filler));
    return row -> {
      Object value = input.isPresent(row) ? input.value(row) : marker;
      output.set(row, value.equals(marker) ? filler : value);
    };
  }

  private static Stage numbers(
      Port input, Port output, Object marker, List<? extends Number> list) {
    Checks.require(marker instanceof Number, "it replaces a string, but its input is numbers");
    double missing = ((Number) marker).doubleValue();
    PerElement fillers = new PerElement("values to fill in", list, Double.NaN, input);
    int sizeIfAbsent = input.size() == Port.UNKNOWN ? list.size() : input.size();
    return row -> {
      boolean absent = !input.isPresent(row);
      double[] values = absent ? new double[sizeIfAbsent] : fillers.copyInput(row);
      for (int i = 0; i < values.length; i++) {
        if (absent || values[i] == missing || (Double.isNaN(missing) && Double.isNaN(values[i]))) {
          values[i] = fillers.get(i);
        }
      }
      output.setNumbers(row, values);
    };
  }

  private static Stage dictionary(Port input, Port output, Scalar keys, Map<?, Double> spec) {
    input.requireType(new FeatureType.Dictionary(keys));
    Map<Object, Object> fillers = new LinkedHashMap<>(spec);
    return row -> {
      Map<Object, Object> filled = new LinkedHashMap<>(fillers);
      if (input.isPresent(row)) {
        ((Map<?, ?>) input.value(row))
            .forEach((key, value) ->
                filled.merge(key, value, (filler, own) -> ((Double) own).isNaN() ? filler : own));
      }
      output.set(row, filled);
    };
  }
}
