package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.load;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Binding;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.State;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.StandIns;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeakTest {
  private static final int PREDICTIONS = 100_000;

  @Test
  void theBridgeLeavesNoObjectAndNoByteBehind(@TempDir Path folder) throws IOException {
    Path driver = StandIns.build("sanitized").resolve("leaks");
    Path echo = Files.write(folder.resolve("echo.mlmodel"), TestModels.echo());
    // The driver compares the allocator's own totals, which also shows leaks that stay reachable.
    ProcessBuilder run =
        new ProcessBuilder(
            driver.toString(),
            echo.toString(),
            Fixtures.model("accumulator").toString(),
            Integer.toString(PREDICTIONS));
    run.environment().putAll(Map.of("ASAN_OPTIONS", "detect_leaks=0", "TMPDIR", folder.toString()));
    assertThat(Finished.outputOf(run))
        .contains(PREDICTIONS + " predictions left 0 objects and 0 bytes");
  }

  @Test
  void theEngineFreesEveryHandleAndEveryToken() {
    assertThat(StandInLibrary.runInNewJvm(Soak.class))
        .isEqualToIgnoringNewLines(
            PREDICTIONS + " predictions left 0 objects, 0 blocks and 0 tokens");
  }

  /** In a JVM of its own, where no other test's cleaner frees anything meanwhile. */
  static final class Soak {
    private static final Map<String, float[]> STEP = Map.of("x", new float[4]);
    private static final Fault[][] FAULTS = {
      {},
      {Fault.PADDED_ROWS, Fault.OTHER_TYPE, Fault.IGNORES_BACKINGS, Fault.RELEASES_INPUTS_LATE},
      {Fault.SERIAL_HANDLERS, Fault.ARGB_IMAGES},
      {Fault.RETURNS_ERRORS},
      {Fault.THROWS_FROM_OUTPUTS}
    };

    private static int predictions;

    public static void main(String[] none) throws ReflectiveOperationException {
      StandInLibrary.load();
      StandIn.startCountingObjects();
      // Foundation fills caches of its own at first.
      loadAndPredict();
      Fixtures.collectUntil(Soak::libraryThreadsAreGone);
      long objects = StandIn.liveObjects();
      long blocks = StandIn.liveBlocks();
      predictions = 0;
      while (predictions < PREDICTIONS) {
        loadAndPredict();
      }
      Fixtures.collectUntil(Soak::libraryThreadsAreGone);
      System.out.printf(
          "%s predictions left %s objects, %s blocks and %s tokens%n",
          predictions,
          StandIn.liveObjects() - objects,
          StandIn.liveBlocks() - blocks,
          unansweredTokens());
      assertThat(StandIn.takeViolation()).isNull();
    }

    private static int unansweredTokens() throws ReflectiveOperationException {
      Field expected = Callbacks.class.getDeclaredField("EXPECTED");
      expected.setAccessible(true);
      return ((Map<?, ?>) expected.get(null)).size();
    }

    /** GNUstep keeps objects for each thread until the system's thread ends, after Java's has. */
    private static boolean libraryThreadsAreGone() {
      try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
        for (Path task : tasks.toList()) {
          if (Files.readString(task.resolve("comm")).startsWith("coreml4j")) {
            return false;
          }
        }
        return true;
      } catch (IOException endedMeanwhile) {
        return false;
      }
    }

    private static void loadAndPredict() {
      try (Model echo = load(TestModels.echo());
          Model accumulator = load("accumulator")) {
        assertThat(accumulator.computePlan().steps()).isNotEmpty();
        for (Fault[] faults : FAULTS) {
          try (State state = accumulator.newState();
              Binding binding = accumulator.bind(state)) {
            state.write("total", state.read("total"));
            StandIn.misbehave(faults);
            for (int i = 0; i < 100; i++) {
              predictOnEveryRoute(echo, accumulator, state, binding);
            }
            StandIn.misbehave();
          }
        }
      }
      StandIn.settle();
    }

    private static void predictOnEveryRoute(
        Model echo, Model accumulator, State state, Binding binding) {
      Map<String, Object> row = TestModels.echoInputs();
      attempt(1, () -> echo.predictBlocking(row));
      attempt(1, () -> await(echo.predict(row)));
      attempt(2, () -> await(echo.predictAll(List.of(row, row))));
      for (Runnable step :
          List.<Runnable>of(
              () -> accumulator.predictBlocking(STEP, state),
              () -> await(accumulator.predict(STEP, state)),
              binding::predictBlocking,
              () -> await(binding.predict()))) {
        attempt(1, step);
        // After a failure the state would refuse the next prediction before it reached Core ML.
        state.reset();
      }
    }

    private static void attempt(int count, Runnable prediction) {
      predictions += count;
      try {
        prediction.run();
      } catch (ModelException e) {
        assertThat(e).hasMessageContaining("The stand-in was told to");
      }
    }
  }
}
