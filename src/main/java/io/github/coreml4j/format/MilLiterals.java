package io.github.coreml4j.format;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.MilSpec.DataType;
import io.github.coreml4j.format.proto.MilSpec.TensorValue;
import io.github.coreml4j.limits.Limits;
import io.github.coreml4j.memory.Float16;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Reads the types and values in a program's text. Version 1.0 writes a scalar's type as {@code
 * tensor<fp16, []>}, and version 1.3 as {@code fp16}.
 */
final class MilLiterals {
  private static final Map<String, DataType> DATA_TYPES =
      EnumSet.complementOf(EnumSet.of(DataType.UNUSED_TYPE, DataType.UNRECOGNIZED)).stream()
          .collect(Collectors.toMap(MilLiterals::spelling, type -> type));

  private final MilScanner in;
  private final String folder;

  /** The folder is the program's own, relative to the model's: empty, or with a final slash. */
  MilLiterals(MilScanner in, String folder) {
    this.in = in;
    this.folder = folder;
  }

  private static String spelling(DataType type) {
    return type.name().toLowerCase(Locale.ROOT).replace("bfloat", "bf").replace("float", "fp");
  }

  /** Dictionaries and tuples, which the schema leaves out, become a type with nothing set. */
  MilSpec.ValueType type() {
    return in.nested(this::readType);
  }

  private MilSpec.ValueType readType() {
    MilSpec.ValueType.Builder type = MilSpec.ValueType.newBuilder();
    if (in.peekPastWord() != '<') {
      return type.setTensorType(MilSpec.TensorType.newBuilder().setDataType(dataType())).build();
    }
    switch (in.word("a type")) {
      case "tensor" -> {
        in.expect("<");
        type.setTensorType(tensorType());
      }
      case "state" -> {
        in.expect("<");
        type.getStateTypeBuilder().setWrappedType(type());
      }
      case "list" -> {
        in.expect("<");
        type.getListTypeBuilder().setType(type());
        in.expect(",");
        type.getListTypeBuilder().setLength(dimension());
      }
      case "dict", "tuple" -> {
        in.skipBrackets();
        return type.build();
      }
      default -> throw in.expected("a type");
    }
    in.expect(">");
    return type.build();
  }

  private DataType dataType() {
    DataType type = DATA_TYPES.get(in.word("a type"));
    if (type == null) {
      throw in.expected("a type");
    }
    return type;
  }

  private MilSpec.TensorType tensorType() {
    MilSpec.TensorType.Builder tensor = MilSpec.TensorType.newBuilder().setDataType(dataType());
    in.expect(",");
    in.sequence("[", "]", () -> tensor.addDimensions(dimension()));
    if (tensor.getDimensionsCount() > Limits.RANK) {
      throw in.error("a tensor has more than " + Limits.RANK + " dimensions");
    }
    return tensor.setRank(tensor.getDimensionsCount()).build();
  }

  private MilSpec.Dimension dimension() {
    MilSpec.Dimension.Builder dimension = MilSpec.Dimension.newBuilder();
    if (in.accept("?")) {
      dimension.getUnknownBuilder();
    } else {
      dimension.getConstantBuilder().setSize(in.integer(0, Integer.MAX_VALUE));
    }
    return dimension.build();
  }

  /** Reads a type and its contents, such as {@code int32(3)}. */
  MilSpec.Value value() {
    MilSpec.ValueType type = type();
    if (!type.hasTensorType() && !type.hasListType()) {
      in.skipBrackets();
      return MilSpec.Value.newBuilder().setType(type).build();
    }
    in.expect("(");
    MilSpec.Value value = contents(type);
    in.expect(")");
    return value;
  }

  private MilSpec.Value contents(MilSpec.ValueType type) {
    MilSpec.Value.Builder value = MilSpec.Value.newBuilder().setType(type);
    if (type.hasListType()) {
      MilSpec.ListValue.Builder list = value.getImmediateValueBuilder().getListBuilder();
      in.sequence("[", "]", () -> list.addValues(in.nested(() -> listElement(type.getListType()))));
    } else if (in.accept("BLOBFILE")) {
      value.setBlobFileValue(blob());
    } else {
      value.getImmediateValueBuilder().setTensor(tensor(type.getTensorType()));
    }
    return value.build();
  }

  /** An element may repeat its type. */
  private MilSpec.Value listElement(MilSpec.ListType list) {
    boolean typed = Character.isLowerCase(in.peek()) && "<(".indexOf(in.peekPastWord()) >= 0;
    return typed ? value() : contents(list.getType());
  }

