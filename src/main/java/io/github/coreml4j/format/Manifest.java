package io.github.coreml4j.format;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.github.coreml4j.ModelException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a package's {@code Manifest.json}. */
final class Manifest {
  static final String FILE_NAME = "Manifest.json";
  private static final long MAX_BYTES = 1 << 20;

  private Manifest() {}

  /** Returns the root model's file, which need not be called {@code model.mlmodel}. */
  static Path rootModel(Path folder) {
    JsonElement manifest = parse(folder, FILE_NAME);
    String identifier = text(manifest, "rootModelIdentifier");
    String path = text(member(member(manifest, "itemInfoEntries"), identifier), "path");
    return Folders.inside(folder, folder.resolve("Data"), path, "the model file Data/" + path);
  }

  static JsonElement parse(Path folder, String name) {
    Path file = Folders.inside(folder, folder, name, name);
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw BadFile.because(name + " is over 1 MiB, so it is no model's manifest.");
      }
      byte[] bytes = Files.readAllBytes(file);
      BadFile.requireContents(name, ByteBuffer.wrap(bytes));
      return JsonParser.parseString(new String(bytes, StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw BadFile.unreadable(name, e);
    } catch (JsonParseException e) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "%s is %s Mend it and save it as UTF-8 or, if it is truncated, copy the model again."
              .formatted(name, JsonErrors.describe(e)),
          e);
    }
  }

  private static JsonElement member(JsonElement parent, String name) {
    if (parent instanceof JsonObject object && object.has(name)) {
      return object.get(name);
    }
    throw BadFile.because(
        FILE_NAME + " has no \"" + name + "\", so this is not a Core ML package.");
  }

  private static String text(JsonElement parent, String name) {
    if (member(parent, name) instanceof JsonPrimitive text) {
      return text.getAsString();
    }
    throw BadFile.because("\"" + name + "\" in " + FILE_NAME + " is not a string.");
  }
}
