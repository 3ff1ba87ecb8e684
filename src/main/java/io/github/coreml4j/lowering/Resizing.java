package io.github.coreml4j.lowering;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Resize;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Operations that give the last axes of a tensor new sizes. Sizes are vectors of integers. */
final class Resizing {
  private Resizing() {}

  static void register(Lowerings ops) {
    ops.add("resize", Resizing::resize);
    ops.add(
        "resize_bilinear",
        (op, g) ->
            linear(g, op.input("x"), target(op, g), op.choice("sampling_mode", Grid.DEFAULT)));
    ops.add(
        "resize_nearest_neighbor",
        (op, g) -> nearest(g, op.input("x"), target(op, g), Grid.UNALIGN_CORNERS));
    ops.add("upsample_bilinear", Resizing::upsampleBilinear);
    ops.add(
        "upsample_nearest_neighbor",
        (op, g) -> upsampleNearest(g, op.input("x"), scaled(op, g), factors(op)));
  }

  private static Value target(Operation op, GraphBuilder g) {
    return g.ints(op.integer("target_size_height", 1), op.integer("target_size_width", 1));
  }

  private static double[] factors(Operation op) {
    return new double[] {op.number("scale_factor_height", 1), op.number("scale_factor_width", 1)};
  }

  /** A size of 0 keeps the old one. */
  private static Value resize(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    int axes = op.integer("resized_dims");
    if (axes == 0) {
      return x;
    }
    Value given = g.slice(g.vector(op.input("shape")), 0, -axes, Integer.MAX_VALUE);
    Value wanted = g.reshape(given, axes);
    // Unlike a selection, this arithmetic leaves known sizes known.
    Value keeps = g.sub(g.integer(1), g.min(g.max(wanted, g.mul(wanted, -1)), g.integer(1)));
    Value sizes = g.add(wanted, g.mul(keeps, g.dimensions(x, x.rank() - axes, x.rank())));
    Grid grid = op.choice("sampling_mode", Grid.DEFAULT);
    return switch (op.text("interpolation_mode", "LINEAR")) {
      case "LINEAR" -> linear(g, x, sizes, grid);
      // By default this is resize_nearest_neighbor.
      case "NEAREST_NEIGHBOR" ->
          nearest(g, x, sizes, grid == Grid.DEFAULT ? Grid.UNALIGN_CORNERS : grid);
      default -> throw op.unsupported("interpolation_mode");
    };
  }

  private static Value upsampleBilinear(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    Grid unaligned = op.flag("half_pixel_centers", true) ? Grid.UNALIGN_CORNERS : Grid.DEFAULT;
    return linear(
        g,
        x,
        scaled(op, g),
        op.flag("align_corners", true) ? Grid.STRICT_ALIGN_CORNERS : unaligned);
  }

  /** A converter that ran on NumPy 1 multiplied in float64, which can come to one pixel less. */
  private static Value scaled(Operation op, GraphBuilder g) {
    Value x = op.input("x");
    double[] factors = factors(op);
    Shape declared = op.declaredOutput(0).shape();
    boolean inFloat64 =
        IntStream.of(-2, -1)
            .allMatch(axis ->
                x.shape().get(axis) != Shape.UNKNOWN
                    && declared.get(axis) == (int) (x.shape().get(axis) * factors[axis + 2]));
    return inFloat64 ? g.ints(declared.get(-2), declared.get(-1)) : scaled(g, x, factors);
  }

  /** Returns the sizes of the last axes times a factor for each, in float32 and rounded down. */
  static Value scaled(GraphBuilder g, Value x, double... factors) {
    Value[] sizes = new Value[factors.length];
    for (int i = 0; i < sizes.length; i++) {
      int axis = i - sizes.length;
      int size = x.shape().get(axis);
      Value dimension = g.dimension(x, axis);
      sizes[i] =
          size == Shape.UNKNOWN
              ? g.mul(g.cast(dimension, ElementType.FLOAT32), factors[i])
              : g.integer((int) (float) (size * factors[i]));
    }
    return g.vector(sizes);
  }

