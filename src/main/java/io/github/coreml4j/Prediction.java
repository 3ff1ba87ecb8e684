package io.github.coreml4j;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A model's outputs by name. An immutable Java value with nothing to close.
 *
 * <p>The accessors throw {@link ModelException} if there is no such output, or it is of another
 * kind.
 */
public final class Prediction {
  private final Map<String, Object> outputs;
  private final long latencyNanos;
  private final ModelDescription.@Nullable Classifier classifier;
  private final @Nullable List<Detection> detections;

  private Prediction(
      Map<String, Object> outputs,
      long latencyNanos,
      ModelDescription.@Nullable Classifier classifier,
      @Nullable List<Detection> detections) {
    this.outputs = outputs;
    this.latencyNanos = latencyNanos;
    this.classifier = classifier;
    this.detections = detections;
  }

  /** Makes a prediction, such as for a fake model. {@link FeatureType} lists the kinds of value. */
  public static Prediction of(Map<String, ?> outputs) {
    return new Prediction(frozen(outputs), 0, null, null);
  }

  /** Makes a prediction as the described model would give it, so that {@link #label} works. */
  public static Prediction of(Map<String, ?> outputs, ModelDescription model, Duration latency) {
    return new Prediction(
        frozen(outputs), latency.toNanos(), model.classifier().orElse(null), null);
  }

  /** Returns a copy whose {@link #detections} are these. */
  public Prediction withDetections(List<Detection> detections) {
    return new Prediction(outputs, latencyNanos, classifier, List.copyOf(detections));
  }

  private static Map<String, Object> frozen(Map<String, ?> outputs) {
    Map<String, Object> copy = new LinkedHashMap<>(outputs);
    copy.replaceAll((name, value) -> {
      // Finding that a class lacks an interface is slow, and would show on a small model.
      if (value instanceof Tensor || value instanceof Number || value instanceof String) {
        return value;
      }
      if (value instanceof Map<?, ?> dictionary) {
        return Collections.unmodifiableMap(new LinkedHashMap<>(dictionary));
      }
      return value instanceof List<?> sequence ? List.copyOf(sequence) : value;
    });
    return Collections.unmodifiableMap(copy);
  }

  /** Returns every output, in the model's order. */
  public Map<String, Object> outputs() {
    return outputs;
  }

  /** Returns the time from the call until the outputs were ready, waiting included. */
  public Duration latency() {
    return Duration.ofNanos(latencyNanos);
  }

  public Tensor tensor(String name) {
    return get(name, Tensor.class, "a tensor");
  }

  /** Returns a number, or the only element of a tensor. */
  public double number(String name) {
    if (outputs.get(name) instanceof Tensor tensor && tensor.size() == 1) {
      return tensor.get(0);
    }
    return get(name, Number.class, "a single number").doubleValue();
  }

  public String string(String name) {
    return get(name, String.class, "a string");
  }

  public Image image(String name) {
    return get(name, Image.class, "an image");
  }

  /** Returns a dictionary, whose keys are all {@link String} or all {@link Long}. */
  @SuppressWarnings("unchecked") // Nothing can be put in, and a dictionary's values are doubles.
  public Map<Object, Double> dictionary(String name) {
    return (Map<Object, Double>) get(name, Map.class, "a dictionary");
  }

  /** Returns a sequence, whose elements are all {@link String} or all {@link Long}. */
  @SuppressWarnings("unchecked") // Nothing can be put in.
  public List<Object> sequence(String name) {
    return (List<Object>) get(name, List.class, "a sequence");
  }

  /** Returns a classifier's answer. An integer label is given in decimal. */
  public String label() {
    return get(classifier().labelOutput(), Object.class, "a label").toString();
  }

  /** Returns a classifier's probability for each label, in the model's order. */
  public Map<String, Double> probabilities() {
    String name = classifier().probabilitiesOutput();
    if (name.isEmpty()) {
      throw new ModelException(
          ModelException.Stage.OUTPUT, "the classifier gives no probabilities, only its label().");
    }
    Map<String, Double> byLabel = new LinkedHashMap<>();
    dictionary(name).forEach((label, probability) -> byLabel.put(label.toString(), probability));
    return Collections.unmodifiableMap(byLabel);
  }

  /** Returns up to {@code count} classes, the likeliest first. The {@link #label} wins a tie. */
  public List<Classification> top(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("count must not be negative but is " + count);
    }
    String answer = label();
    return probabilities().entrySet().stream()
        .map(entry -> new Classification(entry.getKey(), entry.getValue()))
        .sorted(
            Comparator.comparingDouble((Classification one) -> -one.probability())
                .thenComparing(one -> !one.label().equals(answer)))
        .limit(count)
        .toList();
  }

  /** Returns what a detector found, the highest score first. Empty if it found nothing. */
  public List<Detection> detections() {
    if (detections == null) {
      throw new ModelException(
          ModelException.Stage.OUTPUT,
          "the model is not a detector, which gives rows of class scores and rows of 4 coordinates. Read its outputs by name: "
              + outputs.keySet());
    }
    return detections;
  }

  private ModelDescription.Classifier classifier() {
    if (classifier == null) {
      throw new ModelException(
          ModelException.Stage.OUTPUT,
          "the model is not a classifier. Read its outputs by name: " + outputs.keySet());
    }
    return classifier;
  }

  private <T> T get(String name, Class<T> kind, String expected) {
    Object value = outputs.get(name);
    if (value == null) {
      throw ModelException.noSuch(ModelException.Stage.OUTPUT, "output", name, outputs.keySet());
    }
    if (!kind.isInstance(value)) {
      String found =
          value instanceof Map<?, ?>
              ? "a dictionary"
              : value instanceof List<?> ? "a sequence" : value.toString();
      throw new ModelException(
          ModelException.Stage.OUTPUT,
          "output \"" + name + "\" is " + found + ", not " + expected + ".");
    }
    return kind.cast(value);
  }

  /** Predictions are equal when their outputs and detections are. Latency does not count. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Prediction that
        && outputs.equals(that.outputs)
        && Objects.equals(detections, that.detections);
  }

  @Override
  public int hashCode() {
    return outputs.hashCode();
  }

  @Override
  public String toString() {
    return outputs.toString();
  }
}
