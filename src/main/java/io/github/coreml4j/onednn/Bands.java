package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts a window's work on images into tasks: whole images, or bands along the first spatial axis.
 */
final class Bands {
  /** One task's input and output, with the padding that is left for them. */
  record Band(View x, View y, Window window) {}

  private Bands() {}

  /** Returns the order in memory that kernels want of an image's axes. */
  static int[] channelsLast(int rank) {
    return IntStream.range(0, rank).map(i -> i == 0 ? 0 : i == rank - 1 ? 1 : i + 1).toArray();
  }

  /**
   * Returns whether every position of a window meets the image, so that no band's input is empty.
   */
  static boolean alwaysMeets(Window window) {
    return window.rank() <= 3
        && IntStream.range(0, window.rank())
            .allMatch(axis ->
                Math.max(window.padBefore().get(axis), window.padAfter().get(axis))
                    < window.extent(axis));
  }

  static List<Band> cut(View x, View y, Window window, int parts) {
    int images = x.size(0);
    List<Band> bands = new ArrayList<>();
    if (images % parts == 0 || images >= 4 * parts) {
      for (Share share : Share.cut(images, parts, 1)) {
        bands.add(new Band(x.slice(0, share), y.slice(0, share), window));
      }
      return bands;
    }
    // A band of several images would not be dense.
    for (Share image : Share.cut(images, images, 1)) {
      for (Share rows : Share.cut(y.size(2), Math.ceilDiv(parts, images), 1)) {
        int step = window.strides().get(0);
        int from = rows.from() * step - window.padBefore().get(0);
        int to = from + (rows.length() - 1) * step + window.extent(0);
        int first = Math.max(from, 0);
        int end = Math.min(to, x.size(2));
        bands.add(
            new Band(
                x.slice(0, image).slice(2, first, end - first, 1),
                y.slice(0, image).slice(2, rows),
                window.padded(
                    withFirst(window.padBefore(), first - from),
                    withFirst(window.padAfter(), to - end))));
      }
    }
    return bands;
  }

  private static int[] withFirst(List<Integer> values, int first) {
    return IntStream.range(0, values.size()).map(i -> i == 0 ? first : values.get(i)).toArray();
  }
}
