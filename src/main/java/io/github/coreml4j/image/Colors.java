package io.github.coreml4j.image;

import io.github.coreml4j.Image;
import io.github.coreml4j.memory.Float16;
import java.nio.ShortBuffer;

/** Converts between pixel formats. */
public final class Colors {
  static final byte OPAQUE = (byte) 255;

  private Colors() {}

  public static Bitmap convert(Bitmap source, Image.Format format) {
    if (source.format() == format) {
      return source;
    }
    Bitmap result = Bitmap.blank(format, source.width(), source.height());
    if (format == Image.Format.GRAY_FLOAT16) {
      toHalves(convert(source, Image.Format.GRAY).bytes(), result.halves());
    } else if (source.format() != Image.Format.GRAY_FLOAT16) {
      convertBytes(source, result);
    } else if (format == Image.Format.GRAY) {
      toBytes(source.halves(), result.bytes());
    } else {
      convertBytes(convert(source, Image.Format.GRAY), result);
    }
    return result.storedAs(source.orientation());
  }

  private static void toHalves(byte[] greys, ShortBuffer halves) {
    for (byte grey : greys) {
      halves.put(Float16.fromDouble((grey & 0xff) / 255.0));
    }
  }

  private static void toBytes(ShortBuffer halves, byte[] greys) {
    for (int i = 0; i < greys.length; i++) {
      greys[i] = (byte) level(Float.float16ToFloat(halves.get(i)), 255);
    }
  }

  /** Scales a value from 0 to 1 to a whole number up to {@code white}. NaN is black. */
  static int level(double value, int white) {
    return (int) Math.round(Math.clamp(value, 0, 1) * white);
  }

  private static void convertBytes(Bitmap source, Bitmap result) {
    byte[] in = source.bytes();
    byte[] out = result.bytes();
    int inSize = source.format().byteSize();
    int outSize = result.format().byteSize();
    int green = inSize == 1 ? 0 : 1;
    int red = redOffset(source.format());
    int blue = 2 * green - red;
    int outRed = redOffset(result.format());
    for (int from = 0, to = 0; from < in.length; from += inSize, to += outSize) {
      if (outSize == 1) {
        out[to] = luma(in[from + red], in[from + green], in[from + blue]);
      } else {
        out[to + outRed] = in[from + red];
        out[to + 1] = in[from + green];
        out[to + 2 - outRed] = in[from + blue];
        if (outSize == 4) {
          out[to + 3] = OPAQUE;
        }
      }
    }
  }

  private static int redOffset(Image.Format format) {
    return format == Image.Format.BGR || format == Image.Format.BGRA ? 2 : 0;
  }

  /** ITU-R BT.601, in 16-bit fixed point. */
  private static byte luma(byte red, byte green, byte blue) {
    return (byte)
        ((19_595 * (red & 0xff) + 38_470 * (green & 0xff) + 7_471 * (blue & 0xff) + 0x8000) >> 16);
  }

  /** Returns the light that a coloured ink and the black ink leave, each from 0 to 255. */
  static byte underInks(int color, int black) {
    return (byte) (((255 - color) * (255 - black) + 127) / 255);
  }
}
