package io.github.coreml4j.device;

import static io.github.coreml4j.device.conformance.DeviceSteps.causeOf;
import static io.github.coreml4j.device.conformance.DeviceSteps.invalid;
import static io.github.coreml4j.device.conformance.DeviceSteps.read;
import static io.github.coreml4j.device.conformance.DeviceSteps.start;
import static io.github.coreml4j.testing.Fixtures.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelClosedException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.device.conformance.OnEveryDevice;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Kernels feed a model, and read its answers, through timelines. */
class PredictionsTest {
  private static final Path DIGITS = Path.of("examples/digits/Digits.mlpackage");
  private static final int FRAMES = 20;

  private final Timeline ready = Timeline.create();
  private final Timeline predicted = Timeline.create();

  @OnEveryDevice
  void aWholeStreamIsQueuedBeforeAnyOfItRuns(Device device) {
    DeviceBuffer pixels = device.allocate(Memory.HOST_VISIBLE, 64 * 4);
    DeviceBuffer scores = device.allocate(Memory.HOST_VISIBLE, 10 * 4);
    DeviceBuffer history = device.allocate(Memory.DEVICE_LOCAL, FRAMES * scores.size());
    try (Model model = Model.load(DIGITS);
        Binding binding =
            model
                .binding()
                .inputBuffer("pixels", pixels)
                .outputBuffer("probabilities", scores)
                .bind()) {
      Timeline kept = Timeline.create();
      for (int i = 0; i < FRAMES; i++) {
        Submission prepare = device.queue().submission().waitFor(kept.at(i + 1));
        start(prepare.fill(pixels, Float.floatToIntBits(i / 2f)).signal(ready.at(i + 1)));
        var _ = binding.predict(ready.at(i + 1), predicted.at(i + 1));
        Submission keep = device.queue(1).submission().waitFor(predicted.at(i + 1));
        start(keep.copy(scores, history.slice(i * 40L, 40)).signal(kept.at(i + 2)));
      }
      assertThat(model.metrics().succeeded()).isZero();

      kept.signal(1);
      await(kept.reached(FRAMES + 1));

      if (model.engine() == Engine.PORTABLE) {
        assertThat(model.metrics().copies()).isZero();
      }
      for (int i = 0; i < FRAMES; i++) {
        Tensor frame = Tensor.filled(DataType.FLOAT32, i / 2f, 8, 8);
        assertThat(Tensor.of(DataType.FLOAT32, read(device, history.slice(i * 40L, 40)), 10))
            .isEqualTo(model.predictBlocking(Map.of("pixels", frame)).tensor("probabilities"));
      }
    }
  }

  @OnEveryDevice
  void aBindingOutlivesTheDeviceWhoseMemoryItUses(Device device) {
    DeviceBuffer pixels = device.allocate(Memory.HOST_VISIBLE, 64 * 4);
    DeviceBuffer local = device.allocate(Memory.DEVICE_LOCAL, 64 * 4);
    try (Model model = Model.load(DIGITS);
        Binding binding = model.binding().inputBuffer("pixels", pixels).bind()) {
      invalid("HOST_VISIBLE", () -> model.binding().inputBuffer("pixels", local));
      await(device.queue().submission().fill(pixels, Float.floatToIntBits(3)).submit());
      device.close();

      binding.predictBlocking();

      Prediction expected =
          model.predictBlocking(Map.of("pixels", Tensor.filled(DataType.FLOAT32, 3, 8, 8)));
      assertThat(binding.output("probabilities").toTensor())
          .isEqualTo(expected.tensor("probabilities"));
    }
  }

  @Test
  void aFailedWaitSkipsThePredictionAndFailsItsSignal() {
    try (Model model = Model.load(DIGITS);
        Binding binding = model.bind()) {
      CompletableFuture<Void> future = binding.predict(ready.at(1), predicted.at(1));
      Exception cause = new Exception();

      ready.fail(cause);

      assertThat(causeOf(future)).isSameAs(cause);
      assertThat(predicted.failure()).containsSame(cause);
      assertThat(model.metrics().succeeded()).isZero();
    }
  }

  @Test
  void aFailedPredictionFailsItsSignal() {
    CompletableFuture<Void> future;
    try (Model model = Model.load(DIGITS)) {
      future = model.bind().predict(ready.at(1), predicted.at(1));
    }

    ready.signal(1);

    assertThat(causeOf(future)).isInstanceOf(ModelClosedException.class);
    assertThat(predicted.failure()).containsSame(causeOf(future));
  }

  @Test
  void cancellingFailsTheSignalAndPredictsNothing() {
    try (Model model = Model.load(DIGITS);
        Binding binding = model.bind()) {
      binding.predict(ready.at(1), predicted.at(1)).cancel(false);
      ready.signal(1);
      binding.predictBlocking();

      assertThat(predicted.failure()).containsInstanceOf(CancellationException.class);
      assertThat(model.metrics().succeeded()).isOne();
      invalid("only rises", () -> await(binding.predict(ready.at(1), ready.at(1))));
    }
  }
}
