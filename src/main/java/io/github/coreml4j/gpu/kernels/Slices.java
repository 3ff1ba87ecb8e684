package io.github.coreml4j.gpu.kernels;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Writes the primitives that read or replace a region of a tensor or of a state. */
final class Slices {
  private Slices() {}

  static void register(Families families) {
    Families.Access moved = Families.Access.MOVED;
    families.addFormula(Layout.Slice.class, moved, Slices::read);
    families.addFormula(
        Stateful.Read.class, moved, (p, node, at, w) -> read(p.region(), node, at, w));
    families.addFormula(Layout.Update.class, moved, Slices::update);
    families.addAnchor(Stateful.Write.class, moved, Slices::write);
  }

  private static Layout.Slice.Span span(Layout.Slice slice, Node node, int index) {
    return requireNonNull(slice.span(node.inputs(), index));
  }

  /** Returns the position in the whole of a position in the region. */
  private static Index locate(Layout.Slice slice, Node node, Index at, Writer w) {
    Index[] place = w.split(at, slice.result(node.inputs()).shape().toArray());
    for (int i = 0; i < slice.axes().size(); i++) {
      int axis = slice.axes().get(i);
      place[axis] = place[axis].times(slice.strides().get(i)).plus(span(slice, node, i).first());
    }
    return Index.join(place, node.input(0).shape().toArray());
  }

  private static String read(Layout.Slice slice, Node node, Index at, Writer w) {
    return w.read(node.input(0), locate(slice, node, at, w));
  }

  private static String update(Layout.Update update, Node node, Index at, Writer w) {
    Layout.Slice slice = update.region();
    Shape region = slice.result(node.inputs()).shape();
    String old = w.read(node.input(0), at);
    if (region.count() == 0) {
      return old;
    }
    Index[] place = w.coordinates(node.output(), at);
    List<String> inside = new ArrayList<>();
    for (int i = 0; i < slice.axes().size(); i++) {
      int axis = slice.axes().get(i);
      long stride = slice.strides().get(i);
      Index distance = place[axis].plus(-span(slice, node, i).first()).times(Long.signum(stride));
      place[axis] = w.steps(inside, distance, Math.abs(stride), region.get(axis));
    }
    Index from = Index.join(place, region.toArray());
    return w.choose(Writer.typeOf(node.output()), inside, () -> w.read(node.input(3), from), old);
  }

  private static void write(Stateful.Write write, Node node, Stage stage) {
    Value update = node.input(3);
    Shape region = write.region().result(node.inputs()).shape();
    if (update.shape().count() != region.count()) {
      throw node.origin().failure(update.shape() + " does not fill a region of " + region);
    }
    store(stage, node.input(0), update, (w, at) -> locate(write.region(), node, at, w));
  }

  /**
   * Puts each element of an update at its place in a state. Once an index has been out of range,
   * the run has failed and the state is left alone.
   */
  static void store(
      Stage stage, Value state, Value update, BiFunction<Writer, Index, Index> place) {
    Region target = stage.generator().region(state);
    stage.forEach(
        "write",
        update.shape().count(),
        (w, at) ->
            w.when(
                List.of(w.load(stage.generator().faults(), Index.ZERO) + " == 0"),
                () -> w.store(target, place.apply(w, at), w.read(update, at))));
  }
}
