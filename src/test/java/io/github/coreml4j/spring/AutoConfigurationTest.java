package io.github.coreml4j.spring;

import static io.github.coreml4j.spring.Contexts.slowInputs;
import static io.github.coreml4j.spring.Contexts.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Model;
import io.github.coreml4j.ModelClosedException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.ModelOverloadedException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.testing.Fixtures;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.util.FileSystemUtils;

/** Beans, locations, warming up, health, meters and shutdown. */
class AutoConfigurationTest {
  record Service(@Qualifier("net") Model first, @Qualifier("other") Model second) {}

  @Test
  void modelsAreInjectedByName() {
    Contexts.of("functions")
        .withPropertyValues(
            "coreml4j.models.other.location=classpath:fixtures/classifier/model.mlpackage")
        .withBean(Service.class)
        .run(context -> {
          Service service = context.getBean(Service.class);
          assertThat(service.first().description().function()).isEqualTo("add_one");
          assertThat(service.second().description().classifier()).isPresent();
        });
  }

  @Test
  void anApplicationsOwnBeanWins() {
    Contexts.at("absent.mlmodel")
        .withBean("net", Model.class, () -> Model.load(Fixtures.model("functions")))
        .run(context ->
            assertThat(context).hasSingleBean(Model.class).doesNotHaveBean(ServedModel.class));
  }

  @Test
  void withoutPropertiesThereAreNoModels() {
    Contexts.empty().run(context -> assertThat(context).doesNotHaveBean(Model.class));
  }

