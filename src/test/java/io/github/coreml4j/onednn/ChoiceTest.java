package io.github.coreml4j.onednn;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.cli.Main;
import io.github.coreml4j.memory.CFunctions;
import io.github.coreml4j.testing.Errors;
import io.github.coreml4j.testing.Finished;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a model runs on oneDNN, and on how many threads. */
class ChoiceTest {
  private static final Path DENSE = Fixtures.ROOT.resolve("dense");

  @BeforeAll
  static void needsOneDnn() {
    Needs.oneDnn();
  }

  private static ModelOptions.Builder portable() {
    return ModelOptions.builder().engine(Engine.PORTABLE);
  }

  private static Map<String, String> backends(String fixture) {
    try (Model model = Model.load(Fixtures.model(fixture), portable().build())) {
      return model.computePlan().steps().stream()
          .filter(step -> step.preferred().isPresent())
          .collect(
              Collectors.toMap(
                  ComputePlan.Step::type,
                  ComputePlan.Step::backend,
                  (a, b) -> a.equals(b) ? a : "both"));
    }
  }

  @Test
  void thePlanNamesTheBackEndOfEachOperation() {
    assertThat(backends("dense"))
        .containsEntry("conv", "onednn")
        .containsEntry("relu", "onednn")
        .containsEntry("linear", "onednn")
        .containsEntry("cumsum", "onnxruntime");
    assertThat(backends("perceptron").values()).containsOnly("onnxruntime");
    assertThat(OneDnn.with("never", () -> backends("dense")).values()).containsOnly("onnxruntime");
  }

  @Test
  void librariesThatLoadLaterAreNotBoundToOurOneDnn() throws Throwable {
    assertThat(backends("dense")).containsValue("onednn");
    assertThat(isGlobal("malloc")).isTrue();
    assertThat(isGlobal("dnnl_engine_create")).isFalse();
  }

  private static boolean isGlobal(String symbol) throws Throwable {
    MethodHandle dlsym =
        CFunctions.find(CFunctions.LIBC, "dlsym", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));
    return !dlsym
        .invoke(MemorySegment.NULL, Arena.ofAuto().allocateFrom(symbol))
        .equals(MemorySegment.NULL);
  }

  @Test
  void aMisspeltChoiceIsRefused() {
    assertThatThrownBy(() -> OneDnn.with("off", () -> backends("dense")))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("must be auto, always or never");
  }

  private static Finished verify(List<String> options, UnaryOperator<ProcessBuilder> change) {
    return Finished.of(
        change.apply(
            Finished.java(
                options, Main.class, "verify", "--engine", "portable", DENSE.toString())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/dnnl/", "-linux-x86_64.jar&/dnnl/"})
  void withoutAJarOnnxRuntimeRunsTheModel(String parts) {
    UnaryOperator<ProcessBuilder> without =
        command -> {
          List<String> words = command.command();
          int path = words.indexOf("-cp") + 1;
          words.set(
              path,
              Arrays.stream(words.get(path).split(File.pathSeparator))
                  .filter(jar -> !Arrays.stream(parts.split("&")).allMatch(jar::contains))
                  .collect(joining(File.pathSeparator)));
          return command;
        };

    Finished verify = verify(List.of(), without);

    assertThat(verify.out()).as(verify.err()).isEqualToIgnoringNewLines("1 passed, 0 failed");
    assertThat(verify(List.of("-Dcoreml4j.onednn=always"), without).out())
        .contains("oneDNN did not load");
  }

  @Test
  void everyRecordedDenseCasePassesWithOneDnnHeldToAvx2() {
    assumeTrue(Needs.hasCpuFlag("avx512f"), "every other test runs on AVX2 here");
    ProcessBuilder command =
        Finished.java(
            List.of("-Dcoreml4j.onednn=always"),
            Main.class,
            "verify",
            "--engine",
            "portable",
            Fixtures.ROOT.toString());
    command.environment().put("ONEDNN_MAX_CPU_ISA", "AVX2");

    assertThat(Finished.outputOf(command)).contains(" 0 failed");
  }

  @Test
  void reducedPrecisionStaysWithinOnePercentAndIsNeverTheDefault() {
    Map<String, Object> inputs = Cli.read(DENSE.resolve("inputs-0.npz"), List.of());
    Tensor expected = (Tensor) Cli.read(DENSE.resolve("expected-0.npz"), List.of()).get("y");
    try (Model full = Model.load(Fixtures.model("dense"), portable().build());
        Model reduced =
            Model.load(Fixtures.model("dense"), portable().precision(Precision.REDUCED).build())) {
      assertThat(Errors.relative(full.predictBlocking(inputs).tensor("y"), expected))
          .isLessThan(1e-5);
      assertThat(Errors.relative(reduced.predictBlocking(inputs).tensor("y"), expected))
          .isLessThan(1e-2);
    }
  }

  /** Prints how many threads help 200 callers, and how many more native code has started. */
  public static final class Crowd {
    private Crowd() {}

    public static void main(String[] arguments) throws IOException {
      Map<String, Object> inputs = Cli.read(DENSE.resolve("inputs-0.npz"), List.of());
      try (Model model = Model.load(Fixtures.model("dense"), portable().build())) {
        Phaser called = new Phaser(201);
        for (int i = 0; i < 200; i++) {
          Thread caller =
              new Thread(
                  () -> {
                    model.predictBlocking(inputs);
                    called.arriveAndAwaitAdvance();
                    called.arriveAndAwaitAdvance();
                  },
                  "caller");
          caller.start();
        }
        called.arriveAndAwaitAdvance();
        // A native thread has the name of the thread that started it.
        List<String> names = new ArrayList<>();
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
          for (Path thread : threads.toList()) {
            names.add(Files.readString(thread.resolve("comm")).strip());
          }
        }
        Predicate<String> ours = name -> name.equals("caller") || name.startsWith("coreml4j");
        long known =
            Thread.getAllStackTraces().keySet().stream().map(Thread::getName).filter(ours).count();
        System.out.print(
            Collections.frequency(names, "coreml4j oneDNN")
                + " "
                + (names.stream().filter(ours).count() - known));
        called.arrive();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void twoHundredCallersShareAsManyThreadsAsTheContainerHasProcessors(int processors) {
    ProcessBuilder command =
        Finished.java(
            List.of(
                "-XX:ActiveProcessorCount=" + processors, "-XX:-UseDynamicNumberOfCompilerThreads"),
            Crowd.class);
    command.environment().put("OMP_NUM_THREADS", "8");

    assertThat(Finished.of(command).out()).isEqualTo((processors - 1) + " 0");
  }
}
