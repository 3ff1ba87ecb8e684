package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Writes the {@link Reduction} primitives. Floats are summed as float32. */
final class Reductions {
  /** The rows of an operand along one axis. */
  private record Axis(Rows rows, Value x, int outer, int length, int inner) {
    Index at(Index i) {
      Index[] place = rows.w.split(rows.row, outer, inner);
      return Index.join(new Index[] {place[0], i, place[1]}, outer, length, inner);
    }

    String read(Index i) {
      return rows.w.read(x, at(i));
    }
  }

  private Reductions() {}

  static void register(Families families) {
    Families.Access moved = Families.Access.MOVED;
    families.addAnchor(Reduction.Reduce.class, moved, Reductions::reduce);
    families.addAnchor(
        Reduction.ArgExtreme.class,
        moved,
        (p, node, stage) -> along(p.axis(), "extreme", node, stage, x -> extreme(p, x)));
    families.addAnchor(
        Reduction.CumulativeSum.class,
        moved,
        (p, node, stage) -> along(p.axis(), "running_sum", node, stage, x -> runningSum(p, x)));
    families.addAnchor(
        Reduction.Softmax.class,
        moved,
        (p, node, stage) -> along(p.axis(), "softmax", node, stage, Reductions::softmax));
    families.addAnchor(
        Reduction.Standardize.class,
        moved,
        (p, node, stage) -> along(2, "standardize", node, stage, x -> standardize(p, x)));
  }

  private static void along(int axis, String name, Node node, Stage stage, Consumer<Axis> body) {
    Value x = node.input(0);
    int[] sizes = Rows.around(x.shape(), axis);
    Rows.launch(
        stage,
        name,
        (long) sizes[0] * sizes[2],
        sizes[1],
        sizes[2] == 1,
        rows -> body.accept(new Axis(rows, x, sizes[0], sizes[1], sizes[2])));
  }

  private static void reduce(Reduction.Reduce reduce, Node node, Stage stage) {
    Value x = node.input(0);
    Shape kept = node.output().shape();
    Shape gone = Shape.of(x.rank(), a -> reduce.axes().contains(a) ? x.shape().get(a) : 1);
    int last = x.rank() - 1;
    while (last > 0 && x.shape().get(last) == 1) {
      last--;
    }
    Binary operator =
        switch (reduce.kind()) {
          case SUM, MEAN -> Binary.ADD;
          case PRODUCT -> Binary.MULTIPLY;
          case MINIMUM -> Binary.MINIMUM;
          case MAXIMUM -> Binary.MAXIMUM;
        };
    Rows.launch(
        stage,
        "reduce",
        kept.count(),
        gone.count(),
        reduce.axes().contains(last),
        rows -> {
          Writer w = rows.w;
          int[] sizes = x.shape().toArray();
          Index start = Index.join(w.split(rows.row, kept.toArray()), sizes);
          String total =
              rows.fold(
                  x.element(),
                  operator,
                  i -> w.read(x, start.plus(Index.join(w.split(i, gone.toArray()), sizes))));
          rows.finish(() ->
              reduce.kind() == Reduction.Reduce.Kind.MEAN
                  ? mean(total, x.element(), gone.count(), w)
                  : total);
        });
  }

  private static String mean(String total, ElementType element, long count, Writer w) {
    String divisor = "(" + Storage.computedAs(element) + ")" + w.number(count);
    return Arithmetic.combine(Binary.DIVIDE, element, total, divisor);
  }

  /** As on the CPU, a NaN wins only in the first place. */
  private static void extreme(Reduction.ArgExtreme extreme, Axis x) {
    Rows rows = x.rows();
    Writer w = rows.w;
    String order = extreme.largest() ? "%2$s > %1$s ? %2$s : %1$s" : "%2$s < %1$s ? %2$s : %1$s";
    Binary operator = extreme.largest() ? Binary.MAXIMUM : Binary.MINIMUM;
    String best =
        rows.fold(
            Writer.typeOf(x.x()),
            Rows.identity(operator, x.x().element()),
            order::formatted,
            x::read);
    String first =
        rows.fold(
            ElementType.INT32,
            Binary.MINIMUM,
            i ->
                "%1$s == %2$s || (%1$s != %1$s && %3$s == 0u) ? (int)%3$s : 2147483647"
                    .formatted(x.read(i), best, w.text(i)));
    rows.finish(() -> "%1$s == 2147483647 ? 0 : %1$s".formatted(first));
  }

  /** Each lane sums a run of the row, and then walks it again from the sum of the runs before. */
  private static void runningSum(Reduction.CumulativeSum sum, Axis x) {
    Rows rows = x.rows();
    Writer w = rows.w;
    String type = Writer.typeOf(x.x());
    long run = Math.ceilDiv(x.length(), rows.lanes);
    Consumer<Consumer<Index>> walk =
        visit ->
            rows.ifExists(() ->
                w.loop(
                    Index.ZERO,
                    run,
                    1,
                    step -> {
                      Index i = rows.lane.times(run).plus(step);
                      Index at = sum.reverse() ? i.times(-1).plus(x.length() - 1L) : i;
                      w.when(w.within(i, x.length()), () -> visit.accept(at));
                    }));
    String total = w.declare(type, "0");
    Consumer<String> add =
        term ->
            w.line("%s = %s;", total, Arithmetic.combine(Binary.ADD, x.x().element(), total, term));
    if (rows.lanes > 1) {
      walk.accept(i -> add.accept(x.read(i)));
      String runs = rows.share(type, total);
      w.line("%s = 0;", total);
      w.loop(
          Index.ZERO,
          rows.lanes,
          1,
          other ->
              w.when(
                  List.of(w.text(other) + " < " + w.text(rows.lane)),
                  () -> add.accept(rows.ofLane(runs, other))));
    }
    walk.accept(i -> {
      String before = w.declare(type, total);
      add.accept(x.read(i));
      w.finish(x.at(i), sum.exclusive() ? before : total);
    });
  }

  private static void softmax(Axis x) {
    Rows rows = x.rows();
    String peak = rows.fold(ElementType.FLOAT32, Binary.MAXIMUM, x::read);
    Function<Index, String> weight = i -> "exp(%s - %s)".formatted(x.read(i), peak);
    String scale = rows.w.let("float", "1.0f / " + rows.sum(weight));
    rows.each(i -> rows.w.finish(x.at(i), weight.apply(i) + " * " + scale));
  }

  /** The variance has a pass of its own, so that a large mean cancels no digits. */
  private static void standardize(Reduction.Standardize norm, Axis x) {
    Rows rows = x.rows();
    Writer w = rows.w;
    String mean = w.let("float", mean(rows.sum(x::read), ElementType.FLOAT32, x.length(), w));
    Function<Index, String> centred = i -> w.let("float", x.read(i) + " - " + mean);
    String squares = rows.sum(i -> "%1$s * %1$s".formatted(centred.apply(i)));
    String variance = mean(squares, ElementType.FLOAT32, x.length(), w);
    String scale =
        w.let("float", "1.0f / sqrt(%s + %s)".formatted(variance, w.real(norm.epsilon())));
    rows.each(i -> w.finish(x.at(i), centred.apply(i) + " * " + scale));
  }
}
