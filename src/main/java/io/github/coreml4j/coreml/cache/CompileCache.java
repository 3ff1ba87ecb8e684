package io.github.coreml4j.coreml.cache;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.cache.CacheFolder;
import io.github.coreml4j.format.BadFile;
import io.github.coreml4j.format.Folders;
import io.github.coreml4j.format.ModelSource;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Compiled models at stable paths. Core ML keys its own, far costlier, specialisations by a
 * compiled model's path, so a fresh path for each load would repeat that work and fill the disk.
 *
 * <p>Threads, class loaders and processes may share one folder. Those that miss at the same time
 * each compile, so that none waits for another's compiler, and the first result is kept.
 */
public final class CompileCache {
  private static final String MAX_BYTES_PROPERTY = "coreml4j.cache.maxBytes";
  private static final long DEFAULT_MAX_BYTES = 16L << 30;

  /** A file lock cannot order one process's threads. Every class loader sees one such literal. */
  private static final Object JVM_LOCK = "io.github.coreml4j compile cache";

  private final Path folder;
  private final long maxBytes;
  private final String system;

  CompileCache(Path folder, long maxBytes, String system) {
    this.folder = folder;
    this.maxBytes = maxBytes;
    this.system = system;
  }

  /** Returns the cache that the system properties and the environment choose. */
  public static CompileCache forUser() {
    String limit = System.getProperty(MAX_BYTES_PROPERTY, Long.toString(DEFAULT_MAX_BYTES));
    if (!limit.matches("\\d{1,18}")) {
      throw new ModelException(
          Stage.LOAD,
          "the system property %s must be a number of bytes, but is \"%s\"."
              .formatted(MAX_BYTES_PROPERTY, limit));
    }
    return new CompileCache(
        CacheFolder.choose("compiled", System.getProperties(), System.getenv()),
        Long.parseLong(limit),
        System.getProperty("os.version") + " " + System.getProperty("os.arch"));
  }

  /**
   * Returns the compiled form of a file or package, which stays until the lease is closed.
   *
   * @param compiler takes a source's path and returns a folder that the cache then owns
   */
  public Lease acquire(ModelSource source, UnaryOperator<Path> compiler) {
    String key = ContentKey.of(source, system);
    try {
      CacheFolder.makePrivate(folder);
      Entry entry = new Entry(folder.resolve(key));
      Lease lease = exclusively(() -> Lease.take(entry));
      try {
        boolean hit = entry.isWhole();
        if (!hit) {
          compile(source, compiler, new Entry(lease.scratch()));
          if (!key.equals(ContentKey.of(source, system))) {
            throw BadFile.because("the model changed while it was compiled. Load it again.");
          }
        }
        return exclusively(() -> {
          if (!hit && !entry.isWhole()) {
            entry.replaceWith(lease.scratch());
          }
          Folders.delete(lease.scratch());
          entry.markUsed();
          trim();
          return lease;
        });
      } catch (IOException | RuntimeException | Error e) {
        lease.close();
        throw e;
      }
    } catch (IOException e) {
      throw new ModelException(
          Stage.LOAD,
          "the compile cache %s cannot be used: %s. Mend that, or set the system property %s to another folder."
              .formatted(folder, e, CacheFolder.PROPERTY),
          e);
    }
  }

  private static void compile(ModelSource source, UnaryOperator<Path> compiler, Entry target)
      throws IOException {
    Path compiled = compiler.apply(source.pathWithExtension());
    try {
      target.fill(compiled);
    } finally {
      Folders.delete(compiled);
    }
  }

  /** Clears away what dead processes left, then evicts the entries that were used longest ago. */
  private void trim() throws IOException {
    Set<Path> inUse = Lease.sweep(folder);
    List<Entry.Usage> entries = new ArrayList<>();
    for (Entry entry : Entry.all(folder)) {
      entries.add(entry.usage());
    }
    entries.sort(Comparator.comparing(Entry.Usage::lastUsed));
    long bytes = entries.stream().mapToLong(Entry.Usage::bytes).sum();
    for (Entry.Usage usage : entries) {
      boolean unwanted = bytes > maxBytes || usage.bytes() == 0;
      if (unwanted && !inUse.contains(usage.entry().folder())) {
        usage.entry().delete();
        bytes -= usage.bytes();
      }
    }
  }

  private interface Step {
    Lease run() throws IOException;
  }

  private Lease exclusively(Step step) throws IOException {
    synchronized (JVM_LOCK) {
      try (FileChannel lock =
          FileChannel.open(
              folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        return step.run();
      }
    }
  }
}
