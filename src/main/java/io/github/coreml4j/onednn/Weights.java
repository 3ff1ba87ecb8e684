package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.memory.Address;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A model's constants in native memory, each in the form that its kernels read. One caller at a
 * time.
 */
final class Weights implements AutoCloseable {
  /** How many elements one task reads from the model's file. They stay in its cache. */
  private static final int CHUNK = 64 << 10;

  /** Makes some output channels of each filter from the same of the model's weights, in a task. */
  interface Derivation {
    void plan(ProgramBuilder b, View source, List<View> filters);
  }

  /** The same weights may be made into one filter for one node, and into several for another. */
  private record Filters(Constant constant, int count) {}

  private final Machine machine;
  final Formats formats;
  // Weak, since a source holds on to the model's file.
  private final Map<ByteSource, Borrowed> borrowed = new WeakHashMap<>();
  private final HugePages staging = new HugePages();
  private final Map<ByteSource, Long> plain = new HashMap<>();
  private final Map<StoredMatrix, List<Panels>> panels = new HashMap<>();
  private final Map<Filters, List<Filter>> filters = new HashMap<>();

  // Set by any thread of the team.
  private volatile boolean mayMakeNaN;

  Weights(Machine machine, Formats formats) {
    this.machine = machine;
    this.formats = formats;
  }

  /** Returns one name for equal sources, which can be read until {@link #giveBack}. */
  ByteSource borrow(ByteSource source) {
    Borrowed name = borrowed.computeIfAbsent(source, _ -> new Borrowed(source.size()));
    name.source = source;
    return name;
  }

  void giveBack() {
    borrowed.values().forEach(name -> name.source = null);
  }

  /** Returns a constant as float32. The first call for its bytes is made while they can be read. */
  View plain(Constant constant) {
    long address = plain.computeIfAbsent(constant.bytes(), _ -> readAll(constant));
    return View.dense(Region.at(address), Type.FLOAT32, constant.type().shape().toArray());
  }

  private long readAll(Constant constant) {
    int count = Math.toIntExact(constant.count());
    long address = machine.weights.allocate((long) count * Float.BYTES);
    View all = View.dense(Region.at(address), Type.FLOAT32, count);
    ProgramBuilder b = new ProgramBuilder(machine);
    b.step(
        Share.cut(count, count / CHUNK + 1, 8),
        share -> read(b, constant, share.from(), all.slice(0, share)));
    b.run();
    return address;
  }

  /** Fills a dense tensor with a run of a constant's elements. */
  private void read(ProgramBuilder b, Constant constant, long first, View into) {
    ElementType wanted =
        into.type().equals(Type.FLOAT16) ? ElementType.FLOAT16 : ElementType.FLOAT32;
    int count = Math.toIntExact(into.count());
    b.work(
        (member, addresses) -> {
          ByteBuffer bytes = Address.bytes(addresses[0], count * into.type().bytes());
          TensorBuffer elements = TensorBuffer.wrap(bytes, wanted.toDataType(), count);
          constant.run(first, count).copyTo(bytes, wanted);
          if (member.scanner().mayMakeNaN(elements)) {
            mayMakeNaN = true;
          }
        },
        List.of(into));
  }

  /** Returns whether any weight so far is a NaN or an infinity. */
  boolean mayMakeNaN() {
    return mayMakeNaN;
  }

  /** Returns the slabs that {@link #pack} made, or null. */
  @Nullable List<Panels> panels(StoredMatrix matrix) {
    return panels.get(matrix);
  }

  /** Packs a matrix, unless that has been done. */
  void pack(Constant constant, StoredMatrix matrix) {
    if (panels.containsKey(matrix)) {
      return;
    }
    int rows = matrix.rows();
    int columns = matrix.columns();
    PanelFormat format =
        formats.forMatrix(rows, columns, constant.type().element() == ElementType.FLOAT16);
    List<Panels> slabs =
        format.slabs(rows).stream()
            .map(slab ->
                Panels.allocate(
                    format, slab, columns, bytes -> Region.at(machine.weights.allocate(bytes))))
            .toList();
    Type staged = format.type().equals(Type.FLOAT16) ? Type.FLOAT16 : Type.FLOAT32;
    ProgramBuilder b = new ProgramBuilder(machine);
    b.step(
        Share.cut(
            columns,
            (int) ((long) rows * columns / CHUNK + 1),
            matrix.transposed() ? format.width() : 16 * format.width()),
        share -> {
          View all = stage(b, constant, matrix, share, staged);
          for (Panels slab : slabs) {
            View source = all.slice(0, slab.rows());
            if (staged.equals(Type.FLOAT16)) {
              b.work(
                  (member, addresses) -> packHalves(source, slab, addresses[0], addresses[1]),
                  List.of(source, slab.slice(share)));
            } else {
              b.call(new Operation.Copy(), source, slab.slice(share));
            }
          }
        });
    b.run();
    panels.put(matrix, slabs);
  }

