package io.github.coreml4j.format;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.limits.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A private temporary folder for models that do not lie on disk as they are. Closing deletes it.
 */
final class Staging implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Staging.class);
  private static final int MAX_DEPTH_OF_MODEL = 4;

  private @Nullable Path root;

  private Path newFolder() throws IOException {
    if (root == null) {
      root = Files.createTempDirectory("coreml4j");
    }
    return Files.createTempDirectory(root, null);
  }

  Path write(byte[] bytes) throws IOException {
    return Files.write(newFolder().resolve("model.zip"), bytes);
  }

  /** Extracts the one model in an archive, wherever in it that lies. */
  Path unzip(Path archive) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      List<Path> models = new ArrayList<>();
      findModels(zip.getPath("/"), 0, models);
      if (models.size() != 1) {
        throw BadFile.because(
            models.isEmpty()
                ? "the zip archive holds no .mlpackage, .mlmodelc or .mlmodel."
                : "the zip archive holds several models: " + models + ". Unzip it and choose one.");
      }
      return copy(models.get(0));
    } catch (ModelException e) {
      throw e;
    } catch (ZipException | EOFException | RuntimeException e) {
      // The JDK's reader trusts an entry's fields, and fails on bad ones in many unchecked ways.
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the zip archive is truncated or damaged. Copy or download it again.",
          e);
    }
  }

  private static void findModels(Path path, int depth, List<Path> found) throws IOException {
    String name = String.valueOf(path.getFileName());
    // The Finder adds shadows of every file under these names.
    if (name.equals("__MACOSX") || name.startsWith("._")) {
      return;
    }
    if (!Files.isDirectory(path)) {
      if (name.endsWith(".mlmodel")) {
        found.add(path);
      }
    } else if (ModelSource.kindOfFolder(path) != null) {
      found.add(path);
    } else if (depth < MAX_DEPTH_OF_MODEL) {
      try (Stream<Path> children = Files.list(path)) {
        for (Path child : children.sorted().toList()) {
          findModels(child, depth + 1, found);
        }
      }
    }
  }

  /** Copies a file or folder from any file system, under the extension that Core ML expects. */
  Path copy(Path source) throws IOException {
    List<Path> files;
    try (Stream<Path> walk = Files.walk(source)) {
      files = walk.filter(Files::isRegularFile).limit(Limits.ARCHIVE_FILES + 1).toList();
    }
    double bytes = 0;
    for (Path file : files) {
      bytes += Files.size(file);
    }
    if (files.size() > Limits.ARCHIVE_FILES || bytes > Limits.ARCHIVE_BYTES) {
      throw BadFile.because(
          "the archive expands to more than %s GiB or %s files."
              .formatted(Limits.ARCHIVE_BYTES >> 30, Limits.ARCHIVE_FILES));
    }
    ModelSource.Kind kind = ModelSource.kindOfFolder(source);
    Path target = newFolder().resolve("model" + (kind == null ? ".mlmodel" : kind.extension()));
    for (Path file : files) {
      Path copy = target.resolve(source.relativize(file).toString()).normalize();
      if (!copy.startsWith(target)) {
        throw BadFile.because("the archive's entry " + file + " lies outside the model's folder.");
      }
      Files.createDirectories(requireNonNull(copy.getParent()));
      copyChecked(file, copy);
    }
    return target;
  }

  /** An archive can lie about a size, and its file system does not verify checksums. */
  private static void copyChecked(Path from, Path to) throws IOException {
    CRC32 checksum = new CRC32();
    try (InputStream in = new CheckedInputStream(Files.newInputStream(from), checksum);
        FileChannel out =
            FileChannel.open(to, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      long size = Files.size(from);
      boolean whole = out.transferFrom(Channels.newChannel(in), 0, size) == size && in.read() < 0;
      boolean zipped = from.getFileSystem().supportedFileAttributeViews().contains("zip");
      if (!whole || (zipped && !Files.getAttribute(from, "zip:crc").equals(checksum.getValue()))) {
        throw new ZipException(from + " does not match its size or checksum");
      }
    }
  }

  @Override
  public void close() {
    if (root == null) {
      return;
    }
    try {
      Folders.delete(root);
    } catch (IOException e) {
      LOG.warn("Could not delete the temporary folder {}", root, e);
    }
  }
}
