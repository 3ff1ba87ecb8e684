package io.github.coreml4j.classic;

import io.github.coreml4j.FeatureType;
import io.github.coreml4j.format.proto.ClassicSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.limits.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Joins features into one vector, as a feature vectoriser does and as every estimator can. */
final class Concatenation {
  /** Bounds the memory that a small file can make one prediction take. */
  static final int MAX_SIZE = Math.min(1 << 26, Limits.ELEMENTS);

  /** A shorter vector is cheaper to fill than to keep sparse. */
  private static final int MIN_SPARSE_SIZE = 128;

  private static final FeatureType SPARSE = new FeatureType.Dictionary(FeatureType.Scalar.INT64);

  private final Port[] ports;
  private final int[] sizes;
  private final int size;
  private final boolean sparse;
  // Whether the only port is an array of any length, whose surplus goes unread.
  private final boolean open;

  private Concatenation(List<Port> ports, long[] sizes, boolean open) {
    long total = 0;
    for (int i = 0; i < sizes.length; i++) {
      Port port = ports.get(i);
      total += sizes[i];
      Checks.require(
          sizes[i] > 0 && sizes[i] <= MAX_SIZE && total <= MAX_SIZE,
          "it takes %s numbers from \"%s\", but a vector has from 1 to %s in all"
              .formatted(Long.toUnsignedString(sizes[i]), port.name(), MAX_SIZE));
      if (!port.type().equals(SPARSE)) {
        port.requireNumbers((int) sizes[i]);
      }
    }
    this.ports = ports.toArray(Port[]::new);
    this.sizes = Arrays.stream(sizes).mapToInt(Math::toIntExact).toArray();
    this.size = (int) total;
    this.open = open;
    this.sparse = size >= MIN_SPARSE_SIZE && !ports.stream().allMatch(Port::isNumeric);
  }

  static Stage vectorizer(ModelSpec.Model model, Ports ports) {
    List<ClassicSpec.FeatureVectorizer.InputColumn> columns =
        model.getFeatureVectorizer().getInputListList();
    Map<String, Port> inputs =
        ports.inputs().stream().collect(Collectors.toMap(Port::name, port -> port));
    Concatenation joined =
        new Concatenation(
            columns.stream()
                .map(column -> inputs.computeIfAbsent(column.getInputColumn(), ports::input))
                .toList(),
            columns.stream().mapToLong(column -> column.getInputDimensions()).toArray(),
            false);
    Port output = ports.output().requireNumbers(joined.size);
    return row -> output.setVector(row, joined.read(row));
  }

  /** Joins all inputs of an estimator that reads so many numbers, or ignores any further ones. */
  static Concatenation ofInputs(Ports ports, int needed, boolean orMore) {
    long[] sizes = ports.inputs().stream().mapToLong(Port::size).toArray();
    boolean unsized = sizes.length == 1 && sizes[0] == Port.UNKNOWN;
    if (unsized) {
      sizes[0] = needed;
    } else {
      ports.inputs().forEach(port -> port.requireType(port.size() > 0, "a fixed count of numbers"));
    }
    Concatenation joined =
        new Concatenation(ports.inputs(), sizes, unsized && orMore && ports.input().isArray());
    Checks.require(
        joined.size == needed || (orMore && joined.size > needed),
        "it reads " + needed + " numbers but its inputs hold " + joined.size);
    return joined;
  }

  int size() {
    return size;
  }

  Vector read(Object[] row) {
    if (open) {
      Vector given = ports[0].vector(row);
      if (given.size >= size) {
        return given;
      }
    }
    if (ports.length == 1) {
      return ports[0].vector(row, size);
    }
    return sparse ? readSparse(row) : readDense(row);
  }

  private Vector readDense(Object[] row) {
    double[] values = new double[size];
    for (int i = 0, offset = 0; i < ports.length; offset += sizes[i++]) {
      if (ports[i].type() instanceof FeatureType.Scalar) {
        values[offset] = ports[i].number(row);
      } else {
        System.arraycopy(ports[i].vector(row, sizes[i]).dense(), 0, values, offset, sizes[i]);
      }
    }
    return new Vector(values);
  }

  private Vector readSparse(Object[] row) {
    Vector[] pieces = new Vector[ports.length];
    int count = 0;
    for (int i = 0; i < pieces.length; i++) {
      pieces[i] = ports[i].vector(row, sizes[i]);
      count += pieces[i].values.length;
    }
    double[] values = new double[count];
    int[] indices = new int[count];
    int filled = 0;
    int offset = 0;
    for (Vector piece : pieces) {
      for (int i = 0; i < piece.values.length; i++) {
        indices[filled] = offset + piece.index(i);
        values[filled++] = piece.values[i];
      }
      offset += piece.size;
    }
    return new Vector(size, values, indices);
  }
}
