package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Writes {@link Dense.Attention} as one kernel that never stores the scores. A group takes a tile
 * of one head's queries through the keys, and rescales its sums whenever a row's peak rises.
 */
final class Attentions {
  private static final int KEYS_EACH = 4;
  private static final int KEYS = KEYS_EACH * Tile.SIDE;

  /** Wider heads are split between groups, which keeps shared memory under 32 KiB. */
  private static final int MAX_WIDTH_EACH = 8;

  private final Dense.Attention attention;
  private final Node node;
  private final Writer w;
  private final Sizes sizes;
  private final Index batch;
  private final Index head;
  private final Index firstQuery;
  private final Index firstColumn;
  private final Tile mixed;
  private final String weights;
  private final String exchange;
  // For each of the thread's rows: the greatest score so far, and this lane's sum of weights.
  private final String peaks;
  private final String totals;

  private record Sizes(
      int batches, int heads, int queries, int keys, int width, int rowsEach, int widthEach) {
    static Sizes of(int heads, Node node, int busyGroups) {
      Shape shape = node.output().shape();
      int width = shape.get(2) / heads;
      int widthEach = 1;
      while (widthEach < MAX_WIDTH_EACH && widthEach * Tile.SIDE < width) {
        widthEach *= 2;
      }
      long tall = (long) shape.get(0) * heads * (shape.get(1) / (2 * Tile.SIDE));
      int keys = node.input(1).shape().get(1);
      return new Sizes(
          shape.get(0), heads, shape.get(1), keys, width, tall >= busyGroups ? 2 : 1, widthEach);
    }

    int rows() {
      return rowsEach * Tile.SIDE;
    }

    int columns() {
      return widthEach * Tile.SIDE;
    }

    Shape grid() {
      return Shape.of(
          batches, heads, Math.ceilDiv(queries, rows()), Math.ceilDiv(width, columns()));
    }
  }

  static void register(Families families) {
    families.addAnchor(
        Dense.Attention.class,
        Families.Access.REPEATED,
        (p, node, stage) -> {
          Sizes sizes = Sizes.of(p.heads(), node, stage.busyGroups());
          stage.launch(
              "attention", sizes.grid().count(), w -> new Attentions(p, node, sizes, w).write());
        });
  }

  private Attentions(Dense.Attention attention, Node node, Sizes sizes, Writer w) {
    this.attention = attention;
    this.node = node;
    this.sizes = sizes;
    this.w = w;
    w.fix(KEYS, sizes.rows(), sizes.columns());
    Index[] place = w.split(w.group, sizes.grid().toArray());
    batch = w.narrowed(place[0], sizes.batches());
    head = w.narrowed(place[1], sizes.heads());
    firstQuery = place[2].times(sizes.rows());
    firstColumn = place[3].times(sizes.columns());
    mixed = new Tile(w, sizes.rowsEach(), sizes.widthEach());
    weights = w.shared("float", sizes.rows() * KEYS);
    exchange = w.shared("float", sizes.rows() * Tile.SIDE);
    // A finite start keeps a first tile that is all masked from making NaN.
    peaks = perRow(w, sizes, row -> "-3.4028234e38f");
    totals = perRow(w, sizes, row -> "0.0f");
  }

  private static String perRow(Writer w, Sizes sizes, Function<Index, String> initial) {
    String array = w.newName();
    w.line("float %s[%s];", array, sizes.rowsEach());
    w.unrolled(
        sizes.rowsEach(), row -> w.line("%s[%s] = %s;", array, w.text(row), initial.apply(row)));
    return array;
  }

  private String of(String array, Index at) {
    return array + "[" + w.text(at) + "]";
  }

  private void write() {
    w.loop(Index.ZERO, Math.ceilDiv(sizes.keys(), KEYS), 1, tile -> addKeys(tile.times(KEYS)));
    acrossLanes(totals, "%s + %s", "0.0f");
    mixed.each(cell -> {
      Index query = firstQuery.plus(cell.row());
      Index column = firstColumn.plus(cell.column());
      List<String> exists = w.within(query, sizes.queries());
      w.require(exists, column, sizes.width());
      Index at =
          position(
              node.output(), w.narrowed(query, sizes.queries()), w.narrowed(column, sizes.width()));
      w.when(exists, () -> w.finish(at, cell.sum() + " / " + of(totals, cell.ownRow())));
    });
  }

