package io.github.coreml4j.cli;

import io.github.coreml4j.ComputeUnits;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs a {@link Trial} in a new JVM, and tells how it ended. */
final class TrialProcess implements AutoCloseable {
  /** A debugger's port is taken, and an application loads without the launcher's cache. */
  private static final Pattern NOT_INHERITED = Pattern.compile("jdwp|AOTCache");

  private final ComputeUnits units;
  private final Path folder;
  private final Process process;
  private final Thread cleanUp = new Thread(this::discard);

  TrialProcess(Class<?> main, ComputeUnits units, List<String> arguments) throws IOException {
    this.units = units;
    this.folder = Files.createTempDirectory("coreml4j-bench").toAbsolutePath();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(NOT_INHERITED.asPredicate().negate())
        .forEach(command::add);
    command.add("-D" + Main.LOG_LEVEL + "=" + System.getProperty(Main.LOG_LEVEL, "warn"));
    // What a killed trial has unpacked goes with its folder.
    command.add("-Djava.io.tmpdir=" + folder);
    command.add("-XX:ErrorFile=" + crashLog("%p"));
    command.add("-XX:-CreateCoredumpOnCrash");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(folder.toString(), units.name()));
    command.addAll(arguments);
    this.process =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  private Path crashLog(Object pid) {
    return folder.resolveSibling("coreml4j-crash-" + pid + ".log");
  }

  /** Throws a {@link Failure} for a fault in the inputs, which no other choice would mend. */
  Outcome await(Duration limit) throws IOException, InterruptedException {
    if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
      return problem(
          Outcome.Status.HUNG,
          "stopped after %s s, %s. --timeout allows longer.".formatted(limit.toSeconds(), stage()));
    }
    return switch (process.exitValue()) {
      case 0 -> finished();
      case Trial.FAILED -> problem(Outcome.Status.FAILED, error());
      case Trial.BAD_INPUT -> throw new Failure(error());
      default -> crashed();
    };
  }

  private Outcome finished() throws IOException {
    try (ObjectInputStream in =
        new ObjectInputStream(
            new BufferedInputStream(Files.newInputStream(folder.resolve(Trial.RESULT_FILE))))) {
      return new Outcome(units, Outcome.Status.OK, "", (Measurement) in.readObject());
    } catch (NoSuchFileException | EOFException | ClassNotFoundException e) {
      // Native code has called exit(0).
      return crashed();
    }
  }

  private Outcome crashed() throws IOException {
    Path log = crashLog(process.pid());
    return problem(
        Outcome.Status.CRASHED,
        "ended with status %s, %s.%s"
            .formatted(process.exitValue(), stage(), Files.exists(log) ? " See " + log : ""));
  }

  private Outcome problem(Outcome.Status status, String problem) {
    return new Outcome(units, status, problem, null);
  }

  private String error() throws IOException {
    return Files.readString(folder.resolve(Trial.ERROR_FILE));
  }

  private String stage() throws IOException {
    Path file = folder.resolve(Trial.STAGE_FILE);
    return Files.exists(file) ? Files.readString(file) : "starting";
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(cleanUp);
    } catch (IllegalStateException shuttingDown) {
      throw new Failure("Interrupted.", shuttingDown);
    }
    discard();
  }

  private void discard() {
    // A process that is stuck in a driver may outlast even this.
    process.destroyForcibly().onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
    Failure.onDisk(folder, this::deleteFolder);
  }

  private Path deleteFolder() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
    return folder;
  }
}