  /** Takes the pixel in which each new one starts. The factors are for height and width. */
  static Value upsampleNearest(GraphBuilder g, Value x, Value sizes, double... factors) {
    return Arrays.stream(factors).allMatch(factor -> factor == Math.rint(factor))
        ? asImages(g, x, sizes, Resize.REPEAT)
        : nearest(g, x, sizes, Grid.DEFAULT);
  }

  /** Takes the nearest pixel or, on the default grid, the one before. */
  static Value nearest(GraphBuilder g, Value x, Value sizes, Grid grid) {
    if ((grid == Grid.DEFAULT || grid == Grid.UNALIGN_CORNERS) && areMultiples(x, sizes)) {
      return asImages(g, x, sizes, Resize.REPEAT);
    }
    return axisByAxis(
        g,
        x,
        sizes,
        grid,
        (source, points, axis) ->
            g.gather(source, g.add(points, grid == Grid.DEFAULT ? 0 : 0.5), axis));
  }

  private static boolean areMultiples(Value x, Value sizes) {
    long[] known = sizes.knownInts();
    return known.length == 2
        && IntStream.range(0, 2)
            .allMatch(i ->
                known[i] > 0 && x.shape().get(i - 2) > 0 && known[i] % x.shape().get(i - 2) == 0);
  }

  static Value linear(GraphBuilder g, Value x, Value sizes, Grid grid) {
    Value real = Arithmetic.real(g, x);
    long[] known = sizes.knownInts();
    Resize direct =
        switch (grid) {
          case STRICT_ALIGN_CORNERS -> Resize.LINEAR_CORNERS;
          case ALIGN_CORNERS ->
              Arrays.stream(known).allMatch(size -> size > 1) ? Resize.LINEAR_CORNERS : null;
          case DEFAULT -> Resize.LINEAR_FROM_ORIGIN;
          case OFFSET_CORNERS -> null;
          case UNALIGN_CORNERS -> Resize.LINEAR_EDGES;
        };
    return direct != null && known.length == 2
        ? asImages(g, real, sizes, direct)
        : axisByAxis(
            g, real, sizes, grid, (source, points, axis) -> interpolate(g, source, points, axis));
  }

  private static Value asImages(GraphBuilder g, Value x, Value sizes, Resize resize) {
    if (x.rank() == 4) {
      return g.apply(resize, x, sizes);
    }
    int leading = x.rank() - 2;
    Value images =
        g.reshape(
            x, g.vector(g.integer(1), g.count(x, 0, leading), g.dimensions(x, leading, x.rank())));
    return g.reshape(g.apply(resize, images, sizes), g.vector(g.dimensions(x, 0, leading), sizes));
  }

  /** Replaces one axis by samples at points within it. */
  private interface AxisSampler {
    Value sample(Value x, Value points, int axis);
  }

  private static Value axisByAxis(
      GraphBuilder g, Value x, Value sizes, Grid grid, AxisSampler sampler) {
    Value result = x;
    int count = sizes.shape().get(0);
    for (int axis = -1; axis >= -count; axis--) {
      Value span = g.cast(g.add(g.dimension(x, axis), -1), ElementType.FLOAT32);
      Value points = g.min(grid.points(g, span, g.element(sizes, count + axis)), span);
      result = sampler.sample(result, points, axis);
    }
    return result;
  }

  private static Value interpolate(GraphBuilder g, Value x, Value points, int axis) {
    Value before = g.apply(Elementwise.Unary.FLOOR, points);
    Value after = g.apply(Elementwise.Unary.CEIL, points);
    return blend(
        g,
        g.gather(x, before, axis),
        g.gather(x, after, axis),
        g.alongAxis(g.sub(points, before), x, axis));
  }

  /** Returns what lies a fraction of the way from one value to another. */
  static Value blend(GraphBuilder g, Value from, Value to, Value fraction) {
    return g.add(from, g.mul(g.sub(to, from), fraction));
  }
}