  private Index position(Value packed, Index token, Index column) {
    Shape shape = packed.shape();
    return Index.join(
        new Index[] {batch, token, head, column},
        shape.get(0),
        shape.get(1),
        sizes.heads(),
        shape.get(2) / sizes.heads());
  }

  private String read(int operand, Index token, Index column) {
    return w.read(node.input(operand), position(node.input(operand), token, column));
  }

  private void addKeys(Index firstKey) {
    Tile scores = score(firstKey);
    String higher = perRow(w, sizes, row -> of(peaks, row));
    scores.each(cell -> w.line("%1$s = fmax(%1$s, %2$s);", of(higher, cell.ownRow()), cell.sum()));
    acrossLanes(higher, "fmax(%s, %s)", "-INFINITY");
    String decay =
        perRow(w, sizes, row -> "exp(%s - %s)".formatted(of(peaks, row), of(higher, row)));
    w.unrolled(
        sizes.rowsEach(),
        row -> {
          w.line("%s = %s;", of(peaks, row), of(higher, row));
          w.line("%s *= %s;", of(totals, row), of(decay, row));
        });
    mixed.each(cell -> w.line("%s *= %s;", cell.sum(), of(decay, cell.ownRow())));
    scores.each(cell -> {
      String weight =
          w.declare("float", "exp(%s - %s)".formatted(cell.sum(), of(peaks, cell.ownRow())));
      w.line("%s += %s;", of(totals, cell.ownRow()), weight);
      w.line("%s = %s;", of(weights, cell.row().times(KEYS).plus(cell.column())), weight);
    });
    w.barrier();
    mixed.accumulate(
        new Tile.Factor(
            Index.ZERO, sizes.rows(), true, (row, key) -> of(weights, row.times(KEYS).plus(key))),
        new Tile.Factor(
            firstColumn, sizes.width(), false, (column, key) -> value(firstKey.plus(key), column)),
        Index.ZERO,
        KEYS,
        KEYS);
  }

  private String value(Index key, Index column) {
    return w.choose(
        "float",
        w.within(key, sizes.keys()),
        () -> read(2, w.narrowed(key, sizes.keys()), column),
        "0.0f");
  }

  /** Returns the scaled and masked scores. Those of keys past the end are minus infinity. */
  private Tile score(Index firstKey) {
    int depth = node.input(0).shape().get(2) / sizes.heads();
    Tile scores = new Tile(w, sizes.rowsEach(), KEYS_EACH);
    scores.accumulate(
        new Tile.Factor(firstQuery, sizes.queries(), true, (query, i) -> read(0, query, i)),
        new Tile.Factor(firstKey, sizes.keys(), true, (key, i) -> read(1, key, i)),
        Index.ZERO,
        depth,
        depth);
    scores.each(cell -> {
      Index query = firstQuery.plus(cell.row());
      Index key = firstKey.plus(cell.column());
      List<String> exists = w.within(query, sizes.queries());
      w.require(exists, key, sizes.keys());
      Supplier<String> score =
          () -> cell.sum() + " * " + w.real(attention.scale()) + mask(query, key);
      w.line("%s = %s;", cell.sum(), w.choose("float", exists, score, "-INFINITY"));
    });
    return scores;
  }

  private String mask(Index query, Index key) {
    if (node.inputs().size() <= 3) {
      return "";
    }
    Shape all = Shape.of(sizes.batches(), sizes.heads(), sizes.queries(), sizes.keys());
    Index[] at = {batch, head, w.narrowed(query, sizes.queries()), w.narrowed(key, sizes.keys())};
    Value mask = node.input(3);
    Index[] own = new Index[mask.rank()];
    Arrays.setAll(
        own, axis -> mask.shape().get(axis) == 1 ? Index.ZERO : at[all.rank() - own.length + axis]);
    return " + " + w.read(mask, own);
  }

  /** Replaces each of a thread's values per row by its combination over the row's threads. */
  private void acrossLanes(String array, String combine, String identity) {
    w.unrolled(
        sizes.rowsEach(), row -> w.line("%s = %s;", exchanged(row, mixed.lane()), of(array, row)));
    w.barrier();
    w.unrolled(
        sizes.rowsEach(),
        row -> {
          String own = of(array, row);
          w.line("%s = %s;", own, identity);
          w.unrolled(
              Tile.SIDE,
              lane -> w.line("%s = %s;", own, combine.formatted(own, exchanged(row, lane))));
        });
  }

  private String exchanged(Index ownRow, Index lane) {
    return of(exchange, mixed.row(ownRow).times(Tile.SIDE).plus(lane));
  }
}
