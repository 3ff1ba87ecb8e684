package io.github.coreml4j.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Jdk25;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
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
  private static final int PREDICTIONS = FULL ? 1_000_000 : 5_000;
  private static final int LOADS = FULL ? 1_000 : 30;
  private static final long MAX_GROWTH_KILOBYTES = 16_000_000 / 1024;

  /** A short run ends before the optimising compiler pays, or has stopped taking memory. */
  private static final String COMPILERS = "-XX:TieredStopAtLevel=" + (FULL ? 4 : 1);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void racesOnPlatformAndVirtualThreadsLeaveNothing(Target target) throws IOException {
    ProcessBuilder onPlatform = races(target, false);
    CompletableFuture<Void> meanwhile =
        CompletableFuture.runAsync(() -> assertLeavesNothing(onPlatform));
    try {
      assertLeavesNothing(Jdk25.instead(races(target, true)));
    } finally {
      meanwhile.join();
    }
  }

  private ProcessBuilder races(Target target, boolean virtual) throws IOException {
    List<String> options = List.of(COMPILERS, Races.YOUNG_GENERATION);
    return target.newJvm(options, Races.class, target.copyCase(folder), virtual, ROUNDS);
  }

  private static void assertLeavesNothing(ProcessBuilder races) {
    assertThat(outputOf(races)).contains(" left 0 native bytes");
  }

  @ParameterizedTest
  @EnumSource
  void residentMemoryStaysLevel(Target target) throws IOException {
    List<String> heap = List.of(COMPILERS, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
    String output =
        outputOf(target.newJvm(heap, Soak.class, target.copyCase(folder), PREDICTIONS, LOADS));

    assertThat(Pattern.compile("added (-?\\d+) kB").matcher(output).results())
        .as(output)
        .map(found -> Long.valueOf(found.group(1)))
        .hasSize(2)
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
