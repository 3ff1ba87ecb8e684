package io.github.coreml4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Binding;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelMetrics;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Loaders;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What only a JVM of its own can show: restarts, class loaders and the threads that they leave. */
class RestartTest {
  // Not the one in Contexts, which needs Spring.
  private static final Map<String, Tensor> FOUR = Map.of("x", Tensor.of(new float[] {1, 2, 3, 4}));

  private static String run(Class<?> main, String... jvmOptions)
      throws IOException, InterruptedException {
    Finished finished = Finished.run(Finished.java(List.of(jvmOptions), main));
    assertThat(finished.status()).as(finished.err()).isZero();
    return finished.out();
  }

  @Test
  void contextsRestartInSeveralLoadersAndLeaveNoThread() throws Exception {
    // Without the switch JavaCPP keeps a thread of its own, one for each loader of its classes.
    assertThat(run(Restarts.class, "-Dorg.bytedeco.javacpp.noPointerGC=true").lines())
        .hasSize(6)
        .containsOnly("[2.0, 4.0, 6.0, 8.0]");
  }

  static final class Restarts {
    public static void main(String[] none) throws Exception {
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      // Each earlier loader stays reachable, with its native libraries.
      List<Runnable> applications = new ArrayList<>();
      applications.add(new Application());
      applications.add(Loaders.isolate(Application.class, entry -> true));
      applications.add(
          Loaders.isolate(
              Application.class,
              entry -> !entry.matches(".*(micrometer-core|spring-boot-health).*")));
      for (int round = 0; round < 2; round++) {
        applications.forEach(Runnable::run);
      }
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (!before.contains(thread)) {
          thread.join(Fixtures.PATIENCE.toMillis());
          assertThat(thread.isAlive()).as("%s is alive", thread).isFalse();
        }
      }
    }
  }

  /** Starts every kind of thread, and leaves a state and a binding for the context to close. */
  public static final class Application implements Runnable {
    private final List<Binding> forgotten = new ArrayList<>();

    @Override
    public void run() {
      Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
      Contexts.of("accumulator", "timeout=1m")
          .run(context -> {
            ServedModel model = context.getBean(ServedModel.class);
            State state = model.newState();
            forgotten.add(model.bind(state));
            model.predictBlocking(FOUR, state);
            model.reload();
            assertThat(ModelMetrics.nativeBytes()).isPositive();
            System.out.println(
                Arrays.toString(model.predict(FOUR, state).join().tensor("y").toFloatArray()));
          });
      assertThat(ModelMetrics.nativeBytes()).isZero();
    }
  }

  @Test
  void theMetersNeedNoSpring() throws Exception {
    assertThat(run(WithoutSpring.class)).isEqualToIgnoringNewLines("1.0");
  }

  public static final class WithoutSpring implements Runnable {
    public static void main(String[] none) throws Exception {
      Loaders.isolate(WithoutSpring.class, entry -> !entry.contains("springframework")).run();
    }

    @Override
    public void run() {
      try (Model model = Model.load(Fixtures.model("functions"))) {
        MeterRegistry registry = new SimpleMeterRegistry();
        new ModelMeters(Map.of("net", model)).bindTo(registry);
        model.predictBlocking(FOUR);
        System.out.println(registry.get("coreml4j.latency").functionTimer().count());
      }
    }
  }
}
