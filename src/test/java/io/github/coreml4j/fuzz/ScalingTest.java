package io.github.coreml4j.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.github.coreml4j.fuzz.Scaling.Cost;
import io.github.coreml4j.fuzz.Scaling.Isolated;
import io.github.coreml4j.testing.Finished;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ten times the work may take twelve times the memory, and twenty times the time. */
class ScalingTest {
  private static final double LEAST_MILLIS = 100;
  private static final List<String> CHILD =
      List.of(
          "-Xms3g",
          "-Xmx3g",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseSerialGC",
          // The optimising compiler's own memory would count as the work's.
          "-XX:TieredStopAtLevel=1",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

  /** Allocation on the heap stands in for time, which is only printed. */
  @ParameterizedTest
  @EnumSource
  void theLibrarysOwnMemory(Scaling way) throws InterruptedException {
    Scaling.Work base = way.work(way.base);
    // The first run loads and compiles the code.
    base.measure();

    compare(way, way.base, base.measure(), way.work(10 * way.base).measure());
  }

  @ParameterizedTest
  @EnumSource
  @EnabledOnOs(OS.LINUX)
  @EnabledIfSystemProperty(named = "coreml4j.test.full", matches = "true")
  void allMemoryAndTime(Scaling way) {
    int size = way.base;
    Isolated small = isolated(way, size);
    while (small.cost().millis() < LEAST_MILLIS) {
      size = (int) Math.ceil(size * 1.2 * LEAST_MILLIS / small.cost().millis());
      small = isolated(way, size);
    }
    Isolated large = isolated(way, 10 * size);

    System.out.printf(
        "%s: resident %s KB, then %s KB%n",
        way, small.residentBytes() >> 10, large.residentBytes() >> 10);
    compare(way, size, small.cost(), large.cost());
    assertThat(large.residentBytes()).isLessThanOrEqualTo(12 * small.residentBytes());
    assertThat(large.cost().millis()).isLessThanOrEqualTo(20 * small.cost().millis());
  }

  private static Isolated isolated(Scaling way, int size) {
    ProcessBuilder child = Finished.java(CHILD, Scaling.class, way.name(), String.valueOf(size));
    return new Gson().fromJson(Finished.outputOf(child), Isolated.class);
  }

  private static void compare(Scaling way, int size, Cost small, Cost large) {
    System.out.printf(
        Locale.ROOT,
        "%s: %s, then ten times that: %.0f ms, x%.1f; heap %s KB, x%.1f; native %s KB, then %s KB%n",
        way,
        size,
        small.millis(),
        large.millis() / small.millis(),
        small.heapBytes() >> 10,
        (double) large.heapBytes() / small.heapBytes(),
        small.nativeBytes() >> 10,
        large.nativeBytes() >> 10);

    assertThat(large.heapBytes()).isLessThanOrEqualTo(12 * small.heapBytes());
    assertThat(large.nativeBytes()).isLessThanOrEqualTo(12 * small.nativeBytes());
  }
}
