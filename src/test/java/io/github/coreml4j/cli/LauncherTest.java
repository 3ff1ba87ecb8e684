package io.github.coreml4j.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the archive's script, in a folder that is laid out as the archive is. */
@EnabledOnOs({OS.LINUX, OS.MAC})
class LauncherTest {
  @TempDir Path folder;

  private Path unpack() throws IOException {
    Path home = folder.resolve("an archive");
    Path bin = Files.createDirectories(home.resolve("bin"));
    Path lib = Files.createDirectory(home.resolve("lib"));
    Files.copy(Path.of("bin/launch.sh"), bin.resolve("launch.sh"));
    Finished.outputOf(
        new ProcessBuilder(
            "cp",
            "-R",
            "examples/digits",
            Files.createDirectory(home.resolve("examples")).toString()));
    // Stands for copies of the other jars.
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest
        .getMainAttributes()
        .putValue(
            "Class-Path",
            Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar"))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(joining(" ")));
    new JarOutputStream(Files.newOutputStream(lib.resolve("others.jar")), manifest).close();
    String jar = lib.resolve("coreml4j.jar").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "-c0f", jar, "-C", "target/classes", ".");
    return Files.copy(Path.of("src/main/archive/coreml4j"), bin.resolve("coreml4j"));
  }

  private static String run(Path script, String javaOptions, String... arguments) {
    ProcessBuilder command = new ProcessBuilder("bash", script.toString());
    command.command().addAll(List.of(arguments));
    command
        .environment()
        .putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "JAVA_OPTS", javaOptions));
    return Finished.outputOf(command);
  }

  @Test
  void itKeepsParsedClassesAndItsTrialsFindTheJars() throws IOException {
    Path script = unpack();

    assertThat(
            run(
                script,
                "",
                "bench",
                Fixtures.model("inline").toString(),
                "--compute-units=all",
                "--seconds=0.01"))
        .containsPattern("all +ok");
    assertThat(run(script, "-Xlog:class+load", "--help"))
        .contains(Main.class.getName() + " source: shared objects file");
    assertThat(run(script, "-XX:-UseCompressedOops", "--help"))
        .as("where the cache does not fit")
        .isEqualTo(run(script, "", "--help"));
  }
}
