package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matrix products. */
final class Products implements Family {
  /** The rows that a kernel keeps in registers at once. */
  static final int ROW_GRAIN = 6;

  @Override
  public boolean accepts(Node node) {
    return node.primitive() instanceof Dense.MatMul product
        && node.input(1).shape().get(product.transposeRight() ? -1 : -2) > 0;
  }

  /** Returns the right operand as a matrix to be packed, or null if it is no constant matrix. */
  private static @Nullable StoredMatrix matrix(Node node, Links links) {
    Constant constant = links.constant(node.input(1));
    if (constant == null || node.input(1).rank() != 2 || constant.count() == 0) {
      return null;
    }
    boolean transposed = ((Dense.MatMul) node.primitive()).transposeRight();
    Shape shape = constant.type().shape();
    return new StoredMatrix(
        constant.bytes(), shape.get(transposed ? 1 : 0), shape.get(transposed ? 0 : 1), transposed);
  }

  @Override
  public void load(Node node, Links links, Weights weights) {
    StoredMatrix matrix = matrix(node, links);
    if (matrix != null) {
      weights.pack(requireNonNull(links.constant(node.input(1))), matrix);
    }
    Family.loadPlain(node, operand -> matrix == null || operand != 1, links, weights);
  }

  @Override
  public View plan(Node node, Planner p) {
    Dense.MatMul product = (Dense.MatMul) node.primitive();
    View given = p.view(node.input(0));
    View left = product.transposeLeft() ? given.transposed() : given;
    StoredMatrix matrix = matrix(node, p.links);
    List<Panels> panels = matrix == null ? null : p.weights.panels(matrix);
    if (panels != null) {
      return layer(node, left, IntStream.range(0, left.rank()).toArray(), panels, p);
    }
    View right = Copies.dense(p.b, p.view(node.input(1)));
    return batched(
        node, Copies.dense(p.b, left), product.transposeRight() ? right.transposed() : right, p);
  }

  /** Multiplies the axis of x that is last in some order, which the result then has in memory. */
  static View layer(Node node, View x, int[] order, List<Panels> slabs, Planner p) {
    int depth = x.size(order[order.length - 1]);
    int rows = Math.toIntExact(x.count() / depth);
    View unmoved = x.permute(order).tryReshape(rows, depth);
    View left =
        unmoved != null && unmoved.hasDenseRows()
            ? unmoved
            : Copies.dense(p.b, x, order).permute(order).reshape(rows, depth);
    Panels weights = slabs.get(0);
    Layer layer = Layer.of(node, order, p);
    View result = layer.result().permute(order).reshape(rows, weights.columns());
    // With few rows, the time goes into fetching the weights.
    int parts =
        p.b.parts(Math.max(2.0 * rows, ProgramBuilder.MOVE_COST) * depth * weights.columns());
    int down = rowParts(parts, rows, weights);
    p.b.step();
    for (Share band : Share.cut(rows, down, ROW_GRAIN)) {
      for (Share columns : Share.cut(weights.columns(), parts / down, weights.format().width())) {
        p.b.task();
        tile(p.b, left.slice(0, band), slabs, columns, result.slice(0, band), layer);
      }
    }
    return layer.result();
  }

  private static void tile(
      ProgramBuilder b, View left, List<Panels> slabs, Share columns, View result, Layer layer) {
    for (int i = 0; i < slabs.size(); i++) {
      Panels slab = slabs.get(i);
      List<Operand> operands = new ArrayList<>();
      operands.add(
          Copies.narrowed(b, left.slice(1, slab.rows()), slab.format().left(), new int[] {0, 1}));
      operands.add(result.slice(1, columns));
      operands.add(slab.slice(columns));
      if (i == 0 && layer.bias() != null) {
        operands.add(layer.bias().slice(0, columns).reshape(1, columns.length()));
      }
      Epilogue whole = layer.epilogue();
      b.call(
          new Operation.Product(),
          new Epilogue(
              i > 0 || whole.accumulates(),
              i == slabs.size() - 1 ? whole.activations() : List.of()),
          operands);
    }
  }

  /** Chooses the tiles whose largest takes the least time to compute and to fetch for. */
  private static int rowParts(int parts, int rows, Panels weights) {
    return IntStream.rangeClosed(1, parts)
        .filter(down -> parts % down == 0)
        .boxed()
        .min(
            Comparator.comparingDouble(down -> {
              double height = longest(rows, down, ROW_GRAIN);
              double width = longest(weights.columns(), parts / down, weights.format().width());
              // A task that takes whole rows finds them, and leaves them, in its own cache.
              return height * width + 4 * width + 16 * height;
            }))
        .orElseThrow();
  }

  private static int longest(int length, int parts, int grain) {
    return Share.cut(length, parts, grain).stream().mapToInt(Share::length).max().orElseThrow();
  }

  /** Both matrices are dense, the right one perhaps transposed, and their batches are broadcast. */
  private static View batched(Node node, View left, View right, Planner p) {
    int rank = node.output().rank();
    Layer layer = Layer.of(node, IntStream.range(0, rank).toArray(), p);
    View result = layer.result();
    int axis =
        IntStream.range(0, rank - 2).filter(i -> result.size(i) > 1).findFirst().orElse(rank - 2);
    p.b.step(
        Share.cut(result.size(axis), p.b.parts(node.cost()), 1),
        share -> {
          List<View> operands = new ArrayList<>();
          operands.add(shareOf(left, rank, axis, share));
          operands.add(result.slice(axis, share));
          operands.add(axis < rank - 2 ? shareOf(right, rank, axis, share) : withRank(right, rank));
          if (layer.bias() != null) {
            operands.add(withRank(layer.bias(), rank));
          }
          p.b.call(new Operation.Product(), layer.epilogue(), operands);
        });
    return result;
  }

  private static View withRank(View x, int rank) {
    return x.broadcast(
        IntStream.range(-rank, 0).map(axis -> -axis > x.rank() ? 1 : x.size(axis)).toArray());
  }

  private static View shareOf(View x, int rank, int axis, Share share) {
    View full = withRank(x, rank);
    return full.size(axis) == 1 ? full : full.slice(axis, share);
  }
}
