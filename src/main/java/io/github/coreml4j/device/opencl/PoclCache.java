package io.github.coreml4j.device.opencl;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Without its cache folder PoCL shows no device, or builds no kernel, and does not say why. */
final class PoclCache {
  private PoclCache() {}

  /** Returns a line to end an error with, or nothing if the folder is not to blame. */
  static String advice() {
    return under("POCL_CACHE_DIR", "")
        .or(() -> under("XDG_CACHE_HOME", "pocl/kcache"))
        .or(() -> under("HOME", ".cache/pocl/kcache"))
        .filter(folder -> !canWrite(folder))
        .map(
            "\nPoCL needs to write to %s, and cannot. If you use PoCL, set POCL_CACHE_DIR to a writable folder."
                ::formatted)
        .orElse("");
  }

  private static Optional<Path> under(String variable, String folder) {
    return Optional.ofNullable(System.getenv(variable))
        .filter(value -> !value.isEmpty())
        .map(value -> Path.of(value, folder).toAbsolutePath());
  }

  private static boolean canWrite(Path folder) {
    return Stream.iterate(folder, Objects::nonNull, Path::getParent)
        .filter(Files::exists)
        .limit(1)
        .anyMatch(nearest -> Files.isDirectory(nearest) && Files.isWritable(nearest));
  }
}
