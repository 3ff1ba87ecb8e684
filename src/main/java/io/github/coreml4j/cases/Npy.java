package io.github.coreml4j.cases;

import static java.util.stream.Collectors.joining;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.limits.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * NumPy's file of one array: a signature, a header that is a Python dictionary, and the elements.
 */
public final class Npy {
  private static final byte[] SIGNATURE = "\u0093NUMPY".getBytes(StandardCharsets.ISO_8859_1);
  private static final int MAX_HEADER_BYTES = 1 << 16;
  private static final int HEADER_ALIGNMENT = 64;
  private static final Map<String, DataType> TYPES =
      Map.of(
          "f2", DataType.FLOAT16,
          "f4", DataType.FLOAT32,
          "f8", DataType.FLOAT64,
          "i4", DataType.INT32,
          "i1", DataType.INT8);

  private Npy() {}

  static Tensor read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in);
    }
  }

  /**
   * A scalar becomes a vector of one. Types that Core ML lacks become int32, or float64 if too
   * large.
   */
  static Tensor read(InputStream in) throws IOException {
    if (!Arrays.equals(in.readNBytes(SIGNATURE.length), SIGNATURE)) {
      throw new IllegalArgumentException("not a NumPy array. Save it with numpy.save.");
    }
    boolean shortLength = exactly(in, 2).get() == 1;
    int length = shortLength ? exactly(in, 2).getChar() : exactly(in, 4).getInt();
    if (length < 0 || length > MAX_HEADER_BYTES) {
      throw new IllegalArgumentException(
          "its header claims " + Integer.toUnsignedString(length) + " bytes.");
    }
    String header = StandardCharsets.UTF_8.decode(exactly(in, length)).toString();
    String description = field(header, "descr", "'([^']*)'|\\[");
    if (!description.matches("[<>|=](b1|[iu][1248]|f[248])")) {
      throw new IllegalArgumentException(
          "its type " + description + " is not one of real numbers.");
    }
    int[] shape =
        Pattern.compile("\\d+")
            .matcher(field(header, "shape", "\\(([\\d\\s,L]*)\\)"))
            .results()
            .mapToInt(size -> dimension(size.group()))
            .toArray();
    String code = description.substring(1);
    int width = code.charAt(1) - '0';
    long size = (long) Tensor.byteSize(DataType.INT8, shape) * width;
    if (size > Limits.VALUE_BYTES) {
      throw new IllegalArgumentException("it is larger than the 2 GiB that a tensor can hold.");
    }
    ByteBuffer elements = exactly(in, (int) size);
    if (field(header, "fortran_order", "(True|False)").equals("True")) {
      elements = toRowMajor(elements, shape, width);
    }
    elements.order(description.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    DataType type = TYPES.get(code);
    return type != null ? Tensor.of(type, elements, shape) : integers(code, elements, shape);
  }

  private static int dimension(String digits) {
    try {
      return Integer.parseInt(digits);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("its dimension %.30s is too large.".formatted(digits), e);
    }
  }

  private static String field(String header, String name, String value) {
    Matcher matcher = Pattern.compile("'" + name + "'\\s*:\\s*(?:" + value + ")").matcher(header);
    if (!matcher.find()) {
      throw new IllegalArgumentException("its header has no valid " + name + ".");
    }
    return Objects.requireNonNullElse(matcher.group(1), "with fields");
  }

  private static ByteBuffer exactly(InputStream in, int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new IllegalArgumentException(
          "it is truncated: " + (count - bytes.length) + " bytes are missing.");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteBuffer toRowMajor(ByteBuffer columnMajor, int[] shape, int width) {
    ByteBuffer result = ByteBuffer.allocate(columnMajor.capacity());
    for (int from = 0; from < columnMajor.capacity() / width; from++) {
      int to = 0;
      int rest = from;
      for (int size : shape) {
        to = to * size + rest % size;
        rest /= size;
      }
      result.put(to * width, columnMajor, from * width, width);
    }
    return result;
  }

  private static Tensor integers(String code, ByteBuffer elements, int[] shape) {
    double[] values = new double[Tensor.byteSize(DataType.INT8, shape)];
    for (int i = 0; i < values.length; i++) {
      long value =
          switch (code) {
            case "b1", "u1" -> Byte.toUnsignedInt(elements.get());
            case "i2" -> elements.getShort();
            case "u2" -> elements.getChar();
            case "u4" -> Integer.toUnsignedLong(elements.getInt());
            default -> elements.getLong();
          };
      values[i] = value < 0 && code.equals("u8") ? value + 0x1p64 : (double) value;
    }
    Tensor tensor = Tensor.of(values, shape);
    return Arrays.stream(values).allMatch(value -> value == (int) value)
        ? tensor.to(DataType.INT32)
        : tensor;
  }

  /** Writes a tensor, or a number as an array of one. */
  public static void write(Object value, OutputStream out) throws IOException {
    switch (value) {
      case Tensor tensor -> {
        String code =
            TYPES.keySet().stream()
                .filter(key -> TYPES.get(key) == tensor.dataType())
                .findAny()
                .orElseThrow();
        write(code, tensor.shape(), tensor.bytes(), out);
      }
      case Image image -> write(ImageArrays.toTensor(image), out);
      case Double number -> write(Tensor.of(new double[] {number}), out);
      case Long number ->
          write(
              "i8",
              new int[] {1},
              ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, number),
              out);
      default ->
          throw new IOException(
              "NumPy files hold only numbers, and an output is not made of them. Use .json.");
    }
  }

  private static void write(String code, int[] shape, ByteBuffer elements, OutputStream out)
      throws IOException {
    String fields =
        "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }"
            .formatted(
                code.endsWith("1") ? "|" : elements.order() == ByteOrder.BIG_ENDIAN ? ">" : "<",
                code,
                Arrays.stream(shape)
                    .mapToObj(Integer::toString)
                    .collect(joining(", ", "", shape.length == 1 ? "," : "")));
    int preamble = SIGNATURE.length + 4;
    String header =
        fields
            + " ".repeat(Math.floorMod(-(preamble + fields.length() + 1), HEADER_ALIGNMENT))
            + "\n";
    out.write(SIGNATURE);
    out.write(new byte[] {1, 0, (byte) header.length(), (byte) (header.length() >> 8)});
    out.write(header.getBytes(StandardCharsets.US_ASCII));
    Channels.newChannel(out).write(elements);
  }
}
