package io.github.coreml4j.image;

import io.github.coreml4j.Resize;
import io.github.coreml4j.Shapes;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Where a resized image comes from and where it lies, along its width and its height. */
public record Placement(Span x, Span y) {
  /**
   * The source from {@code start} over {@code length} pixels becomes the {@code size} pixels from
   * {@code offset} of a result that has {@code total}.
   */
  public record Span(double start, double length, int offset, int size, int total) {
    private static Span of(int source, double kept, int size, int total) {
      return new Span(
          (source - kept) / 2, kept, (int) Math.rint((total - size) / 2.0), size, total);
    }

    /** Maps a position in the result back to the source. */
    public double toSource(double position) {
      return start + (position - offset) * length / size;
    }
  }

  public static Placement of(int fromWidth, int fromHeight, int width, int height, Resize resize) {
    double across = (double) width / fromWidth;
    double down = (double) height / fromHeight;
    double scale = resize == Resize.FIT ? Math.min(across, down) : Math.max(across, down);
    return new Placement(
        span(fromWidth, width, scale, resize), span(fromHeight, height, scale, resize));
  }

  private static Span span(int source, int total, double scale, Resize resize) {
    return switch (resize) {
      case STRETCH -> Span.of(source, source, total, total);
      case CENTER_CROP -> Span.of(source, Math.min(source, total / scale), total, total);
      case FIT -> Span.of(source, source, Math.max(1, (int) Math.rint(source * scale)), total);
    };
  }

  /** Places an image in the size, among those that a model takes, that changes it least. */
  public static Placement of(int width, int height, Shapes sizes, Resize resize) {
    List<Integer> size = nearest(width, height, sizes);
    return of(width, height, size.get(1), size.get(0), resize);
  }

  /** Returns a height and a width. */
  private static List<Integer> nearest(int width, int height, Shapes sizes) {
    if (sizes.accepts(height, width)) {
      return List.of(height, width);
    }
    if (sizes instanceof Shapes.Enumerated enumerated) {
      // Proportions within a few percent count as equal, so that rounding does not decide.
      return Collections.min(
          enumerated.choices(),
          Comparator.<List<Integer>>comparingLong(size ->
                  Math.round(
                      10 * distance((double) size.get(1) / size.get(0), (double) width / height)))
              .thenComparingDouble(
                  size -> distance((double) size.get(0) * size.get(1), (double) width * height)));
    }
    if (sizes instanceof Shapes.Ranged ranged) {
      Shapes.Range heights = ranged.ranges().get(0);
      Shapes.Range widths = ranged.ranges().get(1);
      double least = Math.max((double) heights.min() / height, (double) widths.min() / width);
      double most = Math.min((double) heights.max() / height, (double) widths.max() / width);
      double scale = Math.min(Math.max(1, least), most);
      return List.of(clamp(height * scale, heights), clamp(width * scale, widths));
    }
    return sizes.preferred();
  }

  private static double distance(double a, double b) {
    return Math.abs(Math.log(a / b));
  }

  private static int clamp(double size, Shapes.Range range) {
    return (int) Math.max(Math.max(1, range.min()), Math.min(range.max(), Math.round(size)));
  }
}
