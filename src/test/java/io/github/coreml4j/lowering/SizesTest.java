package io.github.coreml4j.lowering;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.TextFormat;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.proto.ModelSpec;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results whose size is a matter of rounding or of clamping. The answers are Python's. */
class SizesTest {
  private static final String ROW_TO_Y =
      TextNetworks.X_TO_Y.replace("shape: 2", "shape: [1, 1, 1, 10]");
  private static final Tensor ROW = Tensor.of(IntStream.range(0, 10).toArray(), 1, 1, 1, 10);

  private static String row(int width) {
    return """
    type { tensorType { dataType: FLOAT32 rank: 4 dimensions: [
      { constant { size: 1 } }, { constant { size: 1 } }, { constant { size: 1 } },
      { constant { size: %s } } ] } }
    """
        .formatted(width);
  }

  private static void assertGives(Model model, Map<String, ?> inputs, String numbers) {
    assertThat(model.predictBlocking(inputs).tensor("y").toDoubleArray())
        .containsExactly(
            Arrays.stream(numbers.split(" ", -1))
                .filter(number -> !number.isEmpty())
                .mapToDouble(Double::parseDouble)
                .toArray());
  }

  /** 0.7 in float32 is a little less. coremltools declares 7 on NumPy 2, and 6 on NumPy 1. */
  @ParameterizedTest
  @CsvSource({"7, 0 1 2 4 5 7 8", "6, 0 1 3 5 6 8"})
  void aProgramIsScaledToTheSizeThatItsConverterRoundedTo(int declared, String pixels)
      throws IOException {
    String text =
        """
        specificationVersion: 6 description { %s }
        mlProgram { functions { key: 'main' value {
          inputs { name: 'x' %s } opset: 'CoreML5'
          block_specializations { key: 'CoreML5' value { outputs: 'y' operations {
            type: 'upsample_nearest_neighbor' outputs { name: 'y' %s }
            inputs { key: 'x' value { arguments { name: 'x' } } }
            inputs { key: 'scale_factor_width' value { arguments { value {
              type { tensorType { dataType: FLOAT32 } }
              immediateValue { tensor { floats { values: %s } } } } } } } } } } } } }
        """
            .formatted(ROW_TO_Y, row(10), row(declared), TextNetworks.packed(0.7f));
    byte[] program = TextFormat.parse(text, ModelSpec.Model.class).toByteArray();

    try (Model model =
        Model.load(program, ModelOptions.builder().engine(Engine.PORTABLE).build())) {
      assertGives(model, Map.of("x", ROW), pixels);
    }
  }

  @Test
  void aNetworkIsScaledToOneSizeWhetherOrNotItsInputIsFlexible() {
    String network =
        """
        arrayInputShapeMapping: EXACT_ARRAY_MAPPING
        layers { input: 'x' output: 'y' upsample { fractionalScalingFactor: [1, 0.7] } }
        """;
    String ranges =
        "shapeRange { %s sizeRanges { lowerBound: 2 upperBound: 20 } }"
            .formatted("sizeRanges { lowerBound: 1 upperBound: 1 }".repeat(3));

    for (String features : new String[] {ROW_TO_Y.replace("10]", "10] " + ranges), ROW_TO_Y}) {
      try (Model model = TextNetworks.load(features, network)) {
        assertGives(model, Map.of("x", ROW), "0 1 2 4 5 7 8");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-1, -9, 5 4 3",
    "-3, -9, 3",
    "-4, -9, ''",
    "2147483647, 0, 5 4",
    "2, 2147483647, ''",
  })
  void aBackwardSliceIsClampedAsInPython(int begin, int end, String numbers) {
    String features =
        TextNetworks.X_TO_Y.replace("shape: 2", "shape: 3")
            + "input { name: 'begin' type { multiArrayType { shape: 1 dataType: INT32 } } }";
    String network =
        """
        arrayInputShapeMapping: EXACT_ARRAY_MAPPING
        layers { input: ['x', 'begin'] output: 'y' sliceDynamic { endIds: %s strides: -1 } }
        """
            .formatted(end);

    try (Model model = TextNetworks.load(features, network)) {
      assertGives(model, Map.of("x", new float[] {3, 4, 5}, "begin", begin), numbers);
    }
  }
}
