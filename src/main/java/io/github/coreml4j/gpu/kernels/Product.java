package io.github.coreml4j.gpu.kernels;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matrix products whose operands are read through formulas, as a convolution's are. The result lies
 * as (outer, batch, row, inner), where outer and inner together make the column.
 *
 * @param terms the length of each sum
 * @param bias gives the bias of a place, if there is one
 * @param fixed sizes that do not vary with the input
 */
record Product(
    int outer,
    int batches,
    int rows,
    int inner,
    int terms,
    Operand left,
    Operand right,
    @Nullable Element bias,
    List<Integer> fixed) {
  /** With no more rows or columns than this, the time goes to reading the other operand once. */
  private static final int THIN = 4;

  /** No split of a sum is shorter. */
  private static final int LEAST_RUN = 128;

  /** Takes a batch and two more coordinates: row or column and term, or else row and column. */
  interface Element {
    String at(Writer w, Index batch, Index first, Index second);
  }

  /**
   * @param alongTerms whether its memory runs along the terms
   */
  record Operand(boolean alongTerms, Element element) {}

  private int columns() {
    return outer * inner;
  }

  private long count() {
    return (long) batches * rows * columns();
  }

  void launch(String name, Stage stage) {
    if (Math.min(Math.min(rows, columns()), terms) <= THIN) {
      launchThin(name, stage);
      return;
    }
    int each = sumsPerSide(stage.busyGroups());
    long splits = Math.min(stage.busyGroups() / groups(each), terms / LEAST_RUN);
    if (splits < 3) {
      launchTiles(name, stage, each, terms, (w, split, at, sum) -> finish(w, at, sum));
      return;
    }
    long run = Math.ceilDiv(terms, splits * Tile.SIDE) * Tile.SIDE;
    long runs = Math.ceilDiv(terms, run);
    Region partial = new Region(Storage.FLOAT32, runs * count());
    launchTiles(
        name + "_split",
        stage,
        each,
        run,
        (w, split, at, sum) -> w.store(partial, split.times(count()).plus(at), sum));
    stage.forEach(
        name + "_total",
        count(),
        (w, at) -> {
          String sum = w.declare("float", "0.0f");
          w.loop(
              Index.ZERO,
              runs,
              1,
              split -> w.line("%s += %s;", sum, w.load(partial, split.times(count()).plus(at))));
          finish(w, at, sum);
        });
  }

  /** Returns the largest tile that is mostly full and, with its sums split, fills the device. */
  private int sumsPerSide(int busyGroups) {
    int shorter = Math.min(rows, columns());
    if (shorter > 6 * Tile.SIDE && groups(8) >= busyGroups) {
      return 8;
    }
    long splits = Math.max(1, terms / LEAST_RUN);
    return shorter > 3 * Tile.SIDE && groups(4) * splits * 2 >= busyGroups ? 4 : 2;
  }

  private int tiles(int size, int each) {
    return (int) Math.ceilDiv(size, (long) Tile.SIDE * each);
  }

  private long groups(int each) {
    return (long) batches * tiles(rows, each) * tiles(columns(), each);
  }

  private interface Sink {
    void take(Writer w, Index split, Index at, String sum);
  }

  private void launchTiles(String name, Stage stage, int each, long run, Sink sink) {
    int runs = (int) Math.ceilDiv(terms, run);
    stage.launch(
        name,
        groups(each) * runs,
        w -> {
          fixed.forEach(w::fix);
          Index[] place =
              w.split(w.group, runs, batches, tiles(rows, each), tiles(columns(), each));
          Index batch = w.narrowed(place[1], batches);
          Index firstRow = place[2].times((long) Tile.SIDE * each);
          Index firstColumn = place[3].times((long) Tile.SIDE * each);
          Tile tile = new Tile(w, each, each);
          tile.accumulate(
              factor(w, left, batch, firstRow, rows),
              factor(w, right, batch, firstColumn, columns()),
              place[0].times(run),
              run,
              terms);
          tile.each(cell -> {
            Index row = firstRow.plus(cell.row());
            Index column = firstColumn.plus(cell.column());
            List<String> exists = w.within(row, rows);
            w.require(exists, column, columns());
            w.when(
                exists, () -> sink.take(w, place[0], position(w, batch, row, column), cell.sum()));
          });
        });
  }

  private static Tile.Factor factor(Writer w, Operand operand, Index batch, Index first, int size) {
    return new Tile.Factor(
        first,
        size,
        operand.alongTerms(),
        (line, term) -> operand.element().at(w, batch, line, term));
  }

  /** Each coordinate gets its bound, so that the position comes apart again without a division. */
  private Index position(Writer w, Index batch, Index row, Index column) {
    Index[] parts = w.split(w.narrowed(column, columns()), outer, inner);
    return Index.join(
        new Index[] {parts[0], batch, w.narrowed(row, rows), w.narrowed(parts[1], inner)},
        outer,
        batches,
        rows,
        inner);
  }

  /** Returns the batch, the row and the column. */
  private Index[] place(Writer w, Index at) {
    Index[] parts = w.split(at, outer, batches, rows, inner);
    return new Index[] {parts[1], parts[2], parts[0].times(inner).plus(parts[3])};
  }

  private void launchThin(String name, Stage stage) {
    boolean contiguous = (rows <= columns() ? right : left).alongTerms();
    Rows.launch(
        stage,
        name + "_thin",
        count(),
        terms,
        contiguous,
        each -> {
          Writer w = each.w;
          fixed.forEach(w::fix);
          if (!fixed.isEmpty()) {
            each.fixLength();
          }
          Index[] at = place(w, each.row);
          String sum =
              each.sum(term ->
                  left.element().at(w, at[0], at[1], term)
                      + " * "
                      + right.element().at(w, at[0], at[2], term));
          each.finish(() -> biased(w, each.row, sum));
        });
  }

  private void finish(Writer w, Index at, String sum) {
    w.finish(at, biased(w, at, sum));
  }

  private String biased(Writer w, Index at, String sum) {
    if (bias == null) {
      return sum;
    }
    Index[] place = place(w, at);
    return sum + " + " + bias.at(w, place[0], place[1], place[2]);
  }
}
