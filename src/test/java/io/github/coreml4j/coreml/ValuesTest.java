package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.array;
import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.identity;
import static io.github.coreml4j.coreml.TestModels.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.memory.Float16;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OnStandIn.class)
class ValuesTest {
  private static final Fault[][] LAYOUTS = {
    {},
    {Fault.PADDED_ROWS},
    {Fault.COLUMN_MAJOR, Fault.ARGB_IMAGES},
    {Fault.OTHER_TYPE},
    {Fault.PADDED_ROWS, Fault.COLUMN_MAJOR, Fault.OTHER_TYPE, Fault.RELEASES_INPUTS_LATE}
  };

  @ParameterizedTest
  @EnumSource
  void arraysOfOddShapesComeBackUnchanged(DataType type) {
    for (int[] shape : new int[][] {{1}, {33}, {3, 200}, {2, 1, 3, 5}, {1, 2, 3, 4, 1}}) {
      int count = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
      int[] values = IntStream.range(0, count).map(i -> i * 7 % 251 - 125).toArray();
      assertComesBack(array(type, shape), Tensor.of(values, shape).to(type));
    }
  }

  @Test
  void aDetectorIsKnownAsOnThePortableEngine() {
    try (Model model = TestModels.load("detector")) {
      assertThat(model.description().detector())
          .contains(
              new ModelDescription.Detector(
                  "confidence", "coordinates", List.of("disc", "square")));
    }
  }

  @Test
  void anEmptyArrayComesBack() {
    assertComesBack(
        "multiArrayType { dataType: FLOAT32 shape: [1, 4] shapeRange { sizeRanges { upperBound: -1 }"
            + " sizeRanges { lowerBound: 4 upperBound: 4 } } }",
        Tensor.filled(DataType.FLOAT32, 0, 0, 4));
  }

  @ParameterizedTest
  @CsvSource({"BGR, BGRA", "GRAYSCALE, GRAY", "GRAYSCALE_FLOAT16, GRAY_FLOAT16"})
  void imagesWithPaddedRowsComeBackUnchanged(String colorSpace, Image.Format format) {
    byte[] pixels = new byte[37 * 5 * format.byteSize()];
    new Random(1).nextBytes(pixels);
    assertComesBack(
        "imageType { width: 37 height: 5 colorSpace: " + colorSpace + " }",
        Image.of(format, 37, 5, ByteBuffer.wrap(pixels).order(ByteOrder.nativeOrder())));
  }

  @Test
  void numbersAndStringsComeBackUnchanged() {
    assertComesBack("int64Type: ''", Long.MIN_VALUE, (1L << 53) + 1);
    assertComesBack("doubleType: ''", Math.PI, Double.NEGATIVE_INFINITY);
    assertComesBack("stringType: ''", "", "zero\0inside", "grüße 🐝");
  }

  @Test
  void dictionariesAndSequencesComeBackUnchanged() {
    assertComesBack("dictionaryType { stringKeyType: '' }", Map.of(), Map.of("", 1.5, "né", -2.0));
    assertComesBack(
        "dictionaryType { int64KeyType: '' }", Map.of(), Map.of(Long.MAX_VALUE, 0.25, -1L, 3.0));
    assertComesBack("sequenceType { stringType: '' }", List.of(), List.of("b", "", "🐝", "b"));
    assertComesBack("sequenceType { int64Type: '' }", List.of(), List.of(3L, Long.MIN_VALUE, 3L));
  }

  @Test
  void anOptionalValueMayBeLeftOut() {
    String type = "stringType: '' isOptional: true";
    try (Model model = load(identity(type, type))) {
      assertThat(model.predictBlocking(Map.of()).outputs()).isEmpty();
    }
  }

  @Test
  void aRequiredOutputThatIsMissingIsAnError() {
    try (Model model = load(identity("stringType: '' isOptional: true", "stringType: ''"))) {
      assertThatThrownBy(() -> model.predictBlocking(Map.of()))
          .hasMessageContaining("no output \"x\"");
    }
  }

  @Test
  void everyHalfThatCoreMlReturnsForAFloatIsWidenedExactly() {
    short[] bits = new short[1 << 16];
    for (int i = 0; i < bits.length; i++) {
      // NaN is left out: the stand-in returns halves only for values that equal their half.
      bits[i] = (short) ((i & 0x7fff) > 0x7c00 ? 0 : i);
    }
    Tensor floats = Tensor.ofHalves(bits, bits.length).to(DataType.FLOAT32);
    assertThat(throughOtherType(floats, DataType.FLOAT32)).isEqualTo(floats);
  }

  @Test
  void floatsThatCoreMlReturnsForHalvesAreRoundedToNearestEven() {
    // Every half, every tie between two halves, and the floats on either side of each.
    float[] values = new float[3 * 46 * 2048];
    for (int i = 0; i < values.length; i++) {
      int bits = ((99 << 23) + ((i / 3) << 12) + i % 3 - 1) | ((i / 6 % 2) << 31);
      values[i] = Float.intBitsToFloat(bits);
    }
    values[0] = Float.NaN;
    Tensor floats = Tensor.of(values, values.length);
    float[] expected = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      expected[i] = Float.float16ToFloat(Float16.fromDouble(values[i]));
    }
    assertThat(Arrays.mismatch(throughOtherType(floats, DataType.FLOAT16).toFloatArray(), expected))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({"INT32, 2.5", "INT32, 3e9", "INT32, NaN", "INT8, 128"})
  void aNumberThatTheDeclaredIntegerCannotHoldIsAnError(DataType declared, float value) {
    assertThatThrownBy(() -> throughOtherType(Tensor.of(new float[] {value}, 1), declared))
        .hasMessageContaining("\"x\" holds a number that its integer type cannot");
  }

  private static Tensor throughOtherType(Tensor input, DataType declared) {
    try (Model model =
        load(identity(array(input.dataType(), input.shape()), array(declared, input.shape())))) {
      StandIn.misbehave(Fault.OTHER_TYPE);
      return model.predictBlocking(Map.of("x", input)).tensor("x");
    }
  }

  private static void assertComesBack(String type, Object... values) {
    try (Model model = load(identity(type, type))) {
      for (Fault[] layout : LAYOUTS) {
        StandIn.misbehave(layout);
        for (Object value : values) {
          Map<String, Object> row = Map.of("x", value);
          List<Prediction> answers = new ArrayList<>(await(model.predictAll(List.of(row, row))));
          answers.add(model.predictBlocking(row));
          answers.add(await(model.predict(row)));
          assertThat(answers)
              .as(Arrays.toString(layout))
              .extracting(Prediction::outputs)
              .hasSize(4)
              .containsOnly(row);
        }
      }
    }
  }
}
