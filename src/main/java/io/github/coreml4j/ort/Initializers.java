package io.github.coreml4j.ort;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensorLike;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.ByteString;
import io.github.coreml4j.UnsupportedModelException;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.ort.proto.Onnx;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Stages constants for a session. Large ones go through native memory instead of the ONNX model,
 * which keeps them off the heap and out of its limit of 2 GB. The session copies them, so closing
 * frees all.
 */
final class Initializers implements AutoCloseable {
  /** ONNX Runtime's shape inference reads only constants that are inside the model. */
  private static final int MAX_INLINE_BYTES = 1024;

  /**
   * The C allocator keeps smaller blocks when they are freed, and gives those of this size back to
   * the system. Pages that stay untouched cost nothing.
   */
  private static final int SLAB_BYTES = 64 << 20;

  private final NativeMemory memory = new NativeMemory();
  private ByteBuffer slab = ByteBuffer.allocate(0);
  private final Map<Digest, Staged> staged = new HashMap<>();
  private final Map<Onnx.Tensor, String> indices = new HashMap<>();
  private final Map<String, OnnxTensorLike> external = new HashMap<>();

  /** What is equal for constants that may be the same. */
  private record Digest(TensorType type, long checksum) {}

  private record Staged(String name, ByteBuffer bytes) {}

  /**
   * Declares a constant in an element type, and returns its name. A large one with the same
   * contents as another takes that one's name instead.
   */
  String add(String name, Constant constant, ElementType carrier, Consumer<Onnx.Tensor> declare) {
    int[] shape = constant.type().shape().toArray();
    long size = constant.count() * (carrier.bits() / Byte.SIZE);
    if (size > Integer.MAX_VALUE) {
      String part = "a single weight of " + constant.type();
      throw new UnsupportedModelException(
          "the portable engine cannot hold "
              + part
              + ", which is over 2 GiB as "
              + carrier
              + ". Split it.",
          List.of(part));
    }
    Onnx.Tensor.Builder tensor = header(name, Carriers.exact(carrier), shape);
    if (size <= MAX_INLINE_BYTES) {
      ByteBuffer bytes = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
      constant.copyTo(bytes, carrier);
      declare.accept(tensor.setRawData(ByteString.copyFrom(bytes.flip())).build());
      return name;
    }
    if (slab.remaining() < size) {
      slab = memory.allocate(Math.max((int) size, SLAB_BYTES));
    }
    ByteBuffer bytes = slab.slice(slab.position(), (int) size).order(slab.order());
    constant.copyTo(bytes, carrier);
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.flip().duplicate());
    Digest digest = new Digest(constant.type().with(carrier), checksum.getValue());
    Staged earlier = staged.putIfAbsent(digest, new Staged(name, bytes));
    if (earlier != null && earlier.bytes().equals(bytes)) {
      return earlier.name();
    }
    // The next constant starts where any element type may.
    slab.position((int) Math.min((slab.position() + size + 7) & -8, slab.limit()));
    external.put(
        name, OrtTensors.wrap(bytes, OnnxJavaType.valueOf(Carriers.exact(carrier).name()), shape));
    declare.accept(
        tensor
            .setDataLocation(Onnx.Tensor.Location.EXTERNAL)
            .addExternalData(Onnx.Tensor.Entry.newBuilder().setKey("location").setValue("memory"))
            .build());
    return name;
  }

  /**
   * As {@link #add}, for shapes and indices. ONNX Runtime would merge the equal ones too, but
   * searches all constants for each that it removes.
   */
  String int64(String name, int[] shape, int[] values, Consumer<Onnx.Tensor> declare) {
    ByteBuffer bytes =
        ByteBuffer.allocate(values.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    Arrays.stream(values).forEach(bytes::putLong);
    Onnx.Tensor.Builder tensor =
        header("", Onnx.ElementType.INT64, shape).setRawData(ByteString.copyFrom(bytes.flip()));
    return indices.computeIfAbsent(
        tensor.build(),
        absent -> {
          declare.accept(tensor.setName(name).build());
          return name;
        });
  }

  private static Onnx.Tensor.Builder header(String name, Onnx.ElementType type, int[] shape) {
    return Onnx.Tensor.newBuilder()
        .setName(name)
        .setDataType(type)
        .addAllDims(Arrays.stream(shape).asLongStream().boxed().toList());
  }

  void addTo(OrtSession.SessionOptions options) throws OrtException {
    options.addExternalInitializers(external);
  }

  @Override
  public void close() {
    external.values().forEach(OnnxTensorLike::close);
    memory.close();
  }
}
