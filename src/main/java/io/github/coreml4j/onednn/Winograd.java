package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Window;
import java.util.Arrays;
import java.util.List;

/**
 * Halves the arithmetic of a convolution that is three rows high, by Winograd's F(4, 3) down the
 * image: four rows of the result come from six convolutions that are one row high, not twelve.
 * Doing the same across the image would save no more time, and double the weights again.
 */
final class Winograd {
  /** The polynomials are evaluated at 0, 1, -1, 2, -2 and infinity. */
  static final int POINTS = 6;

  /** The point 1, which reaches every row of the result with a factor of 1. */
  private static final int BIAS_POINT = 1;

  private static final int TILE = 4;

  /**
   * With fewer products for each element, moving it through the transforms costs more than is
   * saved.
   */
  private static final int MIN_TERMS = 128;

  private static final Constant INPUT =
      matrix(
          new double[][] {
            {4, 0, -5, 0, 1, 0},
            {0, -4, -4, 1, 1, 0},
            {0, 4, -4, -1, 1, 0},
            {0, -2, -1, 2, 1, 0},
            {0, 2, -1, -2, 1, 0},
            {0, 4, 0, -5, 0, 1}
          });

  private static final Constant WEIGHTS =
      matrix(
          new double[][] {
            {1 / 4.0, 0, 0},
            {-1 / 6.0, -1 / 6.0, -1 / 6.0},
            {-1 / 6.0, 1 / 6.0, -1 / 6.0},
            {1 / 24.0, 1 / 12.0, 1 / 6.0},
            {1 / 24.0, -1 / 12.0, 1 / 6.0},
            {0, 0, 1}
          });

  private static final Constant OUTPUT =
      matrix(
          new double[][] {
            {1, 1, 1, 1, 1, 0},
            {0, 1, -1, 2, -2, 0},
            {0, 1, 1, 4, 4, 0},
            {0, 1, -1, 8, -8, 1}
          });

  private Winograd() {}

  private static Constant matrix(double[][] rows) {
    return Constant.of(
        ElementType.FLOAT32,
        Shape.of(rows.length, rows[0].length),
        Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray());
  }

  /** The answer depends only on what is known while loading. */
  static boolean suits(Dense.Convolution convolution, Shape weights) {
    Window window = convolution.window();
    return convolution.groups() == 1
        && window.rank() == 2
        && window.sizes().get(0) == 3
        && window.strides().get(0) == 1
        && window.dilations().get(0) == 1
        && (long) Math.min(weights.get(0), weights.get(1)) * weights.get(3) >= MIN_TERMS;
  }

  /** Fills a filter for each point from weights of (outputs, inputs, 3, width). */
  static void load(Constant constant, Weights weights) {
    int[] sizes = constant.type().shape().with(2, 1).toArray();
    View transform = weights.plain(WEIGHTS);
    weights.keepFilters(
        constant,
        POINTS,
        sizes,
        (b, source, filters) -> {
          int pairs = source.size(0) * source.size(1);
          View rows = b.scratch(Type.FLOAT32, 3, pairs, sizes[3]);
          Copies.copyInTask(b, source.reshape(pairs, 3, sizes[3]).permute(1, 0, 2), rows);
          View points = b.scratch(Type.FLOAT32, POINTS, pairs * sizes[3]);
          b.call(new Operation.Product(), transform, points, rows.reshape(3, points.size(1)));
          for (int point = 0; point < POINTS; point++) {
            Copies.copyInTask(b, points.get(point), filters.get(point).reshape(points.size(1)));
          }
        });
  }

  /** Takes x with its channels last in memory. */
  static void plan(
      View x, Window window, List<Filter> filters, Layer layer, double cost, Planner p) {
    ProgramBuilder b = p.b;
    View y = layer.result();
    int down = Math.ceilDiv(y.size(2), TILE);
    int tiles = x.size(0) * down;
    // Each point has an image with a row for each tile.
    View before = b.allocate(POINTS, tiles, x.size(3), x.size(1));
    View after = b.allocate(POINTS, tiles, y.size(3), y.size(1));
    List<Share> shares = Share.cut(tiles, b.threads(cost), 1);

    b.step(
        shares,
        share -> {
          for (int tile = share.from(); tile < share.end(); tile++) {
            int top = tile % down * TILE - window.padBefore().get(0);
            // Rows outside the image are zero, so their columns of the transform are left out.
            int first = Math.max(top, 0);
            int count = Math.min(top + POINTS, x.size(2)) - first;
            View transform = p.weights.plain(INPUT).slice(1, first - top, count, 1);
            b.call(
                new Operation.Product(),
                transform,
                points(before, tile),
                rows(x, tile / down, first, count));
          }
        });

    Window across =
        Window.of(
                new int[] {1, window.sizes().get(1)},
                new int[] {1, window.strides().get(1)},
                new int[] {1, window.dilations().get(1)})
            .padded(
                new int[] {0, window.padBefore().get(1)}, new int[] {0, window.padAfter().get(1)});
    int threads = b.threads(cost);
    b.step();
    for (int point = 0; point < POINTS; point++) {
      int parts = POINTS % threads == 0 ? 1 : (threads + 1) / 2;
      for (Bands.Band band : Bands.cut(image(before, point), image(after, point), across, parts)) {
        b.task();
        filters
            .get(point)
            .convolve(
                b,
                band,
                Type.FLOAT32,
                Type.FLOAT32,
                point == BIAS_POINT ? layer.bias() : null,
                Epilogue.NONE);
      }
    }

    b.step(
        shares,
        share -> {
          for (int tile = share.from(); tile < share.end(); tile++) {
            int first = tile % down * TILE;
            int count = Math.min(TILE, y.size(2) - first);
            View transform = p.weights.plain(OUTPUT).slice(0, 0, count, 1);
            b.call(
                new Operation.Product(),
                layer.epilogue(),
                List.of(transform, rows(y, tile / down, first, count), points(after, tile)));
          }
        });
  }

  /** Returns some rows of one image as a matrix. */
  private static View rows(View images, int image, int first, int count) {
    return images
        .get(image)
        .permute(1, 2, 0)
        .slice(0, first, count, 1)
        .reshape(count, images.size(3) * images.size(1));
  }

  /** Returns one tile as a matrix with a row for each point. */
  private static View points(View all, int tile) {
    return all.slice(1, tile, 1, 1).reshape(POINTS, all.size(2) * all.size(3));
  }

  private static View image(View all, int point) {
    return all.slice(0, point, 1, 1).permute(0, 3, 1, 2);
  }
}