  @Test
  void healthAndMetersBackOffWithoutTheirLibraries() {
    Contexts.of("functions")
        .withClassLoader(
            new FilteredClassLoader("io.micrometer", "org.springframework.boot.health"))
        .run(context ->
            assertThat(context)
                .hasBean("net")
                .doesNotHaveBean("modelsHealthIndicator")
                .doesNotHaveBean("modelMeters"));
    Contexts.of("functions")
        .withPropertyValues("management.health.models.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
  }

  @Test
  void aLazyApplicationStillLoadsAtTheStart() {
    Contexts.at("absent.mlmodel")
        .withBean(LazyInitializationBeanFactoryPostProcessor.class)
        .run(context -> assertThat(context).hasFailed());
  }

  @ParameterizedTest
  @CsvSource({
    "classifier, my models/Net 1+1.mlpackage",
    "classifier, Net.mlpackage/",
    "inline, my models/Net.mlmodel"
  })
  void loadsFromAJar(String fixture, String name, @TempDir Path temporary) throws IOException {
    Path jar = Files.createDirectory(temporary.resolve("with space")).resolve("app.jar");
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      Files.createDirectory(zip.getPath("my models"));
      FileSystemUtils.copyRecursively(Fixtures.model(fixture), zip.getPath(name));
    }
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {jar.toUri().toURL()}, getClass().getClassLoader())) {
      Contexts.at("classpath:" + name)
          .withClassLoader(loader)
          .run(context ->
              assertThat(context.getBean(Model.class).description())
                  .isEqualTo(Model.describe(Fixtures.model(fixture), ModelOptions.defaults())));
      Path copy;
      try (ModelLocation location =
          new ModelLocation("classpath:" + name, new DefaultResourceLoader(loader))) {
        copy = assertThat(location.toPath()).exists().actual();
      }
      assertThat(copy.getParent()).doesNotExist();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "enumerated, true, 3",
    "enumerated, false, 0",
    "accumulator, true, 1",
    "image-half, true, 1",
    "ranged, true, 1"
  })
  void eachEnumeratedShapeIsWarmedUpButNotCounted(
      String fixture, boolean warmUp, long predictions) {
    Contexts.of(fixture, "warm-up=" + warmUp)
        .run(context -> {
          ServedModel model = context.getBean(ServedModel.class);
          assertThat(model.withCurrent(version -> version.model.metrics()).succeeded())
              .isEqualTo(predictions);
          assertThat(model.metrics().succeeded()).isZero();
          assertThat(model.metrics().totalLatency()).isZero();
        });
  }

  @Test
  void blankInputsHaveEachEnumeratedShape() {
    assertThat(
            BlankInputs.of(Model.describe(Fixtures.model("enumerated"), ModelOptions.defaults())))
        .extracting(inputs -> ((Tensor) inputs.get("x")).shape())
        .containsExactlyInAnyOrder(
            new int[] {1, 3, 8, 8}, new int[] {1, 3, 16, 16}, new int[] {1, 3, 12, 20});
  }

  /** Encoders refuse made-up categories, which must not stop a service from starting. */
  @ParameterizedTest
  @ValueSource(strings = {"transforms", "pipelines", "estimators", "trees"})
  void everyClassicModelStarts(String family) throws IOException {
    try (FileSystem zip =
            FileSystems.newFileSystem(
                Path.of("src/test/resources/operations/classic-" + family + ".zip"));
        Stream<Path> files = Files.walk(zip.getPath("/"), 2)) {
      assertThat(files.filter(file -> file.toString().endsWith(".mlmodel")))
          .isNotEmpty()
          .allSatisfy(file ->
              Contexts.at(file.toUri(), "engine=portable")
                  .run(context -> assertThat(context).hasNotFailed()));
    }
  }

  @Test
  void healthIsDownWhileAPredictionIsStuck() {
    Contexts.of("slow", "engine=portable", "stuck-after=20ms")
        .run(context -> {
          HealthIndicator indicator = context.getBean(HealthIndicator.class);
          assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);

          CompletableFuture<Prediction> stuck =
              context.getBean(Model.class).predict(slowInputs(2048));
          until(() -> indicator.health().getStatus().equals(Status.DOWN));
          assertThat(indicator.health().getDetails().get("net")).asString().contains("stuckFor");

          stuck.cancel(false);
          until(() -> indicator.health().getStatus().equals(Status.UP));
        });
  }

  @Test
  void metersFollowTheModel() {
    Contexts.of("slow", "engine=portable", "threads=1", "max-queued-bytes=1B")
        .run(context -> {
          MeterRegistry registry = new SimpleMeterRegistry();
          context.getBean(MeterBinder.class).bindTo(registry);
          Model model = context.getBean(Model.class);
          Duration latency = model.predictBlocking(slowInputs(4)).latency();
          CompletableFuture<Prediction> running = model.predict(slowInputs(2048));
          until(() -> registry.get("coreml4j.running").gauge().value() == 1);
          CompletableFuture<Prediction> queued = model.predict(slowInputs(4));
          assertThat(Fixtures.failure(model.predict(slowInputs(4))))
              .isInstanceOf(ModelOverloadedException.class);

          var timer =
              registry
                  .get("coreml4j.latency")
                  .tags("model", "net", "engine", "portable")
                  .functionTimer();
          assertThat(timer.count()).isOne();
          assertThat(timer.totalTime(TimeUnit.NANOSECONDS))
              .isBetween(1.0, (double) latency.toNanos());
          assertThat(registry.get("coreml4j.queue.depth").gauge().value()).isOne();
          assertThat(registry.get("coreml4j.queue.size").gauge().value()).isPositive();
          assertThat(registry.get("coreml4j.running.longest").timeGauge().value()).isPositive();
          assertThat(registry.get("coreml4j.rejections").functionCounter().count()).isOne();
          assertThat(registry.get("coreml4j.failures").functionCounter().count()).isZero();
          assertThat(registry.get("coreml4j.copies").functionCounter().count()).isZero();
          assertThat(registry.get("coreml4j.memory.resident").gauge().value())
              .isGreaterThan(registry.get("coreml4j.memory.native").gauge().value());
          running.cancel(false);
          Fixtures.await(queued);
        });
  }

  @Test
  void shutdownWaitsForAcceptedPredictions() {
    Contexts.of("slow", "engine=portable")
        .run(context -> {
          Model model = context.getBean(Model.class);
          List<CompletableFuture<Prediction>> accepted =
              Stream.generate(() -> model.predict(slowInputs(128))).limit(20).toList();
          context.close();

          assertThat(accepted).allSatisfy(future -> assertThat(future).isCompleted());
          assertThat(Fixtures.failure(model.predict(slowInputs(1))))
              .isInstanceOf(ModelClosedException.class);
        });
  }

  @Test
  void shutdownGivesUpAfterTheDrainTimeout() {
    Contexts.of("slow", "engine=portable", "drain-timeout=10ms")
        .run(context -> {
          CompletableFuture<Prediction> stuck =
              context.getBean(Model.class).predict(slowInputs(2048));
          context.close();

          assertThat(stuck.cancel(false)).as("still running").isTrue();
        });
  }
}
