package io.github.coreml4j.classic;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.FeatureType.Scalar;
import io.github.coreml4j.Image;
import io.github.coreml4j.Shapes;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.Defaults;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A feature as one part declares it, and its slot in a row. The part that fills the slot may
 * declare another number type, or other dimensions of 1, than the one that reads it, so reading
 * converts. An empty slot is an optional input that was left out.
 */
public record Port(Feature feature, int slot) {
  /** The {@link #size} of a feature that does not declare one. */
  static final int UNKNOWN = -1;

  public String name() {
    return feature.name();
  }

  FeatureType type() {
    return feature.type();
  }

  boolean isArray() {
    return type() instanceof FeatureType.Array;
  }

  boolean isNumeric() {
    return isArray() || type() == Scalar.DOUBLE || type() == Scalar.INT64;
  }

  /** Returns how many numbers the feature always holds, or -1 if it does not say. */
  public int size() {
    if (!(type() instanceof FeatureType.Array array)) {
      return isNumeric() ? 1 : UNKNOWN;
    }
    int count =
        array.shapes() instanceof Shapes.Fixed fixed
            ? Tensor.byteSize(DataType.INT8, fixed.preferredShape())
            : 0;
    return count == 0 ? UNKNOWN : count;
  }

  /** Returns the shape that {@link #value} gives an array of any classic stage, if there is one. */
  public Optional<int[]> fixedShape() {
    return type() instanceof FeatureType.Array array && size() != UNKNOWN
        ? Optional.of(array.shapes().preferredShape())
        : Optional.empty();
  }

  /** Checks that this can read what another port writes. */
  public void requireFits(Port source) {
    boolean fits =
        isNumeric()
            ? source.isNumeric() && (size() == source.size() || Math.min(size(), source.size()) < 0)
            : kind(type()).equals(kind(source.type()));
    requireType(fits, "the " + source.type() + " that it is given");
  }

  private static Object kind(FeatureType type) {
    if (type instanceof FeatureType.Sequence sequence) {
      return List.of(sequence.elements());
    }
    return type instanceof FeatureType.Picture picture ? picture.colorSpace().format() : type;
  }

  Port requireType(boolean suitable, String expected) {
    Checks.require(suitable, "\"" + name() + "\" is declared as " + type() + ", not " + expected);
    return this;
  }

  Port requireType(FeatureType expected) {
    return requireType(type().equals(expected), expected.toString());
  }

  Port requireSequence(Scalar elements) {
    return requireType(kind(type()).equals(List.of(elements)), "a sequence of " + elements);
  }

  /** Checks that the feature can hold so many numbers, which may be {@link #UNKNOWN}. */
  Port requireNumbers(int count) {
    return requireType(
        isNumeric() && (count == UNKNOWN || size() == UNKNOWN || size() == count),
        count == UNKNOWN ? "numbers" : count + " numbers");
  }

  public boolean isPresent(Object[] row) {
    return row[slot] != null;
  }

  public void set(Object[] row, @Nullable Object value) {
    row[slot] = value;
  }

  /** Takes the array, and rounds it as the declared type would. */
  void setNumbers(Object[] row, double[] values) {
    if (type() == Scalar.DOUBLE && values.length == 1) {
      row[slot] = values[0];
    } else {
      setVector(row, new Vector(values));
    }
  }

  void setVector(Object[] row, Vector vector) {
    boolean exact = type() instanceof FeatureType.Dictionary || takesDoubles();
    row[slot] = exact ? vector : convert(vector);
  }

  /** Returns the value as the declared type, in the form that engines exchange. */
  public Object value(Object[] row) {
    Object value = row[slot];
    if (value == null) {
      throw new BadValue("it needs \"" + name() + "\", which was left out");
    }
    return convert(value);
  }

  /** Returns the input of a network or program, or null for an optional one without a default. */
  public @Nullable Object checkedValue(Object[] row) {
    if (!isPresent(row) && feature.optional()) {
      return Defaults.of(type()).orElse(null);
    }
    Object value = value(row);
    if (type() instanceof FeatureType.Array array
        && !array.shapes().accepts(((Tensor) value).shape())) {
      throw mismatch("the shape " + Arrays.toString(((Tensor) value).shape()));
    }
    if (type() instanceof FeatureType.Picture picture
        && value instanceof Image image
        && !picture.sizes().accepts(image.height(), image.width())) {
      throw mismatch(image.toString());
    }
    return value;
  }

