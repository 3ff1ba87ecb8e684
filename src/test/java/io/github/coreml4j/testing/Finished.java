package io.github.coreml4j.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What a command did. */
public record Finished(int status, String out, String err) {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  /** Runs a child process, with a bound. */
  public static Finished run(ProcessBuilder command) throws IOException, InterruptedException {
    return run(command, LIMIT);
  }

  private static Finished run(ProcessBuilder command, Duration limit)
      throws IOException, InterruptedException {
    Path out = Files.createTempFile("out", null);
    Path err = Files.createTempFile("err", null);
    Process process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      assertThat(process.waitFor(limit.toSeconds(), TimeUnit.SECONDS))
          .as("%s ends", command.command())
          .isTrue();
      return new Finished(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  /** As {@link #run}, where checked exceptions cannot be thrown. */
  public static Finished of(ProcessBuilder command) {
    return of(command, LIMIT);
  }

  public static Finished of(ProcessBuilder command, Duration limit) {
    try {
      return run(command, limit);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("could not run " + command.command().get(0), e);
    }
  }

  /** Returns all that a command printed. It must succeed. */
  public static String outputOf(ProcessBuilder command) {
    Finished finished = of(command);
    String output = finished.out() + finished.err();
    assertThat(finished.status()).as("the exit status, after:%n%s", output).isZero();
    return output;
  }

  /** Returns the command that runs a class of the tests or of the library in a new JVM. */
  public static ProcessBuilder java(List<String> jvmOptions, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }
}
