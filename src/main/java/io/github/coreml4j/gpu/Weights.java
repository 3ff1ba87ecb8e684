package io.github.coreml4j.gpu;

import io.github.coreml4j.backend.Specializer;
import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.gpu.kernels.Generator;
import io.github.coreml4j.gpu.kernels.Resident;
import io.github.coreml4j.gpu.kernels.Storage;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** A model's large constants, which go to the device once and serve every function and plan. */
final class Weights implements AutoCloseable {
  /** One constant's memory. */
  record Weight(DeviceBuffer buffer, Storage storage, long size) implements Resident {
    @Override
    public void read(long offset, ByteBuffer into) {
      throw new IllegalStateException("only kernels read a weight");
    }
  }

  /** A plan serves every length of text up to a power of two, which is at least this. */
  private static final int LEAST_POSITIONS = 128;

  private final Gpu gpu;
  // Weak, since a source holds on to the model's file.
  private final Map<ByteSource, Weight> exact = new WeakHashMap<>();
  private final Map<ByteSource, Weight> rounded = new WeakHashMap<>();
  private final List<DeviceBuffer> buffers = new ArrayList<>();

  Weights(Gpu gpu) {
    this.gpu = gpu;
  }

  /** Uploads a part's large constants, and returns its specializer, which refers to them. */
  Specializer upload(Graph part, boolean reduced) {
    Set<ByteSource> narrowed = reduced ? factors(part) : Set.of();
    try (DeviceBuffer staging = gpu.newStaging(Long.MAX_VALUE)) {
      return new Specializer(
          part,
          constant -> {
            boolean narrow = narrowed.contains(constant.bytes());
            return (narrow ? rounded : exact)
                .computeIfAbsent(constant.bytes(), _ -> upload(constant, narrow, staging));
          },
          width -> Math.max(LEAST_POSITIONS, Integer.highestOneBit(width - 1) << 1));
    }
  }

  /** Returns the float32 constants that nothing but products use. */
  private static Set<ByteSource> factors(Graph part) {
    Map<ByteSource, Boolean> only = new HashMap<>();
    for (Node node : part.nodes()) {
      for (int operand = 0; operand < node.inputs().size(); operand++) {
        Constant constant = node.input(operand).constant();
        if (constant != null && constant.type().element() == ElementType.FLOAT32) {
          only.merge(constant.bytes(), Generator.isFactor(node, operand), Boolean::logicalAnd);
        }
      }
    }
    only.values().removeIf(factor -> !factor);
    return only.keySet();
  }

  private Weight upload(Constant constant, boolean narrow, BufferView staging) {
    Storage storage = narrow ? Storage.BFLOAT16 : Storage.of(constant.type().element());
    DeviceBuffer buffer = gpu.device.allocate(Memory.DEVICE_LOCAL, storage.bytes(constant.count()));
    buffers.add(buffer);
    ByteSource bytes = constant.bytes();
    if (narrow) {
      gpu.upload(buffer, staging, (offset, chunk) -> narrow(constant, offset, chunk));
    } else {
      gpu.upload(buffer.slice(0, bytes.size()), staging, bytes::read);
    }
    return new Weight(buffer, storage, bytes.size());
  }

  /** Rounds to the nearest bfloat16, ties to even. */
  private static void narrow(Constant constant, long offset, ByteBuffer into) {
    for (float value : constant.floats(offset / Short.BYTES, into.remaining() / Short.BYTES)) {
      int bits = Float.floatToIntBits(value);
      into.putShort((short) ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16));
    }
  }

  @Override
  public void close() {
    buffers.forEach(DeviceBuffer::close);
  }
}
