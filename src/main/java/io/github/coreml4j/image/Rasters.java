package io.github.coreml4j.image;

import io.github.coreml4j.Image;
import io.github.coreml4j.memory.Float16;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Converts to and from {@link BufferedImage}. Samples are read from the raster, because {@code
 * getRGB} takes grey to be linear and brightens it, and applies colour profiles.
 */
public final class Rasters {
  private Rasters() {}

  public static Bitmap toBitmap(BufferedImage image) {
    ColorModel model = image.getColorModel();
    int space = model.getColorSpace().getType();
    if (space == ColorSpace.TYPE_CMYK) {
      return fromSamples(image, Image.Format.RGB, Rasters::fromInks);
    }
    if (space == ColorSpace.TYPE_GRAY && !model.isAlphaPremultiplied()) {
      return fromGrey(image);
    }
    if (!(model instanceof ComponentColorModel)
        || model.isAlphaPremultiplied()
        || space != ColorSpace.TYPE_RGB
        || model.getColorSpace().equals(ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB))) {
      return fromColors(image);
    }
    if (model.hasAlpha()) {
      return fromSamples(image, Image.Format.BGRA, reordering(2, 1, 0, 3));
    }
    return hasPlainBytes(model)
        ? fromBytes(image, Image.Format.RGB)
        : fromSamples(image, Image.Format.RGB, reordering(0, 1, 2));
  }

  private static Bitmap fromGrey(BufferedImage image) {
    ColorModel model = image.getColorModel();
    if (model.hasAlpha()) {
      return fromSamples(image, Image.Format.BGRA, reordering(0, 0, 0, 1));
    }
    if (model.getComponentSize(0) <= 8) {
      return hasPlainBytes(model)
          ? fromBytes(image, Image.Format.GRAY)
          : fromSamples(image, Image.Format.GRAY, reordering(0));
    }
    Bitmap result = Bitmap.blank(Image.Format.GRAY_FLOAT16, image.getWidth(), image.getHeight());
    ShortBuffer halves = result.halves();
    double white = white(model, 0);
    double[] row = new double[image.getWidth()];
    for (int y = 0; y < image.getHeight(); y++) {
      for (double sample : image.getRaster().getPixels(0, y, row.length, 1, row)) {
        halves.put(Float16.fromDouble(unsigned(sample, model) / white));
      }
    }
    return result;
  }

  private static boolean hasPlainBytes(ColorModel model) {
    return model.getTransferType() == DataBuffer.TYPE_BYTE
        && Arrays.stream(model.getComponentSize()).allMatch(bits -> bits == 8);
  }

  private static Bitmap fromBytes(BufferedImage image, Image.Format format) {
    Bitmap result = Bitmap.blank(format, image.getWidth(), image.getHeight());
    image.getRaster().getDataElements(0, 0, result.width(), result.height(), result.bytes());
    return result;
  }

  /** For palettes and packed pixels, which are sRGB already, and for whatever needs converting. */
  private static Bitmap fromColors(BufferedImage image) {
    int width = image.getWidth();
    Bitmap result = Bitmap.blank(Image.Format.BGRA, width, image.getHeight());
    IntBuffer out = ByteBuffer.wrap(result.bytes()).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    int type = image.getType();
    int[] row = new int[width];
    for (int y = 0; y < image.getHeight(); y++) {
      if (type == BufferedImage.TYPE_INT_RGB || type == BufferedImage.TYPE_INT_ARGB) {
        image.getRaster().getDataElements(0, y, width, 1, row);
        int alpha = type == BufferedImage.TYPE_INT_RGB ? 0xff00_0000 : 0;
        for (int x = 0; x < width; x++) {
          row[x] |= alpha;
        }
      } else if (image.getColorModel() instanceof IndexColorModel palette) {
        image.getRaster().getSamples(0, y, width, 1, 0, row);
        Arrays.setAll(row, x -> palette.getRGB(row[x]));
      } else {
        image.getRGB(0, y, width, 1, row, 0, width);
      }
      out.put(row);
    }
    return result;
  }

  /** Writes one pixel from its bands, each from 0 to 255. */
  private interface PixelWriter {
    void write(byte[] bands, int from, byte[] out, int to);
  }

  private static PixelWriter reordering(int... order) {
    return (bands, from, out, to) -> {
      for (int i = 0; i < order.length; i++) {
        out[to + i] = bands[from + order[i]];
      }
    };
  }

  private static void fromInks(byte[] inks, int from, byte[] out, int to) {
    for (int i = 0; i < 3; i++) {
      out[to + i] = Colors.underInks(inks[from + i] & 0xff, inks[from + 3] & 0xff);
    }
  }

  private static Bitmap fromSamples(BufferedImage image, Image.Format format, PixelWriter writer) {
    Bitmap result = Bitmap.blank(format, image.getWidth(), image.getHeight());
    int count = image.getRaster().getNumBands();
    byte[] bands = new byte[result.width() * count];
    int size = format.byteSize();
    for (int y = 0, to = 0; y < result.height(); y++) {
      readRow(image, y, bands);
      for (int from = 0; from < bands.length; from += count, to += size) {
        writer.write(bands, from, result.bytes(), to);
      }
    }
    return result;
  }

  private static void readRow(BufferedImage image, int y, byte[] bands) {
    ColorModel model = image.getColorModel();
    Raster raster = image.getRaster();
    if (hasPlainBytes(model)) {
      raster.getDataElements(0, y, image.getWidth(), 1, bands);
      return;
    }
    double[] samples = raster.getPixels(0, y, image.getWidth(), 1, (double[]) null);
    int count = raster.getNumBands();
    for (int band = 0; band < count; band++) {
      double white = white(model, band);
      for (int i = band; i < bands.length; i += count) {
        bands[i] = (byte) Colors.level(unsigned(samples[i], model) / white, 255);
      }
    }
  }

  private static double white(ColorModel model, int band) {
    return switch (model.getTransferType()) {
      case DataBuffer.TYPE_FLOAT, DataBuffer.TYPE_DOUBLE -> 1;
      case DataBuffer.TYPE_SHORT -> Short.MAX_VALUE;
      default -> (1L << model.getComponentSize(band)) - 1;
    };
  }

  private static double unsigned(double sample, ColorModel model) {
    return sample < 0 && model.getTransferType() == DataBuffer.TYPE_INT ? sample + 0x1p32 : sample;
  }

  /** Returns an image that shares the bytes of an RGB or grey bitmap. */
  static BufferedImage view(Bitmap bitmap) {
    int size = bitmap.format().byteSize();
    return new BufferedImage(
        new ComponentColorModel(
            ColorSpace.getInstance(size == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
            false,
            false,
            Transparency.OPAQUE,
            DataBuffer.TYPE_BYTE),
        Raster.createInterleavedRaster(
            new DataBufferByte(bitmap.bytes(), bitmap.bytes().length),
            bitmap.width(),
            bitmap.height(),
            bitmap.rowBytes(),
            size,
            IntStream.range(0, size).toArray(),
            null),
        false,
        null);
  }

  public static BufferedImage toBufferedImage(Bitmap bitmap) {
    if (bitmap.format() == Image.Format.GRAY) {
      return image(bitmap, BufferedImage.TYPE_BYTE_GRAY, bitmap.bytes());
    }
    int area = bitmap.area();
    if (bitmap.format() == Image.Format.GRAY_FLOAT16) {
      ShortBuffer halves = bitmap.halves();
      short[] levels = new short[area];
      for (int i = 0; i < area; i++) {
        levels[i] = (short) Colors.level(Float.float16ToFloat(halves.get(i)), 0xffff);
      }
      return image(bitmap, BufferedImage.TYPE_USHORT_GRAY, levels);
    }
    int[] colors = new int[area];
    byte[] bgra = Colors.convert(bitmap, Image.Format.BGRA).bytes();
    ByteBuffer.wrap(bgra).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(colors);
    // ImageIO writes no JPEG of an image whose type has alpha.
    boolean opaque = Arrays.stream(colors).allMatch(color -> color >>> 24 == 255);
    return image(bitmap, opaque ? BufferedImage.TYPE_INT_RGB : BufferedImage.TYPE_INT_ARGB, colors);
  }

  private static BufferedImage image(Bitmap size, int type, Object elements) {
    BufferedImage image = new BufferedImage(size.width(), size.height(), type);
    image.getRaster().setDataElements(0, 0, size.width(), size.height(), elements);
    return image;
  }
}
