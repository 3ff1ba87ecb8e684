package io.github.coreml4j.lowering;

import com.google.protobuf.ByteString;
import io.github.coreml4j.format.proto.LayerSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.memory.ByteSource;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a network's weights, which are floats, halves, or quantised to 8 bits or fewer. */
final class NetworkWeights {
  private NetworkWeights() {}

  /** Returns float32 weights whose first axis has the output channels. */
  static Value read(GraphBuilder g, LayerSpec.Weights weights, long... shape) {
    return read(g, weights, 0, Shape.of(Arrays.stream(shape).mapToInt(Math::toIntExact).toArray()));
  }

  /** Returns float32 weights. Linear quantisation may have a scale per index of the given axis. */
  static Value read(GraphBuilder g, LayerSpec.Weights weights, int channelAxis, Shape shape) {
    return g.cast(stored(g, weights, channelAxis, shape), ElementType.FLOAT32);
  }

  static @Nullable Value bias(
      GraphBuilder g, boolean present, LayerSpec.Weights weights, long length) {
    return present ? read(g, weights, length) : null;
  }

  /** Reads one weight for all channels or one for each, shaped to broadcast over x. */
  static Value perChannel(GraphBuilder g, LayerSpec.Weights weights, Value x) {
    long count = count(weights);
    return count == 1
        ? g.reshape(read(g, weights, 1))
        : g.alongAxis(read(g, weights, isQuantized(weights) ? x.shape().get(-3) : count), x, -3);
  }

  /** Bits that fill up the last byte count too, so this may be too many for quantised weights. */
  private static long count(LayerSpec.Weights weights) {
    if (isQuantized(weights)) {
      return codeBytes(weights).size() * 8L / bits(weights);
    }
    return weights.getFloatValueCount() > 0
        ? ByteString.copyFrom(weights.getFloatValueList()).size() / Float.BYTES
        : weights.getFloat16Value().size() / Short.BYTES;
  }

  /** Like {@link #read}, but halves stay halves, so that the result is still a constant. */
  static Value stored(GraphBuilder g, LayerSpec.Weights weights, int channelAxis, Shape shape) {
    if (weights.getFloatValueCount() > 0) {
      return g.constant(floats(weights.getFloatValueList(), shape));
    }
    if (!isQuantized(weights)) {
      return g.constant(constant(ElementType.FLOAT16, shape, weights.getFloat16Value()));
    }
    return g.constant(dequantize(codes(weights, shape), weights, channelAxis));
  }

  private static Constant dequantize(Constant codes, LayerSpec.Weights weights, int channelAxis) {
    LayerSpec.Quantization quantization = weights.getQuantization();
    if (quantization.hasLookupTableQuantization()) {
      return Weights.lookUp(
          codes, vector(quantization.getLookupTableQuantization().getFloatValueList()));
    }
    LayerSpec.LinearQuantization linear = quantization.getLinearQuantization();
    Constant scale = Weights.alongAxis(vector(linear.getScaleList()), codes, channelAxis);
    return linear.getBiasCount() == 0
        ? Weights.shiftAndScale(codes, null, scale)
        : Weights.scaleAndShift(
            codes, scale, Weights.alongAxis(vector(linear.getBiasList()), codes, channelAxis));
  }

  private static boolean isQuantized(LayerSpec.Weights weights) {
    return weights.getFloatValueCount() == 0 && !codeBytes(weights).isEmpty();
  }

  private static ByteString codeBytes(LayerSpec.Weights weights) {
    return weights.getInt8RawValue().isEmpty() ? weights.getRawValue() : weights.getInt8RawValue();
  }

  private static int bits(LayerSpec.Weights weights) {
    long bits = weights.getQuantization().getNumberOfBits();
    if (bits < 1 || bits > 8) {
      throw new IllegalArgumentException("its weights are quantised to " + bits + " bits");
    }
    return (int) bits;
  }

  private static Constant codes(LayerSpec.Weights weights, Shape shape) {
    int bits = bits(weights);
    ByteString bytes = codeBytes(weights);
    if (bits == 8) {
      boolean signed = !weights.getInt8RawValue().isEmpty();
      return constant(signed ? ElementType.INT8 : ElementType.UINT8, shape, bytes);
    }
    requireSize(shape, bits, bytes);
    return new Constant(
        new TensorType(ElementType.UINT8, shape),
        new Unpacked(bytes.asReadOnlyByteBuffer().slice(), bits, shape.count()));
  }

  /** A byte for each code. Networks pack from the highest bit, unlike ML Programs. */
  private record Unpacked(ByteBuffer packed, int bits, long size) implements ByteSource {
    @Override
    public void read(long offset, ByteBuffer into) {
      for (long bit = offset * bits; into.hasRemaining(); bit += bits) {
        int at = (int) (bit / 8);
        int next = at + 1 < packed.limit() ? packed.get(at + 1) & 0xff : 0;
        int both = (packed.get(at) << 8) | next;
        into.put((byte) ((both >> (16 - bits - (int) (bit % 8))) & ((1 << bits) - 1)));
      }
    }
  }

  private static Constant vector(List<ByteString> packed) {
    return floats(packed, Shape.of(ByteString.copyFrom(packed).size() / Float.BYTES));
  }

  static Constant floats(List<ByteString> packed, Shape shape) {
    return constant(ElementType.FLOAT32, shape, ByteString.copyFrom(packed));
  }

  private static Constant constant(ElementType element, Shape shape, ByteString bytes) {
    requireSize(shape, element.bits(), bytes);
    return new Constant(
        new TensorType(element, shape), ByteSource.of(bytes.asReadOnlyByteBuffer()));
  }

  private static void requireSize(Shape shape, int bits, ByteString bytes) {
    if (!shape.isKnown()
        || Math.ceilDiv(Math.multiplyExact(shape.count(), bits), 8) != bytes.size()) {
      throw new IllegalArgumentException(
          "it needs weights of the shape %s but has %s values"
              .formatted(shape, bytes.size() * 8L / bits));
    }
  }
}
