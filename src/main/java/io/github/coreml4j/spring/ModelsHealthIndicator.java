package io.github.coreml4j.spring;

import io.github.coreml4j.ModelMetrics;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Goes down while an engine sits on a prediction. A long queue alone is no illness. */
final class ModelsHealthIndicator implements HealthIndicator {
  private final Map<String, ServedModel> models;

  ModelsHealthIndicator(Map<String, ServedModel> models) {
    this.models = models;
  }

  @Override
  public Health health() {
    Health.Builder health = Health.up();
    models.forEach((name, model) -> {
      ModelMetrics metrics = model.metrics();
      Map<String, Object> details = new LinkedHashMap<>();
      details.put("engine", model.engine());
      details.put("running", metrics.running());
      details.put("queued", metrics.queued());
      if (metrics.longestRunning().compareTo(model.properties().stuckAfter()) > 0) {
        health.down();
        details.put("stuckFor", metrics.longestRunning().toString());
      }
      health.withDetail(name, details);
    });
    return health.build();
  }
}
