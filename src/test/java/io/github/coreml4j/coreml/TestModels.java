package io.github.coreml4j.coreml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Image;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.testing.Fixtures;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** Models for the Core ML engine: the fixtures, and kinds that no fixture has. */
final class TestModels {
  static final Tensor SIX = Tensor.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);

  /** What the fixture {@code inline} makes of {@link #SIX}. */
  static final Tensor SIX_INLINE = Tensor.of(new float[] {1, 3, 5, 7, 9, 11}, 2, 3);

  private static final int PIPELINE = 202;
  private static final int NEURAL_NETWORK = 500;
  private static final int IDENTITY = 900;

  private TestModels() {}

  static ModelOptions.Builder options() {
    return ModelOptions.builder().engine(Engine.CORE_ML).threads(4);
  }

  static Model load(String fixture) {
    return Model.load(Fixtures.model(fixture), options().build());
  }

  static Model load(byte[] model) {
    return Model.load(model, options().build());
  }

  /** Waits with a bound, and throws what a blocking call would. */
  static <T> T await(Future<T> future) {
    try {
      return future.get(Fixtures.PATIENCE.toSeconds(), SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException | TimeoutException e) {
      throw new AssertionError("the future did not complete", e);
    }
  }

  /** Returns a feature's type in protobuf's text format, as the methods below take it. */
  static String array(DataType type, int... shape) {
    String name = type == DataType.FLOAT64 ? "DOUBLE" : type.name();
    return "multiArrayType { dataType: %s shape: %s }".formatted(name, Arrays.toString(shape));
  }

  /** Returns a model that gives back its input x as its output x. */
  static byte[] identity(String inputType, String outputType) {
    return model(
            feature("input", "x", inputType) + feature("output", "x", outputType),
            IDENTITY,
            ByteString.EMPTY)
        .toByteArray();
  }

  /** Returns a model that gives back one input of every kind. */
  static byte[] echo() {
    StringBuilder features = new StringBuilder();
    Map.of(
            "array", array(DataType.FLOAT32, 2, 2),
            "colour", "imageType { width: 2 height: 2 colorSpace: RGB }",
            "integer", "int64Type: ''",
            "real", "doubleType: ''",
            "text", "stringType: ''",
            "byWord", "dictionaryType { stringKeyType: '' }",
            "words", "sequenceType { stringType: '' }")
        .forEach((name, type) ->
            features.append(feature("input", name, type)).append(feature("output", name, type)));
    return model(features.toString(), IDENTITY, ByteString.EMPTY).toByteArray();
  }

  static Map<String, Object> echoInputs() {
    return Map.of(
        "array", Tensor.of(new float[] {1, 2, 3, 4}, 2, 2),
        "colour",
            Image.of(Image.Format.BGRA, 2, 2, ByteBuffer.wrap("sixteen letters.".getBytes(UTF_8))),
        "integer", 7L,
        "real", 0.5,
        "text", "words",
        "byWord", Map.of("one", 1.0),
        "words", List.of("a", "b"));
  }

  /** Returns a program over float32[4] whose outputs p and q are its inputs b and a. */
  static byte[] swap() {
    String type = array(DataType.FLOAT32, 4);
    String copy =
        "operations { type: 'identity' outputs { name: '%s' } inputs { key: 'x' value { arguments { name: '%s' } } } }";
    return program(
        feature("input", "a", type)
            + feature("input", "b", type)
            + feature("output", "p", type)
            + feature("output", "q", type),
        copy.formatted("p", "b") + copy.formatted("q", "a"));
  }

  /** Returns a program, fit only for planning, with a relu and a tanh in the blocks of a cond. */
  static byte[] branches() {
    String block = "blocks { operations { type: '%s' outputs { name: '%s' } } }";
    return program(
        floats("x", "y"),
        "operations { type: 'cond' outputs { name: 'y' } %s %s }"
            .formatted(block.formatted("relu", "then"), block.formatted("tanh", "else")));
  }

  /** Returns a neural network of one ReLU layer over float32[4]. */
  static ByteString network(String layer, String input, String output) {
    ByteString fields =
        text(1, layer)
            .concat(text(2, input))
            .concat(text(3, output))
            .concat(field(130, field(10, ByteString.EMPTY)));
    return model(floats(input, output), NEURAL_NETWORK, field(1, fields));
  }

  /** Returns a pipeline from x to y of two networks, named first and second. */
  static byte[] pipeline() {
    ByteString stages =
        field(1, network("lower", "x", "middle")).concat(field(1, network("upper", "middle", "y")));
    return model(
            floats("x", "y"), PIPELINE, stages.concat(text(2, "first")).concat(text(2, "second")))
        .toByteArray();
  }

  private static String floats(String input, String output) {
    String type = array(DataType.FLOAT32, 4);
    return feature("input", input, type) + feature("output", output, type);
  }

  private static String feature(String role, String name, String type) {
    return "%s { name: '%s' type { %s } } ".formatted(role, name, type);
  }

  private static byte[] program(String features, String operations) {
    return parse(
            features,
            "mlProgram { functions { key: 'main' value { opset: 'CoreML8' block_specializations { key: 'CoreML8' value { %s } } } } }"
                .formatted(operations))
        .toByteArray();
  }

  /** The body is given as bytes, since the library's schema does not cover every type of model. */
  private static ByteString model(String features, int type, ByteString body) {
    return parse(features, "").concat(field(type, body));
  }

  private static ByteString parse(String features, String rest) {
    try {
      String text = "specificationVersion: 9 description { %s } %s".formatted(features, rest);
      return TextFormat.parse(text, ModelSpec.Model.class).toByteString();
    } catch (TextFormat.ParseException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static ByteString text(int number, String text) {
    return field(number, ByteString.copyFromUtf8(text));
  }

  private static ByteString field(int number, ByteString contents) {
    return UnknownFieldSet.newBuilder()
        .addField(number, UnknownFieldSet.Field.newBuilder().addLengthDelimited(contents).build())
        .build()
        .toByteString();
  }
}
