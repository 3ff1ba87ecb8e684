package io.github.coreml4j.lowering;

import com.google.protobuf.ByteString;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.memory.ByteSource;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Reads an ML Program's types and constant values. */
final class Literals {
  private final ModelFile file;

  Literals(ModelFile file) {
    this.file = file;
  }

  /**
   * Returns a tensor's type, or that of the tensors in a state or list. Integers wider than int32
   * narrow to it.
   */
  static TensorType type(MilSpec.ValueType declared) {
    if (declared.hasListType()) {
      return type(declared.getListType().getType());
    }
    MilSpec.ValueType type =
        declared.hasStateType() ? declared.getStateType().getWrappedType() : declared;
    if (!type.hasTensorType()) {
      throw new Unsupported("a value that is not a tensor");
    }
    MilSpec.TensorType tensor = type.getTensorType();
    if (tensor.getRank() != tensor.getDimensionsCount()) {
      throw new Unsupported("a tensor of unknown rank");
    }
    Shape shape =
        Shape.of(
            tensor.getDimensionsCount(),
            axis ->
                tensor.getDimensions(axis).hasConstant()
                    ? Math.toIntExact(tensor.getDimensions(axis).getConstant().getSize())
                    : Shape.UNKNOWN);
    return new TensorType(element(tensor.getDataType()), shape);
  }

  private static ElementType element(MilSpec.DataType type) {
    return switch (type) {
      case UINT32, INT64, UINT64 -> ElementType.INT32;
      case UNUSED_TYPE, STRING, BFLOAT16, FLOAT8E4M3FN, FLOAT8E5M2, UNRECOGNIZED ->
          throw new Unsupported("the type " + type.name().toLowerCase(Locale.ROOT));
      default -> ElementType.valueOf(type.name());
    };
  }

  /** Returns the type that a {@code dtype} parameter names. */
  static ElementType element(String name) {
    return switch (name) {
      case "fp16" -> ElementType.FLOAT16;
      case "fp32", "fp64" -> ElementType.FLOAT32;
      case "int32", "int64" -> ElementType.INT32;
      case "bool", "int8", "uint8", "int16", "uint16" ->
          ElementType.valueOf(name.toUpperCase(Locale.ROOT));
      default -> throw new Unsupported("the type " + name);
    };
  }

  Constant constant(MilSpec.Value value) {
    TensorType type = type(value.getType());
    if (value.hasBlobFileValue()) {
      MilSpec.Value.BlobFileValue blob = value.getBlobFileValue();
      return new Constant(type, file.weight(blob.getFileName(), blob.getOffset()));
    }
    return immediate(type, value.getImmediateValue().getTensor()).madeBy(value);
  }

  private static Constant immediate(TensorType type, MilSpec.TensorValue tensor) {
    return switch (tensor.getValueCase()) {
      case BYTES -> stored(type, tensor.getBytes().getValues());
      case FLOATS ->
          stored(
              type.with(ElementType.FLOAT32),
              ByteString.copyFrom(tensor.getFloats().getValuesList()));
      case DOUBLES ->
          stored(
              type.with(ElementType.FLOAT64),
              ByteString.copyFrom(tensor.getDoubles().getValuesList()));
      case INTS -> listed(type, tensor.getInts().getValuesList().stream().mapToDouble(n -> n));
      case LONGINTS ->
          listed(type, tensor.getLongInts().getValuesList().stream().mapToDouble(Math::toIntExact));
      case BOOLS ->
          listed(type, tensor.getBools().getValuesList().stream().mapToDouble(b -> b ? 1 : 0));
      case STRINGS, VALUE_NOT_SET -> listed(type, DoubleStream.empty());
    };
  }

  private static Constant stored(TensorType type, ByteString bytes) {
    return new Constant(type, ByteSource.of(bytes.asReadOnlyByteBuffer()));
  }

  private static Constant listed(TensorType type, DoubleStream values) {
    return Constant.of(type.element(), type.shape(), values.toArray());
  }
}
