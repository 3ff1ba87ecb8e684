package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Window;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Convolutions with constant weights. Those of one pixel are matrix products. */
final class Convolutions implements Family {
  @Override
  public boolean accepts(Node node) {
    if (!(node.primitive() instanceof Dense.Convolution convolution)) {
      return false;
    }
    Constant weights = node.input(1).constant();
    return weights != null && weights.count() > 0 && Bands.alwaysMeets(convolution.window());
  }

  private static @Nullable StoredMatrix matrix(Node node) {
    Constant weights = requireNonNull(node.input(1).constant());
    Shape shape = weights.type().shape();
    boolean pointwise =
        ((Dense.Convolution) node.primitive()).groups() == 1
            && shape.range(2, shape.rank()).count() == 1;
    return pointwise ? new StoredMatrix(weights.bytes(), shape.get(1), shape.get(0), true) : null;
  }

  private static Constant filter(Node node) {
    Constant weights = requireNonNull(node.input(1).constant());
    Shape shape = weights.type().shape();
    int groups = ((Dense.Convolution) node.primitive()).groups();
    return groups == 1
        ? weights
        : weights.reshaped(Shape.of(groups).plus(shape.with(0, shape.get(0) / groups)));
  }

  @Override
  public boolean isQuick(Node node) {
    return matrix(node) != null || isOptimized(node, Type.FLOAT32, Type.FLOAT32);
  }

  /** Asks about an image of a usual size, where the real one is unknown. */
  private static boolean isOptimized(Node node, Type inputs, Type weights) {
    Dense.Convolution convolution = (Dense.Convolution) node.primitive();
    Window window = convolution.window();
    Shape given =
        node.input(0)
            .shape()
            .with(0, 1)
            .with(1, node.input(1).shape().get(1) * convolution.groups());
    Shape x =
        Shape.of(
            given.rank(),
            axis ->
                given.get(axis) > 0
                    ? given.get(axis)
                    : axis < 2 ? 1 : window.extent(axis - 2) + 32);
    Shape y = window.slide(x, node.output().shape().get(1));
    return Kernel.isOptimized(
        new Kernel.Spec(
            new Operation.Convolution(window),
            List.of(
                image(x, inputs),
                image(y, Type.FLOAT32),
                Descriptor.any(weights, filter(node).type().shape().toArray())),
            Epilogue.NONE));
  }

  private static Descriptor image(Shape shape, Type type) {
    int[] order = Bands.channelsLast(shape.rank());
    return View.dense(Region.at(0), type, Arrays.stream(order).map(shape::get).toArray())
        .unpermute(order)
        .descriptor();
  }

  /** Winograd's transforms would magnify the rounding of a reduced format. */
  private static boolean halves(Node node, Formats formats) {
    return formats.reduced() == null
        && Winograd.suits((Dense.Convolution) node.primitive(), node.input(1).shape());
  }

  @Override
  public void load(Node node, Links links, Weights weights) {
    StoredMatrix matrix = matrix(node);
    if (matrix != null) {
      weights.pack(filter(node), matrix);
    } else if (halves(node, weights.formats)) {
      Winograd.load(filter(node), weights);
    } else {
      Constant filter = filter(node);
      weights.keepFilters(
          filter,
          1,
          filter.type().shape().toArray(),
          (b, source, only) -> Copies.copyInTask(b, source, only.get(0)));
    }
    Family.loadPlain(node, operand -> operand != 1, links, weights);
  }

  @Override
  public View plan(Node node, Planner p) {
    Dense.Convolution convolution = (Dense.Convolution) node.primitive();
    Window window = convolution.window();
    View given = p.operand(node, 0);
    int[] order = Bands.channelsLast(given.rank());
    StoredMatrix matrix = matrix(node);
    if (matrix != null) {
      for (int axis = 2; axis < given.rank(); axis++) {
        given =
            given.slice(axis, 0, node.output().shape().get(axis), window.strides().get(axis - 2));
      }
      return Products.layer(node, given, order, requireNonNull(p.weights.panels(matrix)), p);
    }
    View x = Copies.dense(p.b, given, order);
    Layer layer = Layer.of(node, order, p);
    Constant filter = filter(node);
    double cost = node.cost() + (x.count() + layer.result().count()) * ProgramBuilder.MOVE_COST;
    if (halves(node, p.formats)) {
      Winograd.plan(x, window, p.weights.filters(filter, Winograd.POINTS), layer, cost, p);
      return layer.result();
    }
    // Grouped convolutions wait for memory, so narrowing their input would only add to that.
    PanelFormat types =
        Optional.ofNullable(p.formats.reduced())
            .filter(reduced ->
                convolution.groups() == 1 && isOptimized(node, reduced.left(), reduced.type()))
            .orElse(PanelFormat.exact(Type.FLOAT32, 16));
    // Each band fetches all the weights.
    int parts = filter.count() > x.count() ? p.b.threads(cost) : p.b.parts(cost);
    p.b.step(
        Bands.cut(x, layer.result(), window, parts),
        band ->
            p.weights
                .filters(filter, 1)
                .get(0)
                .convolve(p.b, band, types.left(), types.type(), layer.bias(), layer.epilogue()));
    return layer.result();
  }
}
