package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import java.util.stream.IntStream;

/**
 * Writes the {@link Indexing} primitives. They are anchors, so that every index is checked even if
 * no reader wants its element.
 */
final class Lookups {
  private interface Source {
    Index of(Writer w, Index at);
  }

  private Lookups() {}

  static void register(Families families) {
    Families.Access repeated = Families.Access.REPEATED;
    families.addAnchor(Indexing.Gather.class, repeated, Lookups::gather);
    families.addAnchor(Indexing.GatherElements.class, repeated, Lookups::gatherElements);
    families.addAnchor(Indexing.GatherNd.class, repeated, Lookups::gatherNd);
    families.addAnchor(Indexing.ScatterElements.class, Families.Access.MOVED, Lookups::scatter);
  }

  /** Returns how many axes a node indexes. */
  static int checks(Node node) {
    if (node.primitive() instanceof Indexing.GatherNd) {
      return node.input(1).shape().get(-1);
    }
    return node.isOf(Indexing.class) ? 1 : 0;
  }

  private static void pick(Node node, Stage stage, Source source) {
    stage.forEach(
        "gather",
        node.output().shape().count(),
        (w, at) -> w.finish(at, w.read(node.input(0), source.of(w, at))));
  }

  private static Index index(Writer w, Node node, Index at, int axis) {
    return w.checked(node, w.read(node.input(1), at), node.input(0).shape().get(axis));
  }

  private static void gather(Indexing.Gather gather, Node node, Stage stage) {
    int[] sizes = Rows.around(node.input(0).shape(), gather.axis());
    int picks = (int) node.input(1).shape().count();
    pick(
        node,
        stage,
        (w, at) -> {
          Index[] from = w.split(at, sizes[0], picks, sizes[2]);
          from[1] = index(w, node, from[1], gather.axis());
          return Index.join(from, sizes);
        });
  }

  private static void gatherElements(Indexing.GatherElements gather, Node node, Stage stage) {
    requireInside(node, gather.axis());
    pick(node, stage, (w, at) -> indexed(w, node, w.coordinates(node.input(1), at), gather.axis()));
  }

  /** Returns the position in x that the index at some coordinates stands for. */
  private static Index indexed(Writer w, Node node, Index[] coordinates, int axis) {
    Index[] place = coordinates.clone();
    place[axis] = index(w, node, Index.join(coordinates, node.input(1).shape().toArray()), axis);
    return Index.join(place, node.input(0).shape().toArray());
  }

  private static void gatherNd(Indexing.GatherNd gather, Node node, Stage stage) {
    Shape shape = node.input(0).shape();
    Shape indices = node.input(1).shape();
    int first = gather.batchAxes();
    int depth = indices.get(-1);
    Generator.require(
        node,
        first < indices.rank() && shape.range(0, first).equals(indices.range(0, first)),
        "differ in their leading axes");
    int batches = (int) shape.range(0, first).count();
    int picks = (int) indices.range(first, indices.rank() - 1).count();
    int length = (int) shape.range(first + depth, shape.rank()).count();
    pick(
        node,
        stage,
        (w, at) -> {
          Index[] place = w.split(at, batches, picks, length);
          Index tuple = place[0].times(picks).plus(place[1]).times(depth);
          Index from = place[0];
          for (int i = 0; i < depth; i++) {
            from = from.times(shape.get(first + i)).plus(index(w, node, tuple.plus(i), first + i));
          }
          return from.times(length).plus(place[2]);
        });
  }

  /** One thread applies all the updates that could meet, in order, so there is no race. */
  private static void scatter(Indexing.ScatterElements scatter, Node node, Stage stage) {
    int axis = scatter.axis();
    Shape indices = node.input(1).shape();
    requireInside(node, axis);
    Generator.require(
        node, indices.equals(node.input(2).shape()), "differ in the shapes of indices and updates");
    Region target = stage.target();
    stage.forEach("map", target.count(), (w, at) -> w.store(target, at, w.read(node.input(0), at)));
    Shape lines = indices.with(axis, Math.min(indices.get(axis), 1));
    stage.forEach(
        "scatter",
        lines.count(),
        (w, line) ->
            w.loop(
                Index.ZERO,
                indices.get(axis),
                1,
                i -> {
                  Index[] from = w.split(line, lines.toArray());
                  from[axis] = i;
                  Index to = indexed(w, node, from, axis);
                  String update = w.read(node.input(2), from);
                  w.store(
                      target,
                      to,
                      scatter.combine() == Indexing.Combine.REPLACE
                          ? update
                          : Arithmetic.combine(
                              Binary.valueOf(scatter.combine().name()),
                              node.output().element(),
                              w.load(target, to),
                              update));
                }));
  }

  private static void requireInside(Node node, int axis) {
    Shape shape = node.input(0).shape();
    Shape indices = node.input(1).shape();
    Generator.require(
        node,
        shape.rank() == indices.rank()
            && IntStream.range(0, shape.rank())
                .allMatch(other -> other == axis || indices.get(other) <= shape.get(other)),
        "do not match outside axis " + axis);
  }
}
