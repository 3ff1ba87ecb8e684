package io.github.coreml4j.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.testing.Fixtures;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a caller is told about inputs and buffers that do not suit. */
class InputsTest {
  private static final Model PERCEPTRON = Model.load(Fixtures.model("perceptron"));
  private static final Model INTEGERS = Model.load(Fixtures.model("integers"));
  private static final Model HALF = Model.load(Fixtures.model("half"));
  private static final Tensor ROW = Tensor.of(new float[16], 1, 16);

  @AfterAll
  static void close() {
    Stream.of(PERCEPTRON, INTEGERS, HALF).forEach(Model::close);
  }

  private static Arguments refusal(Model model, Map<String, ?> inputs, String message) {
    return Arguments.of((Supplier<Model>) () -> model, inputs, message);
  }

  static Stream<Arguments> refusals() {
    List<Integer> ones = List.of(1, 1, 1, 1);
    return Stream.of(
        refusal(
            PERCEPTRON,
            Map.of("x", Tensor.of(new float[16])),
            "input \"x\" expects float32[1, 16] but got float32[16].\nAdd the batch dimension with reshape(1, 16)."),
        refusal(
            PERCEPTRON,
            Map.of("x", ROW.reshape(16, 1)),
            "input \"x\" expects float32[1, 16] but got float32[16, 1]."),
        refusal(PERCEPTRON, Map.of("X", ROW), "there is no input \"X\". The inputs are \"x\"."),
        refusal(
            PERCEPTRON,
            Map.of("x", ROW, "z", ROW),
            "there is no input \"z\". The inputs are \"x\"."),
        refusal(PERCEPTRON, Map.of(), "input \"x\" is missing. It takes float32[1, 16]."),
        refusal(
            PERCEPTRON,
            Map.of("x", "cat"),
            "input \"x\" expects float32[1, 16] but got the string \"cat\"."),
        refusal(
            PERCEPTRON,
            Map.of("x", List.of(ones, List.of(1))),
            "input \"x\" expects float32[1, 16] but got rows of unequal length: 4 values, then 1."),
        refusal(
            INTEGERS,
            Map.of("a", List.of(1, 2.5, 3, 4), "b", ones),
            "input \"a\" expects int32[4] but 2.5 (at index 1) does not fit int32."),
        refusal(
            INTEGERS,
            Map.of("a", ones, "b", new long[] {1, 2, 3, 1L << 31}),
            "input \"b\" expects int32[4] but 2147483648 (at index 3) does not fit int32."),
        refusal(
            HALF,
            Map.of("x", Tensor.filled(DataType.FLOAT32, 70000, 1, 7)),
            "input \"x\" expects float16[1, 7] but 70000 (at index 0) does not fit float16."));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aBadInputIsRefusedByName(Supplier<Model> model, Map<String, ?> inputs, String message) {
    ModelException error = Fixtures.failure(model.get().predict(inputs));

    assertThat(error).hasMessage("model.mlpackage: " + message);
    assertThat(error.stage()).isEqualTo(ModelException.Stage.INPUT);
    assertThatThrownBy(() -> model.get().predictBlocking(inputs)).hasMessage(error.getMessage());
  }

  @Test
  void aBatchNamesItsBadRow() {
    assertThat(Fixtures.failure(PERCEPTRON.predictAll(List.of(Map.of("x", ROW), Map.of("x", 1)))))
        .hasMessageStartingWith("model.mlpackage: row 1: input \"x\" expects");
  }

  @Test
  void aCallersBufferMustSuit() {
    ByteBuffer direct = ByteBuffer.allocateDirect(80).order(ByteOrder.nativeOrder());
    Map<String, ByteBuffer> faults =
        Map.of(
            "allocateDirect", ByteBuffer.allocate(64),
            "needs 64 bytes but the buffer has 80", direct,
            "not aligned", direct.slice(1, 64).order(ByteOrder.nativeOrder()),
            "nativeOrder", ByteBuffer.allocateDirect(64));

    faults.forEach((words, buffer) ->
        assertThatThrownBy(() -> PERCEPTRON.binding().inputBuffer("x", buffer).bind())
            .isInstanceOf(ModelException.class)
            .hasMessageContainingAll("input \"x\"", words));
    ByteBuffer readOnly = direct.slice(0, 16).asReadOnlyBuffer().order(ByteOrder.nativeOrder());
    assertThatThrownBy(() -> PERCEPTRON.binding().outputBuffer("y", readOnly).bind())
        .hasMessageContaining("read-only");
    assertThatThrownBy(() -> PERCEPTRON.binding().inputShape("x", 2, 16).bind())
        .hasMessageContaining("float32[2, 16]");
    assertThatThrownBy(() -> PERCEPTRON.binding().inputShape("z", 1).bind())
        .hasMessageContaining("no input \"z\"");
  }

  @Test
  void onlyMemoryThatNoArenaCanFreeIsBound() {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (Arena arena : List.of(confined, shared)) {
        assertThatThrownBy(() -> PERCEPTRON.binding().inputBuffer("x", row(arena)).bind())
            .hasMessageContainingAll("input \"x\"", "Arena.ofAuto()");
      }
    }
    for (Arena arena : List.of(Arena.ofAuto(), Arena.global())) {
      try (Binding binding = PERCEPTRON.binding().inputBuffer("x", row(arena)).bind()) {
        binding.predictBlocking();
        assertThat(binding.output("y").toTensor())
            .isEqualTo(PERCEPTRON.predictBlocking(Map.of("x", ROW)).tensor("y"));
      }
    }
  }

  private static ByteBuffer row(Arena arena) {
    return arena
        .allocate(64, 4)
        .asByteBuffer()
        .order(ByteOrder.nativeOrder())
        .put(0, ROW.bytes(), 0, 64);
  }

  @Test
  void floatsOnFloat16NamesHalves() {
    try (Binding binding = HALF.bind()) {
      assertThatThrownBy(() -> binding.input("x").floats()).hasMessageContaining("halves()");
      assertThat(binding.input("x").halves().remaining()).isEqualTo(7);
    }
  }
}
