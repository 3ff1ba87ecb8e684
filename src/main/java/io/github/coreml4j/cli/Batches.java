package io.github.coreml4j.cli;

import io.github.coreml4j.Image;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/**
 * Streams rows through a model. While one batch is computed, the last is written and the next read.
 */
final class Batches {
  private static final int MAX_ROWS = 1024;
  private static final int MAX_IMAGES = 4;
  private static final long MAX_CHARACTERS = 1 << 20;
  private static final long MAX_OUTPUT_VALUES = 1 << 18;
  private static final Duration LONG_BATCH = Duration.ofMillis(250);

  /** A photo of 50 megapixels takes about this much heap to decode. */
  private static final long BYTES_PER_IMAGE = 256 << 20;

  /** Receives each batch's rows with their predictions. */
  interface Receiver {
    void accept(List<RowSource.Row> rows, List<Prediction> predictions) throws IOException;
  }

  private record Batch(List<RowSource.Row> rows, List<Map<String, Object>> inputs) {}

  private final Model model;
  private final RowSource source;
  private final RowInputs reader;
  private final Map<String, Object> shared;
  private final boolean takesImages;
  private final int maxRows;

  /** {@code shared} holds the inputs that are the same in every row. */
  Batches(Model model, RowSource source, RowInputs reader, Map<String, Object> shared) {
    this.model = model;
    this.source = source;
    this.reader = reader;
    this.shared = shared;
    this.takesImages = !FeatureFiles.images(model.description().inputs()).isEmpty();
    // The rows of two batches are in memory at once.
    long imagesThatFit = Runtime.getRuntime().maxMemory() / BYTES_PER_IMAGE / 2;
    this.maxRows = takesImages ? Math.clamp(imagesThatFit, 1, MAX_IMAGES) : MAX_ROWS;
  }

  void run(Receiver receiver) throws IOException {
    // What one row costs in time and memory is unknown, so batches start small.
    int size = 1;
    Batch batch = read(size);
    CompletableFuture<List<Prediction>> pending = model.predictAll(batch.inputs());
    while (!batch.rows().isEmpty()) {
      Batch next = read(size);
      List<Prediction> predictions = await(pending, batch);
      pending = model.predictAll(next.inputs());
      receiver.accept(batch.rows(), predictions);
      size = nextSize(size, predictions);
      batch = next;
    }
  }

  private Batch read(int size) {
    List<RowSource.Row> rows = new ArrayList<>();
    List<Map<String, Object>> inputs = new ArrayList<>();
    long characters = 0;
    RowSource.Row row;
    while (rows.size() < size && characters < MAX_CHARACTERS && (row = source.next()) != null) {
      Map<String, Object> values = reader.read(row);
      values.putAll(shared);
      rows.add(row);
      inputs.add(values);
      for (String cell : row.cells()) {
        characters += cell.length() + 1;
      }
    }
    if (takesImages) {
      IntStream.range(0, rows.size())
          .parallel()
          .forEach(i -> reader.decodeImages(rows.get(i), inputs.get(i)));
    }
    return new Batch(rows, inputs);
  }

  /** A batch fails as a whole, so its rows are run again one by one, to name the bad one. */
  private List<Prediction> await(CompletableFuture<List<Prediction>> pending, Batch batch) {
    try {
      return pending.join();
    } catch (CompletionException batchFailure) {
      List<Prediction> predictions = new ArrayList<>();
      for (int i = 0; i < batch.rows().size(); i++) {
        try {
          predictions.add(model.predictBlocking(batch.inputs().get(i)));
        } catch (ModelException e) {
          throw new Failure(batch.rows().get(i).place() + ": " + e.getMessage(), e);
        }
      }
      return predictions;
    }
  }

  private int nextSize(int size, List<Prediction> predictions) {
    Prediction last = predictions.getLast();
    long values = 1 + last.outputs().values().stream().mapToLong(Batches::valueCount).sum();
    int wanted = last.latency().compareTo(LONG_BATCH) < 0 ? 2 * size : size;
    return (int) Math.max(1, Math.min(Math.min(wanted, maxRows), MAX_OUTPUT_VALUES / values));
  }

  private static long valueCount(Object output) {
    if (output instanceof Tensor tensor) {
      return tensor.size();
    }
    if (output instanceof Image image) {
      return (long) image.width() * image.height();
    }
    return output instanceof Map<?, ?> map
        ? map.size()
        : output instanceof List<?> list ? list.size() : 1;
  }
}