  private MilSpec.Value.BlobFileValue blob() {
    in.expect("(");
    String path = argument("path", in::string);
    in.expect(",");
    long offset = argument("offset", () -> in.integer(0, Long.MAX_VALUE));
    in.expect(")");
    return MilSpec.Value.BlobFileValue.newBuilder()
        .setFileName(folder + ModelFile.relativeName(path))
        .setOffset(offset)
        .build();
  }

  private <T> T argument(String name, Supplier<T> reader) {
    in.expect(name);
    in.expect("=");
    type();
    in.expect("(");
    T value = reader.get();
    in.expect(")");
    return value;
  }

  /** Stores the elements in the field that coremltools would use. */
  private TensorValue tensor(MilSpec.TensorType type) {
    TensorValue.Builder tensor = TensorValue.newBuilder();
    switch (type.getDataType()) {
      case STRING -> {
        TensorValue.RepeatedStrings.Builder strings = tensor.getStringsBuilder();
        elements(type, 0, () -> strings.addValues(in.string()));
      }
      case BOOL -> {
        TensorValue.RepeatedBools.Builder bools = tensor.getBoolsBuilder();
        elements(type, 0, () -> bools.addValues(bool()));
      }
      case INT16, UINT16, INT32 -> {
        TensorValue.RepeatedInts.Builder ints = tensor.getIntsBuilder();
        LongSupplier reader = integers(type.getDataType());
        elements(type, 0, () -> ints.addValues((int) reader.getAsLong()));
      }
      case INT64, UINT64 -> {
        TensorValue.RepeatedLongInts.Builder longs = tensor.getLongIntsBuilder();
        elements(type, 0, () -> longs.addValues(in.integer(Long.MIN_VALUE, Long.MAX_VALUE)));
      }
      case FLOAT16 ->
          tensor.getBytesBuilder().setValues(packed(type, () -> Float16.fromDouble(real())));
      case FLOAT32 ->
          tensor
              .getFloatsBuilder()
              .addValues(packed(type, () -> Float.floatToIntBits((float) real())));
      case FLOAT64 ->
          tensor.getDoublesBuilder().addValues(packed(type, () -> Double.doubleToLongBits(real())));
      case INT4, INT8, UINT1, UINT2, UINT3, UINT4, UINT6, UINT8, UINT32 ->
          tensor.getBytesBuilder().setValues(packed(type, integers(type.getDataType())));
      default -> throw in.error("a value of this type cannot be written in the text");
    }
    return tensor.build();
  }

  /** Checks the brackets against the shape, so that memory grows only with the text. */
  private void elements(MilSpec.TensorType type, int axis, Runnable element) {
    if (axis == type.getDimensionsCount()) {
      element.run();
      return;
    }
    long[] count = {0};
    in.sequence(
        "[",
        "]",
        () -> {
          elements(type, axis + 1, element);
          count[0]++;
        });
    MilSpec.Dimension dimension = type.getDimensions(axis);
    if (dimension.hasConstant()
        && count[0] != dimension.getConstant().getSize()
        && !(count[0] == 0 && isEmpty(type))) {
      throw in.error(
          "expected " + dimension.getConstant().getSize() + " elements but found " + count[0]);
    }
  }

  private static boolean isEmpty(MilSpec.TensorType type) {
    return type.getDimensionsList().stream()
        .anyMatch(size -> size.hasConstant() && size.getConstant().getSize() == 0);
  }

  /** Packs the elements' bits, the least significant first. */
  private ByteString packed(MilSpec.TensorType type, LongSupplier reader) {
    int width = bits(type.getDataType());
    BitSet bits = new BitSet();
    int[] length = {0};
    elements(
        type,
        0,
        () -> {
          long element = reader.getAsLong();
          for (int bit = 0; bit < width; bit++) {
            bits.set(length[0]++, (element >> bit & 1) != 0);
          }
        });
    return UnsafeByteOperations.unsafeWrap(
        Arrays.copyOf(bits.toByteArray(), Math.ceilDiv(length[0], 8)));
  }

  private static int bits(DataType type) {
    return Integer.parseInt(type.name().replaceAll("\\D", ""));
  }

  private LongSupplier integers(DataType type) {
    long count = 1L << bits(type);
    long min = type.name().startsWith("U") ? 0 : -count / 2;
    return () -> in.integer(min, min + count - 1);
  }

  private boolean bool() {
    return switch (in.word("true or false")) {
      case "true" -> true;
      case "false" -> false;
      default -> throw in.expected("true or false");
    };
  }

  private double real() {
    String word = in.word("a number");
    try {
      return switch (word) {
        case "inf" -> Double.POSITIVE_INFINITY;
        case "-inf" -> Double.NEGATIVE_INFINITY;
        case "nan", "-nan" -> Double.NaN;
        default -> Double.parseDouble(word);
      };
    } catch (NumberFormatException e) {
      throw in.expected("a number");
    }
  }
}
