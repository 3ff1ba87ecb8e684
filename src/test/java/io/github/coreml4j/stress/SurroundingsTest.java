package io.github.coreml4j.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.coreml4j.GoldenCase;
import io.github.coreml4j.Model;
import io.github.coreml4j.cli.Main;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The machine around the library is broken or unusual. Each test has a JVM and a home of its own.
 */
@EnabledOnOs(OS.LINUX)
class SurroundingsTest {
  private static final List<String> RAN_TWICE = List.of("ran", "ran");
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  @TempDir Path folder;
  private Path home;

  @BeforeEach
  void makeFolders() throws IOException {
    home = Files.createDirectory(folder.resolve("home"));
    Files.createDirectory(folder.resolve("tmp"));
  }

  private ProcessBuilder visit(Target target) throws IOException {
    return inOwnHome(target.newJvm(ownFolders(), Visit.class, target.copyCase(folder)));
  }

  private List<String> ownFolders() {
    return List.of(
        QUICK,
        "-Duser.home=" + home,
        "-Djava.io.tmpdir=" + folder.resolve("tmp"),
        "-Dcoreml4j.cache=" + folder.resolve("cache"));
  }

  /** PoCL's cache stays where it is: it is the driver's, and slow to fill. */
  private static ProcessBuilder inOwnHome(ProcessBuilder java) {
    java.environment().remove("XDG_CACHE_HOME");
    return java;
  }

  /** Mounts a file system over one of the folders, where only the command sees it. */
  private ProcessBuilder mounted(String name, String options, ProcessBuilder java) {
    String mount = "mount -t tmpfs -o " + options + " none \"$0\" && exec \"$@\"";
    List<String> prefix =
        List.of("unshare", "-rm", "sh", "-c", mount, folder.resolve(name).toString());
    ProcessBuilder probe = new ProcessBuilder(new ArrayList<>(prefix));
    probe.command().add("true");
    assumeTrue(Finished.of(probe).status() == 0, "this account may have no mounts of its own");
    java.command().addAll(0, prefix);
    return java;
  }

  private static List<String> linesOf(ProcessBuilder command) {
    Finished run = Finished.of(command);
    assertThat(run.status()).as(run.out() + run.err()).isZero();
    return run.out().lines().toList();
  }

