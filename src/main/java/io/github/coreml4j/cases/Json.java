package io.github.coreml4j.cases;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonWriter;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.JsonErrors;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** JSON text in and out. */
public final class Json {

  private Json() {}

  /** Lenient, since Python writes NaN and Infinity without quotes. */
  static JsonElement parse(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("it is empty.");
    }
    try {
      return JsonParser.parseString(text);
    } catch (JsonParseException e) {
      throw new IllegalArgumentException(JsonErrors.describe(e), e);
    }
  }

  static JsonElement read(Path file) throws IOException {
    try {
      return parse(Files.readString(file));
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("not text in UTF-8, as JSON must be.", e);
    }
  }

  static JsonObject object(Path file) throws IOException {
    if (read(file) instanceof JsonObject object) {
      return object;
    }
    throw new IllegalArgumentException("expected a JSON object, such as {\"name\": value}.");
  }

  /** A number that is not finite becomes a string. */
  public static void write(Object document, Writer out) throws IOException {
    writeValue(document, new JsonWriter(out));
  }

  private static void writeValue(Object value, JsonWriter out) throws IOException {
    switch (value) {
      case Tensor tensor -> writeAxis(tensor, tensor.shape(), 0, 0, out);
      case Image image -> writeValue(ImageArrays.toTensor(image), out);
      case Map<?, ?> map -> {
        out.beginObject();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          writeValue(entry.getValue(), out.name(entry.getKey().toString()));
        }
        out.endObject();
      }
      case List<?> list -> {
        out.beginArray();
        for (Object element : list) {
          writeValue(element, out);
        }
        out.endArray();
      }
      case Number number when Double.isFinite(number.doubleValue()) -> out.value(number);
      case Boolean flag -> out.value(flag);
      default -> out.value(value.toString());
    }
  }

  private static void writeAxis(Tensor tensor, int[] shape, int axis, int outer, JsonWriter out)
      throws IOException {
    out.beginArray();
    for (int i = 0; i < shape[axis]; i++) {
      int index = outer * shape[axis] + i;
      if (axis + 1 < shape.length) {
        writeAxis(tensor, shape, axis + 1, index, out);
      } else {
        writeValue(tensor.number(index), out);
      }
    }
    out.endArray();
  }
}
