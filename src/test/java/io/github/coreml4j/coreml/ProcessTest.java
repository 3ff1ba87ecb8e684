package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.TestModels.SIX;
import static io.github.coreml4j.coreml.TestModels.SIX_INLINE;
import static io.github.coreml4j.coreml.TestModels.await;
import static io.github.coreml4j.coreml.TestModels.load;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.coreml4j.Binding;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Loaders;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.bytedeco.javacpp.PointerScope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a JVM of its own can show. */
class ProcessTest {
  private static final Map<String, Tensor> ROW = Map.of("x", SIX);

  @ParameterizedTest
  @ValueSource(strings = {"return", "exit"})
  void theJvmEndsCleanlyWhileCoreMlCallsBack(String how) {
    assertThat(StandInLibrary.runInNewJvm(EndsUnderLoad.class, how))
        .isEqualToIgnoringNewLines("predicted in a shutdown hook");
  }

  /** Ends with predictions in progress, bindings open and inputs not yet released. */
  static final class EndsUnderLoad {
    public static void main(String[] how) throws InterruptedException {
      StandInLibrary.load();
      Model model = load("inline");
      StandIn.misbehave(Fault.RELEASES_INPUTS_LATE);
      CountDownLatch underWay = new CountDownLatch(500);
      for (int i = 0; i < 3; i++) {
        keepPredicting(model, underWay);
      }
      assertThat(underWay.await(20, SECONDS)).isTrue();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> {
                assertThat(await(model.predict(ROW)).tensor("y")).isEqualTo(SIX_INLINE);
                System.out.println("predicted in a shutdown hook");
              }));
      if (how[0].equals("exit")) {
        System.exit(0);
      }
    }

    private static void keepPredicting(Model model, CountDownLatch underWay) {
      try (Binding binding = model.bind()) {
        underWay.countDown();
        var _ = binding.predict().thenRunAsync(() -> keepPredicting(model, underWay));
      }
    }
  }

  @Test
  void anAbandonedClassLoaderLivesUntilCoreMlHasCalledBack() {
    assertThat(StandInLibrary.runInNewJvm(AbandonsLoader.class)).isEmpty();
  }

  /** As an application server does: Core ML's threads cannot find classes in such a loader. */
  static final class AbandonsLoader {
    public static void main(String[] none) throws Exception {
      // JavaCPP's deallocator thread would hold the loader by itself.
      System.setProperty("org.bytedeco.javacpp.noPointerGC", "true");
      WeakReference<ClassLoader> loader = new WeakReference<>(runInLoaderOfItsOwn());
      // Several rounds, since what one frees may let the next free more.
      for (int i = 0; i < 20; i++) {
        System.gc();
      }
      assertThat(loader.get()).isNotNull();
      loader.get().loadClass(StandIn.class.getName()).getMethod("settle").invoke(null);
    }

    private static ClassLoader runInLoaderOfItsOwn() throws Exception {
      Runnable application = Loaders.isolate(Application.class, entry -> true);
      application.run();
      return application.getClass().getClassLoader();
    }
  }

  @Test
  void aSecondClassLoaderGetsItsOwnBridgeAndNoThreadIsLeft() {
    assertThat(StandInLibrary.runInNewJvm(TwoLoaders.class)).isEmpty();
  }

  public static final class TwoLoaders implements Runnable {
    public static void main(String[] none) throws Exception {
      Runnable second = Loaders.isolate(TwoLoaders.class, entry -> true);
      for (int round = 0; round < 2; round++) {
        new TwoLoaders().run();
        second.run();
      }
      Fixtures.collectUntil(() ->
          Thread.getAllStackTraces().keySet().stream()
              .noneMatch(thread -> thread.getName().matches("coreml4j.*|Cleaner.*")));
    }

    @Override
    public void run() {
      StandInLibrary.load();
      try (Model model = load("inline")) {
        assertThat(await(model.predict(ROW)).tensor("y")).isEqualTo(SIX_INLINE);
      }
    }
  }

  public static final class Application implements Runnable {
    @Override
    public void run() {
      StandInLibrary.load();
      try (Model model = load("inline");
          Binding binding = model.bind()) {
        StandIn.misbehave(Fault.RETURNS_ERRORS);
        assertThatThrownBy(() -> await(model.predict(ROW))).hasMessageContaining("told to fail");
        StandIn.misbehave(Fault.KEEPS_INPUTS);
        binding.predictBlocking();
      }
    }
  }

  @Test
  void javaCppsLimitsAndScopesDoNotReachTheCallback() {
    assertThat(StandInLibrary.runInNewJvm(LoadsInsideAScope.class)).isEmpty();
  }

  static final class LoadsInsideAScope {
    public static void main(String[] none) {
      System.setProperty("org.bytedeco.javacpp.maxPhysicalBytes", "1");
      try (PointerScope scope = new PointerScope()) {
        StandInLibrary.load();
      }
      try (Model model = load("inline")) {
        assertThat(await(model.predict(ROW)).tensor("y")).isEqualTo(SIX_INLINE);
      }
    }
  }

  @Test
  void aMacWithoutItsClassifierJarIsToldWhatToAdd() {
    // A platform for which no jar exists, so that this holds wherever the tests run.
    List<String> mac = List.of("-Dos.name=Mac OS X", "-Dorg.bytedeco.javacpp.platform=macosx-ppc");
    assertThat(Finished.outputOf(Finished.java(mac, LoadsTwice.class)).lines())
        .hasSize(2)
        .allSatisfy(message ->
            assertThat(message)
                .contains(
                    "Add the dependency io.github.coreml4j:coreml4j-platform",
                    "classifier macosx-ppc"));
  }

  @Test
  void elsewhereCoreMlIsRefusedAndNotReplaced() {
    List<String> linux = List.of("-Dorg.bytedeco.javacpp.platform=linux-x86_64");
    assertThat(Finished.outputOf(Finished.java(linux, LoadsTwice.class, "CORE_ML")))
        .contains("Core ML needs macOS, but this is linux-x86_64");
  }

  static final class LoadsTwice {
    public static void main(String[] engine) {
      ModelOptions.Builder options = ModelOptions.builder();
      Arrays.stream(engine).map(Engine::valueOf).forEach(options::engine);
      for (int i = 0; i < 2; i++) {
        System.out.println(
            catchThrowableOfType(
                    ModelException.class,
                    () -> Model.load(Fixtures.model("inline"), options.build()))
                .getMessage());
      }
    }
  }
}
