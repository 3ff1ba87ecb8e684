package io.github.coreml4j.portable;

import io.github.coreml4j.FeatureType.ColorSpace;
import io.github.coreml4j.Image;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.memory.Float16;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Converts between pixels and a tensor with one plane per channel. */
final class ImagePlanes {
  private ImagePlanes() {}

  static Tensor toTensor(Image image, ColorSpace space) {
    int[] offsets = channelOffsets(space);
    int step = image.format().byteSize();
    int area = image.width() * image.height();
    ByteBuffer pixels = image.pixels();
    float[] planes = new float[offsets.length * area];
    for (int channel = 0; channel < offsets.length; channel++) {
      for (int i = 0; i < area; i++) {
        int at = i * step + offsets[channel];
        planes[channel * area + i] =
            space == ColorSpace.GRAY_FLOAT16
                ? Float.float16ToFloat(pixels.getShort(at))
                : Byte.toUnsignedInt(pixels.get(at));
      }
    }
    return Tensor.of(planes, 1, offsets.length, image.height(), image.width());
  }

  /** Bytes are rounded and kept from 0 to 255, and colour is opaque. */
  static Image toImage(Tensor tensor, ColorSpace space) {
    int[] shape = tensor.shape();
    if (space == ColorSpace.GRAY_FLOAT16) {
      ByteBuffer halves =
          ByteBuffer.allocate(tensor.size() * Short.BYTES).order(ByteOrder.nativeOrder());
      for (float value : tensor.toFloatArray()) {
        halves.putShort(Float16.fromDouble(value));
      }
      return Image.of(space.format(), shape[3], shape[2], halves.flip());
    }
    int[] offsets = channelOffsets(space);
    int step = space.format().byteSize();
    int area = shape[2] * shape[3];
    float[] planes = tensor.toFloatArray();
    byte[] pixels = new byte[area * step];
    Arrays.fill(pixels, (byte) 255);
    for (int channel = 0; channel < offsets.length; channel++) {
      for (int i = 0; i < area; i++) {
        pixels[i * step + offsets[channel]] =
            (byte) Math.max(0, Math.min(255, Math.round(planes[channel * area + i])));
      }
    }
    return Image.of(space.format(), shape[3], shape[2], ByteBuffer.wrap(pixels));
  }

  /** Returns where in a pixel each of the model's channels lies. */
  private static int[] channelOffsets(ColorSpace space) {
    return switch (space) {
      case RGB -> new int[] {2, 1, 0};
      case BGR -> new int[] {0, 1, 2};
      case GRAY, GRAY_FLOAT16 -> new int[] {0};
    };
  }
}
