package io.github.coreml4j.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Model;
import io.github.coreml4j.testing.Fixtures;
import io.github.coreml4j.threads.Threads;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Ends the JVM while some threads predict and another loads. */
final class Exit {
  private static final int PREDICTIONS = 100;

  private Exit() {}

  /** Takes the target and its case. */
  public static void main(String[] arguments) throws Exception {
    Specimen specimen = Specimen.of(Target.valueOf(arguments[0]), Path.of(arguments[1]));
    Model model = specimen.load();
    CountDownLatch predicted = new CountDownLatch(PREDICTIONS);
    forever(() -> specimen.load().close());
    for (int row : List.of(0, 1)) {
      forever(() -> {
        specimen.predictBlocking(model, row);
        predicted.countDown();
      });
    }
    assertThat(predicted.await(Fixtures.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    System.exit(0);
  }

  private static void forever(Runnable step) {
    Threads.daemon("test", () -> Stream.generate(() -> step).forEach(Runnable::run)).start();
  }
}
