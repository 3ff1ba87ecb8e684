package io.github.coreml4j.runtime;

import io.github.coreml4j.Detection;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.image.Placement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a detector's rows of class scores, and of each box's centre and size. */
final class Detections {
  private static final int BOX_VALUES = 4;

  /** No centre that is a fraction of the image lies this far out. */
  private static final double LARGEST_FRACTION = 2;

  /** The caller's image, and where it lay in the one that the model saw. */
  record Frame(int width, int height, Placement place) {}

  private final ModelDescription.Detector detector;
  private final @Nullable Frame frame;

  /** Without a frame, boxes keep the model's own units. */
  Detections(ModelDescription.Detector detector, @Nullable Frame frame) {
    this.detector = detector;
    this.frame = frame;
  }

  /** Returns the best first, or nothing if the outputs are not such rows. */
  Optional<List<Detection>> find(Map<String, Object> outputs) {
    if (!(outputs.get(detector.confidenceOutput()) instanceof Tensor scores)
        || !(outputs.get(detector.coordinatesOutput()) instanceof Tensor boxes)) {
      return Optional.empty();
    }
    if (scores.size() == 0 || boxes.size() == 0) {
      return Optional.of(List.of());
    }
    int[] shape = boxes.shape();
    int rows = boxes.size() / BOX_VALUES;
    if (shape[shape.length - 1] != BOX_VALUES || scores.size() % rows != 0) {
      return Optional.empty();
    }
    // Exporters pad the classes with zeros, so the labels do not tell how long a row is.
    int classes = scores.size() / rows;
    boolean inPixels =
        IntStream.range(0, boxes.size())
            .anyMatch(i -> i % BOX_VALUES < 2 && boxes.get(i) > LARGEST_FRACTION);
    List<Detection> found = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      int first = row * classes;
      int best = 0;
      for (int i = 1; i < classes; i++) {
        best = scores.get(first + i) > scores.get(first + best) ? i : best;
      }
      Detection detection = read(label(best), scores.get(first + best), boxes, row, inPixels);
      // Rows of zeros fill an output of a fixed size, and a box in the padding has no area left.
      if (detection.score() > 0 && detection.width() > 0 && detection.height() > 0) {
        found.add(detection);
      }
    }
    found.sort(Comparator.comparingDouble(Detection::score).reversed());
    return Optional.of(found);
  }

  private String label(int index) {
    return String.valueOf(index < detector.labels().size() ? detector.labels().get(index) : index);
  }

  private Detection read(String label, double score, Tensor boxes, int row, boolean inPixels) {
    int at = row * BOX_VALUES;
    double left = boxes.get(at) - boxes.get(at + 2) / 2;
    double top = boxes.get(at + 1) - boxes.get(at + 3) / 2;
    double width = boxes.get(at + 2);
    double height = boxes.get(at + 3);
    if (frame == null) {
      return new Detection(label, score, left, top, width, height);
    }
    DoubleUnaryOperator x = toSource(frame.place().x(), frame.width(), inPixels);
    DoubleUnaryOperator y = toSource(frame.place().y(), frame.height(), inPixels);
    return new Detection(
        label,
        score,
        x.applyAsDouble(left),
        y.applyAsDouble(top),
        x.applyAsDouble(left + width) - x.applyAsDouble(left),
        y.applyAsDouble(top + height) - y.applyAsDouble(top));
  }

  private static DoubleUnaryOperator toSource(Placement.Span span, int size, boolean inPixels) {
    double unit = inPixels ? 1 : span.total();
    return position -> Math.clamp(span.toSource(position * unit), 0, size);
  }
}
