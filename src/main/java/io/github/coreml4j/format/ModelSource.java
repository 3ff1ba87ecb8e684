package io.github.coreml4j.format;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A model as an engine finds it: on the default file system and out of any archive, or as the bytes
 * of one specification. Closing deletes whatever was unpacked.
 */
public final class ModelSource implements AutoCloseable {
  private static final byte[] ZIP_SIGNATURE = {'P', 'K'};
  private static final int HEAD_BYTES = 64;

  /** The form of a model. A user's own path need not end in its extension. */
  public enum Kind {
    FILE(".mlmodel"),
    BYTES(".mlmodel"),
    PACKAGE(".mlpackage"),
    COMPILED(".mlmodelc"),
    SHARDS(".milshards");

    private final String extension;

    Kind(String extension) {
      this.extension = extension;
    }

    public String extension() {
      return extension;
    }
  }

  private final Kind kind;
  private final @Nullable Path path;
  private final ByteBuffer bytes;
  private final Staging staging;

  private ModelSource(Kind kind, @Nullable Path path, ByteBuffer bytes, Staging staging) {
    this.kind = kind;
    this.path = path;
    this.bytes = bytes;
    this.staging = staging;
  }

  /** Returns what messages call the model at a path. */
  public static String nameOf(Path path) {
    return Objects.requireNonNullElse(path.toAbsolutePath().normalize().getFileName(), path)
        .toString();
  }

  public static ModelSource open(Path path) {
    return staged(staging -> locate(path.toAbsolutePath().normalize(), staging, true));
  }

  public static ModelSource of(byte[] contents) {
    ByteBuffer buffer = ByteBuffer.wrap(contents);
    BadFile.requireContents("the array", buffer);
    return staged(staging ->
        BadFile.startsWith(buffer, ZIP_SIGNATURE)
            ? locate(staging.write(contents), staging, true)
            : new ModelSource(Kind.BYTES, null, buffer, staging));
  }

  private interface Opener {
    ModelSource open(Staging staging) throws IOException;
  }

  private static ModelSource staged(Opener opener) {
    Staging staging = new Staging();
    try {
      return opener.open(staging);
    } catch (IOException e) {
      staging.close();
      throw BadFile.unreadable("the model", e);
    } catch (RuntimeException e) {
      staging.close();
      throw e;
    }
  }

  private static ModelSource locate(Path path, Staging staging, boolean mayBeZipped)
      throws IOException {
    Kind kind = Files.isDirectory(path) ? kindOfFolder(path) : Kind.FILE;
    if (kind == null && Bundles.hasManifest(path)) {
      // Reading it will say what is wrong. In an archive, such a folder may only hold the model.
      kind = Kind.SHARDS;
    }
    if (kind == null) {
      throw BadFile.because(
          "the folder has neither the Manifest.json of a .mlpackage nor the coremldata.bin of a .mlmodelc.");
    }
    if (kind == Kind.FILE) {
      ByteBuffer head = head(path);
      BadFile.requireContents("the file", head);
      if (mayBeZipped && BadFile.startsWith(head, ZIP_SIGNATURE)) {
        return locate(staging.unzip(path), staging, false);
      }
    }
    Path onDisk = path.getFileSystem().equals(FileSystems.getDefault()) ? path : staging.copy(path);
    return new ModelSource(kind, onDisk, ByteBuffer.allocate(0), staging);
  }

  private static ByteBuffer head(Path file) throws IOException {
    // Opening a pipe would wait for ever.
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw BadFile.because("it is neither a plain file nor a folder.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return ByteBuffer.wrap(in.readNBytes(HEAD_BYTES));
    }
  }

  static @Nullable Kind kindOfFolder(Path folder) {
    if (Files.exists(folder.resolve("coremldata.bin"))) {
      return Kind.COMPILED;
    }
    if (Bundles.isBundle(folder)) {
      return Kind.SHARDS;
    }
    if (Files.exists(folder.resolve(Manifest.FILE_NAME))) {
      return Kind.PACKAGE;
    }
    // Reading the manifest will say what is wrong with it.
    return nameOf(folder).endsWith(Kind.SHARDS.extension()) ? Kind.SHARDS : null;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns the absolute path of any kind but {@link Kind#BYTES}. */
  public Path path() {
    return requireNonNull(path, "a model in memory has no path");
  }

  /** Returns the path, or a temporary copy if its name lacks the extension that Core ML needs. */
  public Path pathWithExtension() {
    return path().toString().endsWith(kind.extension()) ? path() : temporaryCopy();
  }

  /** Returns a copy, under the right extension, that may be moved away before this closes. */
  public Path temporaryCopy() {
    try {
      return staging.copy(path().toRealPath());
    } catch (IOException e) {
      throw BadFile.unreadable("the model", e);
    }
  }

  /**
   * Returns the specification of {@link Kind#BYTES}. It is the user's array: do not write to it.
   */
  public ByteBuffer bytes() {
    return bytes.duplicate();
  }

  @Override
  public void close() {
    staging.close();
  }
}
