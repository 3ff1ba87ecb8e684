package io.github.coreml4j.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.coreml4j.Model;
import io.github.coreml4j.ModelMetrics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Reports {@link Model#metrics} to Micrometer, and needs no Spring. The meters read the counters
 * when asked, so they cost a prediction nothing. A registry holds the models weakly.
 */
@SuppressWarnings("exports")
public final class ModelMeters implements MeterBinder {
  private final Map<String, Model> models;

  /** Takes the models by the names that will tag their meters. */
  public ModelMeters(Map<String, ? extends Model> models) {
    this.models = Map.copyOf(models);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    // Reading the process's memory loads a native library, which an application without models
    // skips.
    if (models.isEmpty()) {
      return;
    }
    models.forEach((name, model) ->
        bind(
            registry,
            model,
            Tags.of("model", name, "engine", model.engine().name().toLowerCase(Locale.ROOT))));
    Gauge.builder("coreml4j.memory.native", ModelMetrics::nativeBytes)
        .description("Native memory that coreml4j itself has allocated")
        .baseUnit(BaseUnits.BYTES)
        .register(registry);
    Gauge.builder("coreml4j.memory.resident", ModelMetrics::residentBytes)
        .description("Physical memory of the process, with what the engines allocate")
        .baseUnit(BaseUnits.BYTES)
        .register(registry);
  }

  private static void bind(MeterRegistry registry, Model model, Tags tags) {
    FunctionTimer.builder(
            "coreml4j.latency",
            model,
            held -> held.metrics().succeeded(),
            read(metrics -> seconds(metrics.totalLatency())),
            SECONDS)
        .description("Calls that succeeded, and their time in the queue and the engine")
        .tags(tags)
        .register(registry);
    TimeGauge.builder(
            "coreml4j.running.longest",
            model,
            SECONDS,
            read(metrics -> seconds(metrics.longestRunning())))
        .description("How long the oldest call in the engine has been there")
        .tags(tags)
        .register(registry);
    Stream.of(
            Gauge.builder("coreml4j.running", model, read(ModelMetrics::running))
                .description("Calls in the engine"),
            Gauge.builder("coreml4j.queue.depth", model, read(ModelMetrics::queued))
                .description("Calls that wait"),
            Gauge.builder("coreml4j.queue.size", model, read(ModelMetrics::queuedBytes))
                .description("Memory of the calls that wait")
                .baseUnit(BaseUnits.BYTES))
        .forEach(gauge -> gauge.tags(tags).register(registry));
    Stream.of(
            FunctionCounter.builder("coreml4j.failures", model, read(ModelMetrics::failed))
                .description("Calls that failed in the engine"),
            FunctionCounter.builder("coreml4j.rejections", model, read(ModelMetrics::rejected))
                .description("Calls refused because the queue was full"),
            FunctionCounter.builder("coreml4j.copies", model, read(ModelMetrics::copies))
                .description("Times that a binding's buffer had to be copied"))
        .forEach(counter -> counter.tags(tags).register(registry));
  }

  private static double seconds(Duration time) {
    return (double) time.toSeconds() + time.toNanosPart() / 1e9;
  }

  private static ToDoubleFunction<Model> read(ToDoubleFunction<ModelMetrics> value) {
    return model -> value.applyAsDouble(model.metrics());
  }
}
