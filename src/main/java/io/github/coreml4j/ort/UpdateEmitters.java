package io.github.coreml4j.ort;

import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes {@link Layout.Update} and the {@link Stateful} accesses. A kernel whose output is the
 * memory of its input leaves alone whatever it does not change.
 */
final class UpdateEmitters {
  private UpdateEmitters() {}

  static void register(Emitters emitters) {
    emitters.add(
        Layout.Update.class,
        (p, node, w) ->
            scatter(p.region(), node, w.name(node.input(0)), w.name(node.input(3)), w).emit());
    emitters.add(Stateful.Read.class, UpdateEmitters::read);
    emitters.add(Stateful.Write.class, UpdateEmitters::write);
  }

  private static String read(Stateful.Read read, Node node, OnnxWriter w) {
    Value state = node.input(0);
    Accesses accesses = w.accesses();
    String strides = accesses.inTurn(read.region().strides());
    String part = LayoutEmitters.slice(read.region(), w.contents(state), strides, node, w);
    if (accesses.waits() && node.output().shape().isKnown()) {
      String shape = w.dimensions(node.output(), 0, state.rank());
      part = w.op("Reshape", part, shape).with("allowzero", true).emit();
    }
    String result = w.convert(part, state.element(), Carriers.of(state.element()));
    accesses.count(result);
    return result;
  }

  private static String write(Stateful.Write write, Node node, OnnxWriter w) {
    Value state = node.input(0);
    Accesses accesses = w.accesses();
    String update = accesses.flat(w.name(node.input(3)));
    // Nodes run in any order that their inputs allow, so the update takes no elements of each read.
    for (Value read : node.inputs().subList(Stateful.Write.READS, node.inputs().size())) {
      update = w.op("Concat", update, accesses.none(w.name(read))).with("axis", 0).emit();
    }
    String stored = w.convert(update, Carriers.of(state.element()), state.element());
    w.overwrite(state, scatter(write.region(), node, w.contents(state), stored, w).emit());
    accesses.count(update);
    return w.name(node.input(4));
  }

  private static OnnxWriter.Pending scatter(
      Layout.Slice region, Node node, String x, String update, OnnxWriter w) {
    Shape shape = node.input(0).shape();
    List<Object> key = List.of(region, shape, identity(node.input(1)), identity(node.input(2)));
    Accesses.Target target =
        shape.isKnown()
            ? w.accesses().target(key, () -> target(region, node, w))
            : target(region, node, w);
    String rows = w.op("Reshape", update, target.shape()).with("allowzero", true).emit();
    return w.op("ScatterND", x, target.indices(), rows);
  }

  private static Object identity(Value bounds) {
    List<Long> known = Arrays.stream(bounds.knownInts()).boxed().toList();
    return known.contains(Value.UNKNOWN) ? bounds : known;
  }

  /** Addresses only the axes up to the last one that is cut, so that whole rows move at once. */
  private static Accesses.Target target(Layout.Slice region, Node node, OnnxWriter w) {
    int depth = Collections.max(region.axes()) + 1;
    String indices = coordinates(region, node, 0, depth, w);
    for (int axis = 1; axis < depth; axis++) {
      indices = w.op("Add", indices, coordinates(region, node, axis, depth, w)).emit();
    }
    String rows = w.op("Shape", indices).with("end", -1).emit();
    String row = w.dimensions(node.input(0), depth, node.input(0).rank());
    return new Accesses.Target(indices, w.op("Concat", rows, row).with("axis", 0).emit());
  }

  /** Returns one axis's share of the coordinates, shaped to broadcast against the others'. */
  private static String coordinates(
      Layout.Slice region, Node node, int axis, int depth, OnnxWriter w) {
    String size = w.op("Squeeze", w.dimensions(node.input(0), axis, axis + 1)).emit();
    String indices = w.op("Range", w.int64(0), size, w.int64(1)).emit();
    int cut = region.axes().indexOf(axis);
    if (cut >= 0) {
      indices =
          w.op(
                  "Slice",
                  indices,
                  element(node.input(1), cut, w),
                  element(node.input(2), cut, w),
                  w.int64(List.of(0)),
                  w.int64(List.of(region.strides().get(cut))))
              .emit();
    }
    List<Integer> after = IntStream.rangeClosed(1, depth - axis).boxed().toList();
    List<Integer> unit = IntStream.range(0, depth).mapToObj(i -> i == axis ? 1 : 0).toList();
    return w.op("Mul", w.op("Unsqueeze", indices, w.int64(after)).emit(), w.int64(unit)).emit();
  }

  private static String element(Value vector, int index, OnnxWriter w) {
    long known = vector.knownInts()[index];
    return known != Value.UNKNOWN
        ? w.int64(List.of((int) known))
        : w.op("Gather", w.int64(vector), w.int64(List.of(index))).emit();
  }
}
