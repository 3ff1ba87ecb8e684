package io.github.coreml4j.runtime;

import io.github.coreml4j.engine.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * A batch in slices, for a model that spends its threads on separate calls. The batch's own turn
 * works through them, and workers take some too for as long as no other call wants their turns.
 */
final class SharedBatch<T> implements Call<List<T>> {
  /** Fewer rows of a small model are done before a worker wakes. */
  private static final int MIN_SLICE_ROWS = 64;

  /** Bounds how long a call that comes later waits for a turn that a slice has. */
  private static final int MAX_SLICE_ROWS = 256;

  private static final int SLICES_PER_THREAD = 4;

  private final Call<List<T>> whole;
  private final Scheduler scheduler;
  private final int helpers;
  private final List<Slice<T>> slices = new ArrayList<>();
  private final Queue<Slice<T>> waiting;

  /**
   * Takes what prepares a batch of any of the rows.
   *
   * @param prepare gives calls that compute on the thread that starts them
   */
  <R> SharedBatch(
      List<R> rows,
      Function<List<R>, Call<List<T>>> prepare,
      int concurrency,
      Scheduler scheduler) {
    this.whole = prepare.apply(rows);
    this.scheduler = scheduler;
    int even = rows.size() / (SLICES_PER_THREAD * concurrency) + 1;
    int size = Math.clamp(even, MIN_SLICE_ROWS, MAX_SLICE_ROWS);
    for (int first = 0; first < rows.size(); first += size) {
      List<R> part = rows.subList(first, Math.min(first + size, rows.size()));
      slices.add(new Slice<>(prepare.apply(part), new CompletableFuture<>()));
    }
    this.helpers = Math.min(concurrency, slices.size()) - 1;
    this.waiting = new ConcurrentLinkedQueue<>(slices);
  }

  static boolean pays(int rows, int concurrency) {
    return concurrency > 1 && rows >= 2 * MIN_SLICE_ROWS;
  }

  @Override
  public List<T> run() {
    return whole.run();
  }

  @Override
  public void start(Completion<List<T>> completion) {
    for (int i = 0; i < helpers; i++) {
      scheduler.assist(() -> !waiting.isEmpty(), this::startNext);
    }
    while (!waiting.isEmpty()) {
      startNext();
    }
    // Waits for all, even after a failure: the model may be freed once this call ends.
    List<List<T>> parts = slices.stream().flatMap(slice -> slice.results.join().stream()).toList();
    if (parts.size() < slices.size()) {
      // A slice would count its bad row from its own first.
      whole.start(completion);
      return;
    }
    List<T> results = new ArrayList<>();
    parts.forEach(results::addAll);
    completion.succeed(results);
  }

  private void startNext() {
    Slice<T> slice = waiting.poll();
    if (slice != null) {
      try {
        slice.call.start(slice);
      } catch (RuntimeException | Error e) {
        slice.fail(e);
      }
    }
  }

  @Override
  public void abort() {
    whole.abort();
    slices.forEach(slice -> slice.call.abort());
  }

  /** The results are empty if it failed. */
  private record Slice<T>(Call<List<T>> call, CompletableFuture<Optional<List<T>>> results)
      implements Completion<List<T>> {
    @Override
    public void succeed(List<T> result) {
      results.complete(Optional.of(result));
    }

    @Override
    public void fail(Throwable error) {
      results.complete(Optional.empty());
    }
  }
}
