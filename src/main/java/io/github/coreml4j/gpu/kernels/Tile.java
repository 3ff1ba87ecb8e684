package io.github.coreml4j.gpu.kernels;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The part of a matrix product that one group sums in its registers.
 *
 * <p>The threads form a square. Each has consecutive rows, which it reads from shared memory as a
 * vector, and interleaved columns, so that reads meet no bank conflict and stores coalesce.
 */
final class Tile {
  /** The threads along each side, and the terms that pass through shared memory at a time. */
  static final int SIDE = 16;

  /**
   * One of the two matrices.
   *
   * @param size how many of the tile's rows, or columns, exist
   * @param alongTerms whether its memory runs along the terms of the sum
   * @param element takes the row or column in the whole matrix, and the term
   */
  record Factor(
      Index first, long size, boolean alongTerms, BiFunction<Index, Index, String> element) {}

  /** One of a thread's sums. */
  record Cell(Index ownRow, Index row, Index column, String sum) {}

  private final Writer w;
  private final int rowsEach;
  private final int columnsEach;
  private final Index[] place;
  private final String sums;

  Tile(Writer w, int rowsEach, int columnsEach) {
    this.w = w;
    this.rowsEach = rowsEach;
    this.columnsEach = columnsEach;
    w.fix(SIDE, rowsEach, columnsEach);
    place = w.split(w.thread, SIDE, SIDE);
    sums = w.newName();
    w.line("float %s[%s][%s];", sums, rowsEach, columnsEach);
    each(cell -> w.line("%s = 0.0f;", cell.sum()));
  }

  /** Returns the place, in the tile, of one of the thread's rows. */
  Index row(Index own) {
    return place[0].times(rowsEach).plus(own);
  }

  /** Returns the thread's place among those that share its rows. */
  Index lane() {
    return place[1];
  }

  void each(Consumer<Cell> visit) {
    w.unrolled(
        rowsEach,
        i ->
            w.unrolled(
                columnsEach,
                j -> {
                  String sum = "%s[%s][%s]".formatted(sums, w.text(i), w.text(j));
                  visit.accept(new Cell(i, row(i), j.times(SIDE).plus(lane()), sum));
                }));
  }

  /**
   * Adds a run of terms, without those from {@code end} on. A round loads into registers, and
   * multiplies what the round before left in shared memory while those loads are in flight.
   */
  void accumulate(Factor left, Factor right, Index first, long run, long end) {
    Panel rows = new Panel(left, rowsEach);
    Panel columns = new Panel(right, columnsEach);
    long rounds = Math.ceilDiv(run, SIDE);
    w.loop(
        Index.ZERO,
        rounds + 1,
        1,
        round -> {
          Index term = first.plus(round.times(SIDE));
          String loads = w.let("int", w.text(round) + " < " + w.number(rounds));
          String nextRows = rows.fetch(loads, term, end);
          String nextColumns = columns.fetch(loads, term, end);
          w.when(List.of(w.text(round) + " > 0u"), () -> multiply(rows, columns));
          w.barrier();
          rows.publish(nextRows);
          columns.publish(nextColumns);
          w.barrier();
        });
  }

  private void multiply(Panel rows, Panel columns) {
    w.unrolled(
        SIDE,
        term ->
            each(cell ->
                w.line(
                    "%s += %s * %s;",
                    cell.sum(), rows.at(cell.row(), term), columns.at(cell.column(), term))));
  }

  /** A factor's terms of one round, in shared memory. */
  private final class Panel {
    /** Spreads a term's writers over the banks, and keeps vectors aligned. */
    private static final int PADDING = 4;

    private final Factor factor;
    private final int each;
    private final int pitch;
    private final String array;

    Panel(Factor factor, int each) {
      this.factor = factor;
      this.each = each;
      pitch = SIDE * each + PADDING;
      w.fix((long) SIDE * each, SIDE / each);
      array = w.shared("float", SIDE * pitch);
    }

    String at(Index line, Index term) {
      return "%s[%s * %su + %s]".formatted(array, w.text(term), pitch, w.text(line));
    }

    /** Visits the thread's share: a count, then the row or column, and the term. */
    private void share(BiConsumer<Index, Index[]> visit) {
      int lines = SIDE * each;
      int terms = Launch.THREADS / lines;
      Index[] across = w.split(w.thread, terms, lines);
      w.unrolled(
          each,
          i ->
              visit.accept(
                  i,
                  factor.alongTerms()
                      ? new Index[] {i.times(SIDE).plus(place[0]), place[1]}
                      : new Index[] {across[1], i.times(terms).plus(across[0])}));
    }

    String fetch(String loads, Index firstTerm, long end) {
      String registers = w.newName();
      w.line("float %s[%s];", registers, each);
      share((i, at) -> {
        Index line = factor.first().plus(at[0]);
        Index term = firstTerm.plus(at[1]);
        List<String> exists = new ArrayList<>(List.of(loads));
        w.require(exists, line, factor.size());
        w.require(exists, term, end);
        Supplier<String> element =
            () -> factor.element().apply(w.narrowed(line, factor.size()), w.narrowed(term, end));
        w.line("%s[%s] = %s;", registers, w.text(i), w.choose("float", exists, element, "0.0f"));
      });
      return registers;
    }

    void publish(String registers) {
      share((i, at) -> w.line("%s = %s[%s];", at(at[0], at[1]), registers, w.text(i)));
    }
  }
}