  /** A number that was left out is missing, which is NaN. */
  double number(Object[] row) {
    Object value = row[slot];
    if (value instanceof Double number) {
      return number;
    }
    return value == null ? Double.NaN : single(value);
  }

  /** Returns the numbers of a numeric feature. */
  Vector vector(Object[] row) {
    if (!isArray()) {
      return new Vector(number(row));
    }
    return row[slot] instanceof Vector given && takesDoubles()
        ? given
        : new Vector(((Tensor) value(row)).toDoubleArray());
  }

  private boolean takesDoubles() {
    return type() instanceof FeatureType.Array array && array.dataType() == DataType.FLOAT64;
  }

  /** Returns exactly so many numbers, of a numeric feature or a dictionary with integer keys. */
  Vector vector(Object[] row, int size) {
    if (isNumeric()) {
      Vector vector = vector(row);
      if (vector.size != size) {
        throw new BadValue(
            "it needs " + size + " numbers in \"" + name() + "\" but got " + vector.size);
      }
      return vector;
    }
    if (row[slot] instanceof Vector sparse && sparse.size == size) {
      return sparse;
    }
    Map<?, ?> dictionary = (Map<?, ?>) value(row);
    int[] indices = new int[dictionary.size()];
    double[] values = new double[indices.length];
    int count = 0;
    for (Map.Entry<?, ?> entry : dictionary.entrySet()) {
      long key = (Long) entry.getKey();
      if (key < 0 || key >= size) {
        throw new BadValue(
            "it takes the keys 0 to " + (size - 1) + " in \"" + name() + "\" but got " + key);
      }
      indices[count] = (int) key;
      values[count++] = (Double) entry.getValue();
    }
    return new Vector(size, values, indices);
  }

  private Object convert(Object value) {
    FeatureType type = type();
    if (type instanceof FeatureType.Array array) {
      return reshaped(tensor(value), array.shapes()).to(array.dataType());
    }
    if (type == Scalar.DOUBLE && !(value instanceof Double)) {
      return single(value);
    }
    if (type == Scalar.INT64 && !(value instanceof Long)) {
      double number = single(value);
      if (number != Math.rint(number) || Math.abs(number) >= 0x1p63) {
        throw mismatch(Double.toString(number));
      }
      return (long) number;
    }
    return value instanceof Vector sparse ? sparse.toDictionary() : value;
  }

  private static Tensor tensor(Object value) {
    if (value instanceof Number number) {
      return Tensor.of(new double[] {number.doubleValue()});
    }
    return value instanceof Vector vector ? Tensor.of(vector.dense()) : (Tensor) value;
  }

  private double single(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    }
    if (value instanceof Vector vector && vector.size == 1) {
      return vector.dense()[0];
    }
    Tensor tensor = tensor(value);
    if (tensor.size() != 1) {
      throw mismatch(tensor.size() + " numbers");
    }
    return tensor.get(0);
  }

  /** Finds an accepted shape that leaves the meaning of the elements alone, if there is one. */
  private static Tensor reshaped(Tensor tensor, Shapes shapes) {
    int[] shape = tensor.shape();
    if (shapes.accepts(shape)) {
      return tensor;
    }
    int[] preferred = shapes.preferredShape();
    int[] core = squeezed(shape);
    if (Tensor.byteSize(DataType.INT8, preferred) == tensor.size()
        && (Math.min(core.length, squeezed(preferred).length) <= 1
            || Arrays.equals(core, squeezed(preferred)))) {
      return tensor.reshape(preferred);
    }
    int[] aligned = new int[preferred.length];
    int surplus = shape.length - aligned.length;
    Arrays.setAll(aligned, axis -> axis + surplus < 0 ? 1 : shape[axis + surplus]);
    return shapes.accepts(aligned) && Arrays.equals(core, squeezed(aligned))
        ? tensor.reshape(aligned)
        : tensor;
  }

  static int[] squeezed(int[] shape) {
    return Arrays.stream(shape).filter(size -> size != 1).toArray();
  }

  private IllegalArgumentException mismatch(String found) {
    return new IllegalArgumentException(
        "it declares \"" + name() + "\" as " + type() + " but got " + found);
  }
}