  /** Reads some columns of a matrix into the task's own memory. */
  private View stage(
      ProgramBuilder b, Constant constant, StoredMatrix matrix, Share share, Type type) {
    if (matrix.transposed()) {
      View columns = b.scratch(type, share.length(), matrix.rows());
      read(b, constant, (long) share.from() * matrix.rows(), columns);
      return columns.transposed();
    }
    View rows = b.scratch(type, matrix.rows(), share.length());
    for (int row = 0; row < matrix.rows(); row++) {
      read(b, constant, (long) row * matrix.columns() + share.from(), rows.get(row));
    }
    return rows;
  }

  /** Without AVX-512, oneDNN takes 50 ns to move a float16. */
  private static void packHalves(View source, Panels packed, long from, long to) {
    int width = packed.format().width();
    int rows = source.size(0);
    int down = (int) source.stride(0);
    int across = (int) source.stride(1);
    short[] elements = new short[(rows - 1) * down + (source.size(1) - 1) * across + 1];
    Address.bytes(from, 2 * elements.length).asShortBuffer().get(elements);
    for (int first = 0; first < source.size(1); first += width) {
      short[] panel = new short[(int) packed.panelBytes() / 2];
      int columns = Math.min(width, source.size(1) - first);
      for (int row = 0; row < rows; row++) {
        int start = row * down + first * across;
        for (int column = 0; column < columns; column++) {
          panel[row * width + column] = elements[start + column * across];
        }
      }
      Address.bytes(to + first / width * packed.panelBytes(), 2 * panel.length)
          .asShortBuffer()
          .put(panel);
    }
  }

  /** Reads a convolution's weights into some filters, unless that has been done. */
  void keepFilters(Constant constant, int count, int[] sizes, Derivation derivation) {
    List<Filter> made = new ArrayList<>();
    if (filters.putIfAbsent(new Filters(constant, count), made) != null) {
      return;
    }
    while (made.size() < count) {
      made.add(new Filter(machine, sizes, staging));
    }
    Shape shape = constant.type().shape();
    ProgramBuilder b = new ProgramBuilder(machine);
    b.step(
        Share.cut(shape.get(0), (int) (constant.count() / CHUNK + 1), 1),
        share -> {
          View source = b.scratch(Type.FLOAT32, shape.with(0, share.length()).toArray());
          read(b, constant, share.from() * shape.with(0, 1).count(), source);
          derivation.plan(
              b, source, made.stream().map(filter -> filter.blank().slice(0, share)).toList());
        });
    b.run();
  }

  /** Returns what {@link #keepFilters} made. */
  List<Filter> filters(Constant constant, int count) {
    return requireNonNull(filters.get(new Filters(constant, count)));
  }

  /** Fills the layouts that planning has asked the filters for, all at once. */
  void repack() {
    List<Filter> all = filters.values().stream().flatMap(List::stream).toList();
    List<Kernel> kernels = new ArrayList<>();
    try {
      ProgramBuilder b = new ProgramBuilder(machine);
      b.step(all, filter -> filter.repack(b, kernels));
      b.run();
      boolean done = true;
      for (Filter filter : all) {
        done &= filter.repacked();
      }
      if (done) {
        staging.close();
      }
    } finally {
      kernels.forEach(Kernel::close);
    }
  }

  @Override
  public void close() {
    filters.values().stream().flatMap(List::stream).forEach(Filter::close);
    staging.close();
  }

  /** Names a constant for good, but holds on to the model's file only while it loads. */
  private static final class Borrowed implements ByteSource {
    private final long size;
    private @Nullable ByteSource source;

    Borrowed(long size) {
      this.size = size;
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public void read(long offset, ByteBuffer into) {
      requireNonNull(source, "the model has been loaded").read(offset, into);
    }
  }
}