  @ParameterizedTest
  @CsvSource({
    "ONNX_RUNTIME, home, noexec, failed to map segment, org.bytedeco.javacpp.cachedir",
    "ONNX_RUNTIME, home, size=16k, No space left, org.bytedeco.javacpp.cachedir",
    "ONNX_RUNTIME, tmp, noexec, failed to map segment, java.io.tmpdir",
    "ONNX_RUNTIME, tmp, ro, Read-only file system, java.io.tmpdir",
    "ONEDNN, home, size=2m, No space left, org.bytedeco.javacpp.cachedir",
    "OPENCL, home, noexec, failed to map segment, org.bytedeco.javacpp.cachedir"
  })
  void aLibraryThatCannotBeUnpackedIsRefusedAtLoadWithTheCauseAndTheCure(
      Target target, String name, String options, String cause, String cure) throws IOException {
    assertThat(linesOf(mounted(name, options, visit(target))))
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).startsWith("refused at LOAD").contains(cure))
        .first()
        .asString()
        .contains(cause);
  }

  @ParameterizedTest
  @CsvSource({"ONEDNN, ro", "CLASSIC, 'noexec,size=4k'"})
  void whatCanDoWithoutTheHomeFolderRuns(Target target, String options) throws IOException {
    assertThat(linesOf(mounted("home", options, visit(target)))).isEqualTo(RAN_TWICE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/missing"})
  void aCacheThatPoclCannotWriteIsNamed(String below) throws IOException {
    Path cache = Files.createDirectory(folder.resolve("pocl"));
    ProcessBuilder java = mounted("pocl", "ro", visit(Target.OPENCL));
    java.environment().put("POCL_CACHE_DIR", cache + below);

    assertThat(String.join("\n", linesOf(java)))
        .contains("refused at", "PoCL needs to write to " + cache + below, "POCL_CACHE_DIR");
  }

  @Test
  void withNoRoomForOneDnnOnnxRuntimeRunsTheModel() throws IOException {
    Needs.oneDnn();
    String dense = Fixtures.ROOT.resolve("dense").toString();
    ProcessBuilder verify = inOwnHome(Finished.java(ownFolders(), Main.class, "verify", dense));

    assertThat(linesOf(mounted("home", "size=8m", verify))).containsExactly("1 passed, 0 failed");
  }

  @ParameterizedTest
  @CsvSource({"ro, Read-only file system", "nr_inodes=5, No space left"})
  void aCompileCacheThatCannotBeWrittenIsNamed(String options, String cause) throws IOException {
    Files.createDirectory(folder.resolve("cache"));

    assertThat(linesOf(mounted("cache", options, visit(Target.CORE_ML))))
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).contains("refused at LOAD", cause, "coreml4j.cache"));
  }

  @Test
  void processesShareANewCacheAndMendWhatAKilledOneLeft() throws IOException {
    List<CompletableFuture<List<String>>> both = new ArrayList<>();
    for (ProcessBuilder java : List.of(visit(Target.ONEDNN), visit(Target.ONEDNN))) {
      both.add(CompletableFuture.supplyAsync(() -> linesOf(java)));
    }
    both.forEach(lines -> assertThat(lines.join()).isEqualTo(RAN_TWICE));

    // JavaCPP writes in place, so a process that is killed leaves the start of a library.
    assertThat(cutShort(home)).anyMatch(file -> file.toString().contains("libdnnl"));

    assertThat(linesOf(visit(Target.ONEDNN))).isEqualTo(RAN_TWICE);
  }

  private static List<Path> cutShort(Path tree) throws IOException {
    try (Stream<Path> walk = Files.walk(tree)) {
      List<Path> files =
          walk.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)).toList();
      for (Path file : files) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
          channel.truncate(channel.size() / 2);
        }
      }
      return files;
    }
  }

  /** Back ends plan for a shape when they first meet it, which here is after the damage. */
  @ParameterizedTest
  @EnumSource
  void aModelOutlivesItsFilesBeingCutShortAndReplaced(Target target) throws IOException {
    target.assumePresent();
    Path recorded = target.copyCase(folder);
    Path file = target.model(target.copyCase(folder));
    try (Model first = OneDnn.with("auto", () -> Model.load(file, target.choose()));
        Model second = OneDnn.with("auto", () -> Model.load(file, target.choose()))) {
      List<Path> files = cutShort(file);
      GoldenCase.at(recorded).check(first);
      for (Path each : files) {
        Files.write(each, new byte[2 * (int) Files.size(each)]);
      }
      GoldenCase.at(recorded).check(second);
    }
  }

  /** The C library writes decimal commas, and Java has them too, with a dotless i besides. */
  @ParameterizedTest
  @EnumSource(names = {"ONNX_RUNTIME", "OPENCL", "CORE_ML"})
  void anotherLanguageChangesNothingInNumbersOrPaths(Target target) throws IOException {
    Path recorded = target.copyCase(folder);
    ProcessBuilder java =
        target.newJvm(List.of(QUICK, "-Duser.language=tr"), Visit.class, recorded);
    java.environment().putAll(Map.of("LC_ALL", "de_DE.UTF-8", "LOCPATH", locales().toString()));
    // A shell spells the name, since this JVM's own locale may be unable to.
    String script =
        """
        name="$0/$(printf 'mod\\303\\250le \\346\\250\\241\\345\\236\\213')"
        mkdir "$name" && mv "$0/case" "$name/" || exit
        exec "$1" "${@:2:$#-6}" "-Djava.io.tmpdir=$name" "-Dcoreml4j.cache=$name" \\
          "-Dorg.bytedeco.javacpp.cachedir=$name" "${@:$#-4:4}" "$name/case"
        """;
    java.command().addAll(0, List.of("bash", "-c", script, String.valueOf(recorded.getParent())));

    assertThat(linesOf(java)).isEqualTo(RAN_TWICE);
  }

  private static Path locales() throws IOException {
    Needs.tool(Files.exists(Path.of("/usr/share/i18n/locales/de_DE")), "locales is not installed");
    Path locales = Files.createDirectories(Path.of("target/locales").toAbsolutePath());
    Path german = locales.resolve("de_DE.UTF-8");
    if (Files.notExists(german.resolve("LC_NUMERIC"))) {
      Finished.outputOf(
          new ProcessBuilder("localedef", "-i", "de_DE", "-f", "UTF-8", german.toString()));
    }
    return locales;
  }

  @ParameterizedTest
  @EnumSource(names = {"ONEDNN", "OPENCL"})
  void aSecondClassLoaderGetsItsOwnLibraries(Target target) throws IOException {
    assertThat(linesOf(target.newJvm(List.of(QUICK), Visit.class, target.copyCase(folder), "two")))
        .isEqualTo(RAN_TWICE);
  }

  @ParameterizedTest
  @EnumSource(names = {"ONEDNN", "OPENCL"})
  void theJvmEndsCleanlyWhileThreadsLoadAndPredict(Target target) throws IOException {
    assertThat(linesOf(target.newJvm(List.of(QUICK), Exit.class, target.copyCase(folder))))
        .isEmpty();
  }
}
