package io.github.coreml4j.cli;

import io.github.coreml4j.Model;
import io.github.coreml4j.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Repeats one prediction against the clock. Each caller of a stateful model has its own state. */
final class Workload {
  private static final int MAX_SAMPLES = 1 << 21;

  private final Model model;
  private final Map<String, Object> inputs;

  Workload(Model model, Map<String, Object> inputs) {
    this.model = model;
    this.inputs = inputs;
  }

  /** Returns the sorted nanoseconds of predictions made one at a time. There is at least one. */
  long[] latencies(Duration duration) {
    LongStream.Builder samples = LongStream.builder();
    repeat(System.nanoTime() + duration.toNanos(), MAX_SAMPLES, samples);
    return samples.build().sorted().toArray();
  }

  /** Returns how many predictions finish in a second while some callers ask without a pause. */
  double perSecond(Duration duration, int callers) {
    ExecutorService threads = Executors.newFixedThreadPool(callers);
    try {
      long start = System.nanoTime();
      List<CompletableFuture<Long>> counts =
          Stream.generate(() ->
                  CompletableFuture.supplyAsync(
                      () -> repeat(start + duration.toNanos(), Long.MAX_VALUE, nanos -> {}),
                      threads))
              .limit(callers)
              .toList();
      long finished = counts.stream().mapToLong(CompletableFuture::join).sum();
      return finished * 1e9 / (System.nanoTime() - start);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      threads.shutdownNow();
    }
  }

  private long repeat(long deadline, long limit, LongConsumer latency) {
    try (State state = model.description().states().isEmpty() ? null : model.newState()) {
      long count = 0;
      long end;
      do {
        long start = System.nanoTime();
        if (state == null) {
          model.predictBlocking(inputs);
        } else {
          model.predictBlocking(inputs, state);
        }
        end = System.nanoTime();
        latency.accept(end - start);
        count++;
      } while (end - deadline < 0 && count < limit);
      return count;
    }
  }

  /** Returns, by nearest rank, the sample that this percentage of the sorted ones do not exceed. */
  static long percentile(long[] sorted, int percent) {
    return sorted[(int) ((sorted.length * (long) percent + 99) / 100) - 1];
  }
}
