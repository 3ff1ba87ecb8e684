package io.github.coreml4j.coreml.cache;

import static io.github.coreml4j.coreml.cache.CacheUser.COMPILED_FILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.cache.CacheFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class CompileCacheTest {
  @TempDir Path folder;
  private long maxBytes = 1000;
  private String system = "15.0";
  private int compilations;

  private Path cache() {
    return folder.resolve("cache");
  }

  private Path model(String contents) throws IOException {
    return Files.writeString(Files.createTempFile(folder, null, ".mlmodel"), contents);
  }

  private Lease acquire(Path model, UnaryOperator<Path> compiler) {
    return CacheUser.acquire(new CompileCache(cache(), maxBytes, system), model, compiler);
  }

  private Path compile(Path source) {
    compilations++;
    return CacheUser.compiler(cache()).apply(source);
  }

  private Path load(Path model) {
    try (Lease lease = acquire(model, this::compile)) {
      return lease.path();
    }
  }

  @Test
  void equalContentsCompileOnceToOnePath() throws IOException {
    Path compiled = load(model("one"));
    assertThat(load(model("one"))).isEqualTo(compiled).hasFileName("model.mlmodelc");
    assertThat(compiled.resolve(COMPILED_FILE)).hasContent("one");
    assertThat(compilations).isOne();
    assertThat(folder).isDirectoryNotContaining("glob:**/output*");
  }

  @Test
  void outputOnAnotherVolumeIsCopiedAndDeleted() throws IOException {
    Path volume = Path.of("/dev/shm");
    assumeTrue(Files.isWritable(volume), "there is no second volume");
    Path output = Files.createTempDirectory(volume, null);
    Files.writeString(Files.createDirectory(output.resolve("weights")).resolve("w"), "one");
    try (Lease lease = acquire(model("one"), source -> output)) {
      assertThat(lease.path().resolve("weights/w")).hasContent("one");
    }
    assertThat(output).doesNotExist();
  }

  @Test
  void anotherSystemCompilesAgain() throws IOException {
    Path before = load(model("one"));
    system = "15.1";
    assertThat(load(model("one"))).isNotEqualTo(before);
  }

  @Test
  void aPackageIsKnownByTheContentsOfEveryFile() throws IOException {
    Path model = Files.createDirectory(folder.resolve("a.mlpackage"));
    Files.writeString(model.resolve("Manifest.json"), "{}");
    Path weights = Files.writeString(model.resolve("weight.bin"), "1");
    Path before = load(model);
    Files.writeString(model.resolve(".DS_Store"), "icons");
    assertThat(load(model)).isEqualTo(before);

    var written = Files.getLastModifiedTime(weights);
    Files.setLastModifiedTime(Files.writeString(weights, "2"), written);
    assertThat(load(model)).isNotEqualTo(before);
  }

  @Test
  void evictsWhatWasUsedLongestAgo() throws IOException {
    maxBytes = 8;
    Path first = load(model("aaaa"));
    Path second = load(model("bbbb"));
    load(model("aaaa"));
    assertThat(load(model("cccc"))).exists();
    assertThat(first).exists();
    assertThat(second).doesNotExist();
  }

  @Test
  void aModelStaysUntilItsLastLeaseCloses() throws IOException {
    maxBytes = 0;
    Path held;
    try (Lease lease = acquire(model("one"), this::compile)) {
      held = load(model("one"));
      load(model("two"));
      assertThat(lease.path()).exists();
    }
    load(model("two"));
    assertThat(held).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {COMPILED_FILE, "../size"})
  void anEntryThatLostAFileIsCompiledAgain(String lost) throws IOException {
    Files.delete(load(model("one")).resolve(lost));
    assertThat(load(model("one")).resolve(COMPILED_FILE)).hasContent("one");
    assertThat(compilations).isEqualTo(2);
  }

  @Test
  void aFailedCompilationLeavesNothing() throws IOException {
    Path model = model("one");
    RuntimeException refusal = new IllegalStateException();
    assertThatThrownBy(() ->
            acquire(
                model,
                source -> {
                  throw refusal;
                }))
        .isSameAs(refusal);
    assertThat(cache().toFile().list()).containsExactly("lock");
  }

  @Test
  void aModelThatChangesWhileItIsCompiledIsNotKept() throws IOException {
    Path model = model("one");
    Path other = model("two");
    UnaryOperator<Path> overtaken =
        source -> {
          assertThat(other.toFile().renameTo(source.toFile())).isTrue();
          return compile(source);
        };
    assertThatThrownBy(() -> acquire(model, overtaken)).hasMessageContaining("changed");
    assertThat(cache().toFile().list()).containsExactly("lock");
  }

  @Test
  void theFolderIsPrivateAndOneThatIsNotIsRefused() throws IOException {
    Path model = model("one");
    load(model);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cache())))
        .isEqualTo("rwx------");
    Files.setPosixFilePermissions(cache(), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(() -> load(model))
        .isInstanceOf(ModelException.class)
        .hasMessageContainingAll(cache().toString(), "700", "coreml4j.cache");
  }

  @Test
  void theFolderFollowsThePropertyTheEnvironmentAndTheHome() {
    Properties properties = new Properties();
    properties.putAll(Map.of("user.home", "?", "user.name", "_www", "java.io.tmpdir", "/t"));
    assertThat(CacheFolder.choose("compiled", properties, Map.of()))
        .hasToString("/t/coreml4j-compiled-_www");
    properties.setProperty("user.home", folder.toString());
    assertThat(CacheFolder.choose("compiled", properties, Map.of()))
        .isEqualTo(folder.resolve("Library/Caches/coreml4j/compiled"));
    properties.setProperty("os.name", "Linux");
    assertThat(CacheFolder.choose("kernels", properties, Map.of()))
        .isEqualTo(folder.resolve(".cache/coreml4j/kernels"));
    assertThat(CacheFolder.choose("kernels", properties, Map.of("XDG_CACHE_HOME", "/x")))
        .hasToString("/x/coreml4j/kernels");
    Map<String, String> environment = Map.of("COREML4J_CACHE", "/e");
    assertThat(CacheFolder.choose("compiled", properties, environment)).hasToString("/e/compiled");
    properties.setProperty("coreml4j.cache", "/p");
    assertThat(CacheFolder.choose("compiled", properties, environment)).hasToString("/p/compiled");
  }
}
