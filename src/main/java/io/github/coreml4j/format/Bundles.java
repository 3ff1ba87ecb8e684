package io.github.coreml4j.format;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ShardManifest;
import io.github.coreml4j.ShardManifest.Shard;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Reads a {@code .milshards} bundle's manifest, and finds its parts. */
public final class Bundles {
  private static final String FILE_NAME = "manifest.json";
  private static final String KIND = "milshards";
  private static final int VERSION = 1;
  private static final int MAX_PARTS = 256;

  private final JsonObject fields;

  private Bundles(JsonObject fields) {
    this.fields = fields;
  }

  static boolean hasManifest(Path folder) {
    return Files.exists(folder.resolve(FILE_NAME));
  }

  /** Where names ignore case, a package's manifest has this name too, so the contents decide. */
  static boolean isBundle(Path folder) {
    if (!hasManifest(folder)) {
      return false;
    }
    try {
      return isOfKind(Manifest.parse(folder, FILE_NAME));
    } catch (ModelException e) {
      return false;
    }
  }

  private static boolean isOfKind(JsonElement manifest) {
    return manifest instanceof JsonObject object
        && new JsonPrimitive(KIND).equals(object.get("kind"));
  }

  public static ShardManifest manifest(ModelSource bundle) {
    JsonElement manifest = Manifest.parse(bundle.path(), FILE_NAME);
    return new Bundles(manifest instanceof JsonObject object ? object : new JsonObject()).read();
  }

  /** The part is valid for as long as the bundle is. */
  public static ModelSource open(ModelSource bundle, Shard shard) {
    ModelSource part =
        ModelSource.open(Folders.within(bundle.path(), bundle.path(), shard.file(), "it"));
    if (part.kind() == ModelSource.Kind.SHARDS) {
      part.close();
      throw BadFile.because("it is a bundle itself, and not a model.");
    }
    return part;
  }

  private ShardManifest read() {
    if (!isOfKind(fields)) {
      throw wrong("kind", '"' + KIND + '"');
    }
    if (count("version") < VERSION) {
      throw wrong("version", String.valueOf(VERSION));
    }
    if (count("version") > VERSION) {
      throw BadFile.because(
          "%s has the version %s, but only version %s is known. Look for a newer coreml4j."
              .formatted(FILE_NAME, fields.get("version"), VERSION));
    }
    ShardManifest manifest =
        new ShardManifest(
            text("model_type"),
            count("hidden_size"),
            count("num_layers"),
            count("num_heads"),
            count("num_kv_heads"),
            count("head_dim"),
            count("intermediate_size"),
            count("vocab_size"),
            number("rms_norm_eps"),
            number("rope_theta"),
            flag("tie_word_embeddings"),
            flag("qk_norm"),
            count("seq"),
            count("max_kv"),
            text("quant"),
            flag("embed"),
            shards("layer_shards", "layers", "num_layers"),
            shards("head_shards", "rows", "vocab_size"));
    if (manifest.shards().isEmpty() || manifest.shards().size() > MAX_PARTS) {
      throw BadFile.because(
          "%s lists %s parts, but a bundle has from 1 to %s."
              .formatted(FILE_NAME, manifest.shards().size(), MAX_PARTS));
    }
    return manifest;
  }

  /** Returns the parts in order, once they are seen to cover their whole range just once. */
  private List<Shard> shards(String list, String unit, String total) {
    JsonArray entries =
        field(list, "a list", JsonElement::isJsonArray, new JsonArray()).getAsJsonArray();
    List<Shard> shards =
        entries.asList().stream()
            .map(entry -> shard(entry, list, unit))
            .sorted(Comparator.comparingInt(Shard::start))
            .toList();
    int next = 0;
    for (Shard shard : shards) {
      if (shard.start() < next) {
        throw BadFile.because(
            "%s: %s overlaps the part before it: its %s start at %s, not at %s."
                .formatted(FILE_NAME, shard.file(), unit, shard.start(), next));
      }
      requireNoGap(list, unit, next, shard.start());
      next = shard.end();
    }
    if (next > count(total)) {
      throw BadFile.because(
          "%s: \"%s\" reaches %s, but \"%s\" is %s."
              .formatted(FILE_NAME, list, next, total, count(total)));
    }
    if (!shards.isEmpty()) {
      requireNoGap(list, unit, next, count(total));
    }
    return shards;
  }

  private static void requireNoGap(String list, String unit, int from, int to) {
    if (from < to) {
      throw BadFile.because(
          "%s: \"%s\" has a gap. No part has the %s from %s up to %s."
              .formatted(FILE_NAME, list, unit, from, to));
    }
  }

  private static Shard shard(JsonElement entry, String list, String unit) {
    if (entry instanceof JsonObject object
        && object.get("file") instanceof JsonPrimitive file
        && file.isString()
        && object.get(unit) instanceof JsonArray range
        && range.size() == 2
        && range.asList().stream().allMatch(Bundles::isCount)
        && range.get(0).getAsInt() < range.get(1).getAsInt()) {
      return new Shard(file.getAsString(), range.get(0).getAsInt(), range.get(1).getAsInt());
    }
    throw BadFile.because(
        "%s: each of \"%s\" needs a \"file\" and rising \"%s\", as in [0, 8], but one is %s."
            .formatted(FILE_NAME, list, unit, preview(entry)));
  }

  private static boolean isNumber(JsonElement value) {
    return value instanceof JsonPrimitive number && number.isNumber();
  }

  private static boolean isCount(JsonElement value) {
    return isNumber(value)
        && value.getAsDouble() >= 0
        && value.getAsDouble() == (int) value.getAsDouble();
  }

  private int count(String name) {
    return field(name, "a whole number", Bundles::isCount, new JsonPrimitive(0)).getAsInt();
  }

  private double number(String name) {
    return field(name, "a number", Bundles::isNumber, new JsonPrimitive(0)).getAsDouble();
  }

  private boolean flag(String name) {
    Predicate<JsonElement> isFlag =
        value -> value instanceof JsonPrimitive flag && flag.isBoolean();
    return field(name, "true or false", isFlag, new JsonPrimitive(false)).getAsBoolean();
  }

  private String text(String name) {
    return field(name, "a string", JsonElement::isJsonPrimitive, new JsonPrimitive(""))
        .getAsString();
  }

  private JsonElement field(
      String name, String expected, Predicate<JsonElement> suits, JsonElement absent) {
    JsonElement value = fields.get(name);
    if (value == null || value.isJsonNull()) {
      return absent;
    }
    if (!suits.test(value)) {
      throw wrong(name, expected);
    }
    return value;
  }

  private ModelException wrong(String name, String expected) {
    JsonElement value = fields.get(name);
    String found = value == null || value.isJsonNull() ? "missing" : preview(value);
    return BadFile.because(
        "%s: \"%s\" must be %s but is %s.".formatted(FILE_NAME, name, expected, found));
  }

  private static String preview(JsonElement value) {
    return "%.100s".formatted(value);
  }
}
