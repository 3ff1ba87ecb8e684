package io.github.coreml4j.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.testing.Finished;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Races and long runs on every target. {@code -Dcoreml4j.test.full=true} gives the full counts. */
@EnabledOnOs(OS.LINUX)
class StressTest {
  private static final boolean FULL = Boolean.getBoolean("coreml4j.test.full");
  private static final Duration LIMIT = Duration.ofMinutes(FULL ? 120 : 5);
  private static final int ROUNDS = FULL ? 10_000 : 25;
  private static final int LOADS = FULL ? 1_000 : 30;
  private static final long MAX_GROWTH_KILOBYTES = 16_000_000 / 1024;
  private static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";
  private static final String ALL_COMPILERS = "-XX:TieredStopAtLevel=4";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void racesOnPlatformAndVirtualThreadsLeaveNothing(Target target) throws IOException {
    ProcessBuilder onPlatform = races(target, false);
    CompletableFuture<Void> meanwhile =
        CompletableFuture.runAsync(() -> assertLeavesNothing(onPlatform));
    try {
      assertLeavesNothing(races(target, true));
    } finally {
      meanwhile.join();
    }
  }

  private ProcessBuilder races(Target target, boolean virtual) throws IOException {
    // A short run ends before the optimising compiler pays.
    List<String> options = List.of(FULL ? ALL_COMPILERS : QUICK_COMPILER, Races.YOUNG_GENERATION);
    return target.newJvm(options, Races.class, target.copyCase(folder), virtual, ROUNDS);
  }

  private static void assertLeavesNothing(ProcessBuilder races) {
    assertThat(outputOf(races)).contains(" left 0 native bytes");
  }

  /**
   * The optimising compiler is still at work after 1,000 loads, and the C allocator keeps the 10 to
   * 20 MB of its scratch space.
   */
  @ParameterizedTest
  @EnumSource
  void residentMemoryStaysLevelWithoutTheOptimisingCompiler(Target target) throws IOException {
    String output = soak(target, QUICK_COMPILER, 5_000);

    assertLevel(output, "loads");
    assertLevel(output, "predictions");
  }

  @ParameterizedTest
  @EnumSource
  @EnabledIfSystemProperty(named = "coreml4j.test.full", matches = "true")
  void residentMemoryStaysLevelOverAMillionPredictions(Target target) throws IOException {
    assertLevel(soak(target, ALL_COMPILERS, 1_000_000), "predictions");
  }

  private String soak(Target target, String compilers, int predictions) throws IOException {
    List<String> options = List.of(compilers, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
    return outputOf(
        target.newJvm(options, Soak.class, target.copyCase(folder), predictions, LOADS));
  }

  private static void assertLevel(String output, String what) {
    assertThat(Pattern.compile(what + " added (-?\\d+) kB").matcher(output).results())
        .as(output)
        .map(found -> Long.valueOf(found.group(1)))
        .hasSize(1)
        .allMatch(growth -> growth < MAX_GROWTH_KILOBYTES);
  }

  private static String outputOf(ProcessBuilder command) {
    Finished run = Finished.of(command, LIMIT);
    assertThat(run.status()).as(run.out() + run.err()).isZero();
    if (FULL) {
      System.out.print(run.out());
    }
    return run.out();
  }
}
