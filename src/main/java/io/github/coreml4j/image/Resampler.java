package io.github.coreml4j.image;

import io.github.coreml4j.Image;
import io.github.coreml4j.Resize;
import io.github.coreml4j.memory.Float16;
import java.nio.ShortBuffer;
import java.util.Arrays;

/**
 * Resizes in two passes. For each row of the result, source rows are blended into one line, and
 * that line is then filtered along its length. The first pass meets nearly all of the pixels, and
 * is the one that the JIT compiler can vectorise.
 */
public final class Resampler {
  private Resampler() {}

  /** The size is that of the upright image, and so is the result. */
  public static Bitmap resize(Bitmap source, int width, int height, Resize resize) {
    Bitmap.requireSize(source.format(), width, height);
    Placement place =
        Placement.of(source.uprightWidth(), source.uprightHeight(), width, height, resize);
    // What is kept is centred, so no reversal moves it.
    boolean transposed = source.orientation().transposes;
    Filter across = new Filter(source.width(), transposed ? place.y() : place.x());
    Filter down = new Filter(source.height(), transposed ? place.x() : place.y());
    Bitmap result = Bitmap.blank(source.format(), across.first.length, down.first.length);
    if (source.format() == Image.Format.GRAY_FLOAT16) {
      filterHalves(source, across, down, result);
    } else {
      filterBytes(source, across, down, result);
    }
    return pad(result.storedAs(source.orientation()).upright(), place);
  }

  private static void filterBytes(Bitmap source, Filter across, Filter down, Bitmap result) {
    int channels = source.format().byteSize();
    int left = across.first[0];
    Bands.share(
        result.height(),
        source.area(),
        (from, to) -> {
          RowBlender rows = new RowBlender(source, left * channels, across.end() * channels);
          for (int y = from; y < to; y++) {
            float[] line = rows.blend(down.first[y], down.weights[y]);
            filterLine(line, across, channels, result.bytes(), y * result.rowBytes());
          }
        });
  }

  private static void filterLine(float[] line, Filter across, int channels, byte[] out, int to) {
    int left = across.first[0];
    for (int x = 0; x < across.first.length; x++) {
      int from = (across.first[x] - left) * channels;
      float[] weights = across.weights[x];
      if (channels > 1) {
        weighColor(line, from, channels, weights, out, to);
        to += 3;
      }
      // Grey and alpha are each a pixel's last channel.
      if (channels != 3) {
        out[to++] = (byte) (weigh(line, from + channels - 1, channels, weights) + 0.5f);
      }
    }
  }

  /** Three sums in one loop take no longer than one, which only waits for its own additions. */
  private static void weighColor(
      float[] line, int from, int step, float[] weights, byte[] out, int to) {
    float first = 0.5f;
    float second = 0.5f;
    float third = 0.5f;
    for (float weight : weights) {
      first += weight * line[from];
      second += weight * line[from + 1];
      third += weight * line[from + 2];
      from += step;
    }
    out[to] = (byte) first;
    out[to + 1] = (byte) second;
    out[to + 2] = (byte) third;
  }

  private static void filterHalves(Bitmap source, Filter across, Filter down, Bitmap result) {
    ShortBuffer in = source.halves();
    ShortBuffer out = result.halves();
    float[] line = new float[source.width()];
    for (int y = 0; y < result.height(); y++) {
      Arrays.fill(line, 0);
      int from = down.first[y] * line.length;
      for (float weight : down.weights[y]) {
        for (int x = 0; x < line.length; x++) {
          line[x] += weight * Float.float16ToFloat(in.get(from++));
        }
      }
      for (int x = 0; x < result.width(); x++) {
        out.put(Float16.fromDouble(weigh(line, across.first[x], 1, across.weights[x])));
      }
    }
  }

  private static float weigh(float[] line, int from, int step, float[] weights) {
    float sum = 0;
    for (int k = 0; k < weights.length; k++) {
      sum += weights[k] * line[from + k * step];
    }
    return sum;
  }

  private static Bitmap pad(Bitmap content, Placement place) {
    if (content.width() == place.x().total() && content.height() == place.y().total()) {
      return content;
    }
    Bitmap padded = Bitmap.blank(content.format(), place.x().total(), place.y().total());
    if (content.format() == Image.Format.BGRA) {
      for (int alpha = 3; alpha < padded.bytes().length; alpha += 4) {
        padded.bytes()[alpha] = Colors.OPAQUE;
      }
    }
    int margin = place.x().offset() * content.format().byteSize();
    for (int y = 0; y < content.height(); y++) {
      System.arraycopy(
          content.bytes(),
          y * content.rowBytes(),
          padded.bytes(),
          (place.y().offset() + y) * padded.rowBytes() + margin,
          content.rowBytes());
    }
    return padded;
  }
}
