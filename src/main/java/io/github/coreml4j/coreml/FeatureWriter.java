package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_ARRAY;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_DICTIONARY;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_IMAGE;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_SEQUENCE;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.CML_KIND_STRING;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_features_add;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_features_count;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_features_get;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_features;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Copies Java values into native features, laid out as {@code cml_value.h} says. */
final class FeatureWriter {
  private FeatureWriter() {}

  /** The values have the declared types. */
  static void writeAll(cml_features to, List<Feature> declared, Map<String, Object> values) {
    for (Feature feature : declared) {
      Object value = values.get(feature.name());
      if (value != null) {
        write(to, feature.name(), feature.type(), value);
      }
    }
  }

  static void writeTensor(cml_features to, String name, Tensor tensor) {
    add(to, name, CML_KIND_ARRAY, Codes.of(tensor.dataType()), tensor.bytes(), tensor.shape());
  }

  private static void write(cml_features to, String name, FeatureType type, Object value) {
    switch (type) {
      case FeatureType.Array _ -> writeTensor(to, name, (Tensor) value);
      case FeatureType.Picture _ -> {
        Image image = (Image) value;
        add(
            to,
            name,
            CML_KIND_IMAGE,
            Codes.of(image.format()),
            image.pixels(),
            image.height(),
            image.width());
      }
      case FeatureType.Dictionary(var keys) -> {
        Map<?, ?> entries = (Map<?, ?>) value;
        List<Object> items = new ArrayList<>(2 * entries.size());
        entries.forEach((key, number) -> Collections.addAll(items, key, number));
        add(to, name, CML_KIND_DICTIONARY, Codes.of(keys), pack(items), entries.size());
      }
      case FeatureType.Sequence(var elements, _) -> {
        List<?> items = (List<?>) value;
        add(to, name, CML_KIND_SEQUENCE, Codes.of(elements), pack(items), items.size());
      }
      case FeatureType.Scalar _ when value instanceof String text ->
          add(to, name, CML_KIND_STRING, 0, ByteBuffer.wrap(text.getBytes(UTF_8)));
      case FeatureType.Scalar scalar -> add(to, name, Codes.of(scalar), 0, pack(List.of(value)));
    }
  }

  /** Packs strings, longs and doubles one after another. */
  private static ByteBuffer pack(List<?> items) {
    Object[] encoded = items.toArray();
    long size = (long) Long.BYTES * encoded.length;
    for (int i = 0; i < encoded.length; i++) {
      if (encoded[i] instanceof String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        encoded[i] = utf8;
        size += utf8.length;
      }
    }
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.nativeOrder());
    for (Object item : encoded) {
      if (item instanceof byte[] utf8) {
        bytes.putLong(utf8.length).put(utf8);
      } else if (item instanceof Double number) {
        bytes.putDouble(number);
      } else {
        bytes.putLong((Long) item);
      }
    }
    return bytes.flip();
  }

  private static void add(
      cml_features to, String name, int kind, int format, ByteBuffer bytes, int... shape) {
    NativeErrors.check(
        cml_features_add(
            to, name, kind, format, Codes.shape(shape), shape.length, bytes.remaining()),
        NativeErrors.Task.PREDICT);
    FeatureReader.memoryOf(cml_features_get(to, cml_features_count(to) - 1)).put(bytes);
  }
}
