package io.github.coreml4j.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Model;
import io.github.coreml4j.testing.Resident;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Prints how resident memory grows over the last nine tenths of many predictions, or loads. */
final class Soak {
  private Soak() {}

  /** Takes the target, its case, and the numbers of predictions and of loads. */
  public static void main(String[] arguments) throws IOException {
    Specimen specimen = Specimen.of(Target.valueOf(arguments[0]), Path.of(arguments[1]));
    measure(
        "loads",
        Integer.parseInt(arguments[3]),
        i -> {
          try (Model model = specimen.load()) {
            specimen.predictBlocking(model, i % 2);
          }
        });
    try (Model model = specimen.load()) {
      measure(
          "predictions",
          Integer.parseInt(arguments[2]),
          i -> {
            if (i % 8 < 6) {
              specimen.predictBlocking(model, i % 2);
            } else {
              assertThat(specimen.predict(model, i % 2).settle()).isTrue();
            }
          });
    }
  }

  private static void measure(String what, int count, IntConsumer step) throws IOException {
    // The first step loads libraries, so it never counts.
    int warmUp = Math.max(count / 10, 1);
    IntStream.range(0, warmUp).forEach(step);
    long before = Resident.bytes();
    IntStream.range(warmUp, count).forEach(step);
    System.out.println(count + " " + what + " added " + (Resident.bytes() - before) / 1024 + " kB");
  }
}
