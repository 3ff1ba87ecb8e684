package io.github.coreml4j.image;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Shares the rows of a large image between the calling thread and the JDK's common pool. The caller
 * does whatever the pool is too busy for.
 */
final class Bands {
  /** About three milliseconds of decoding, below which waking a thread gains little. */
  private static final int MIN_PIXELS = 1 << 19;

  private static final int MAX_THREADS = 8;

  // Images being worked on. When they occupy the processors, sharing would only add to the work.
  private static final AtomicInteger IN_PROGRESS = new AtomicInteger();

  /** Does the rows from {@code from} up to {@code to}. */
  interface Work {
    void run(int from, int to);
  }

  private Bands() {}

  static boolean pay(long pixels) {
    return pixels >= 2L * MIN_PIXELS;
  }

  /** Returns once all rows are done. They stand for so many pixels in all. */
  static void share(int rows, long pixels, Work work) {
    int images = IN_PROGRESS.incrementAndGet();
    try {
      int threads = pay(pixels) ? Math.min(processors() / images, MAX_THREADS) : 1;
      if (threads <= 1) {
        work.run(0, rows);
      } else {
        shareBetween(threads, rows, (int) Math.max(1, (long) rows * MIN_PIXELS / pixels), work);
      }
    } finally {
      IN_PROGRESS.decrementAndGet();
    }
  }

  private static int processors() {
    return Math.min(
        Runtime.getRuntime().availableProcessors(), ForkJoinPool.getCommonPoolParallelism() + 1);
  }

  /**
   * Bands go out from the top and get narrower, so that the threads finish together. The second is
   * the bottom one, though: a decoder must skim to a band's start, and so need never skim that.
   */
  private static void shareBetween(int threads, int rows, int narrowest, Work work) {
    record Band(int from, int to) {}
    int bottom = rows - rows / (threads + 1);
    List<Band> bands = new ArrayList<>();
    for (int from = 0; from < bottom; ) {
      int to = Math.min(bottom, from + Math.max(narrowest, (bottom - from + 1) / threads));
      bands.add(new Band(from, to));
      from = to;
    }
    if (bottom < rows) {
      bands.add(1, new Band(bottom, rows));
    }
    Queue<Band> waiting = new ConcurrentLinkedQueue<>(bands);
    IntStream.range(0, threads)
        .parallel()
        .forEach(_ -> {
          for (Band band = waiting.poll(); band != null; band = waiting.poll()) {
            work.run(band.from, band.to);
          }
        });
  }
}
