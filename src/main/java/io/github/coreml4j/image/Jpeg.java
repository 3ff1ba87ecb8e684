package io.github.coreml4j.image;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Image;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import javax.imageio.ImageReadParam;

/** Steers the JDK's JPEG decoder around its slow paths, and around the files that it misreads. */
final class Jpeg {
  private static final int TRANSFORM_OFFSET = 11;
  private static final int YCCK = 2;

  /** The rows above a pixel whose colour is blended into its own. */
  private static final int BLENDED_ROWS = 2;

  /** The most rows of units that a band may decode only to get to its own. */
  private static final int MAX_RUN_UP = 16;

  private final byte[] file;
  private final int scanStart;
  private final byte[] header;
  private final List<JpegSegment> segments;

  /** Drops a colour profile. The decoder would apply it, which is slow, and fail on a bad one. */
  Jpeg(byte[] file) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    int from = 0;
    for (JpegSegment segment : JpegSegment.of(file)) {
      int to = segment.marker() == JpegSegment.PROFILE ? segment.start() : segment.end();
      kept.write(file, from, to - from);
      from = segment.end();
    }
    this.file = file;
    this.scanStart = from;
    this.header = kept.toByteArray();
    this.segments = JpegSegment.of(header);
  }

  InputStream open() {
    return joined(header, scanStart);
  }

  private InputStream joined(byte[] head, int offset) {
    return new SequenceInputStream(
        new ByteArrayInputStream(head),
        new ByteArrayInputStream(file, offset, file.length - offset));
  }

  /** Takes a decoder on what {@link #open} gave. */
  Bitmap decode(Decoder whole, int width, int height) throws IOException {
    int components = field(JpegSegment::startsFrame, JpegSegment.COMPONENTS_OFFSET);
    if (components == 4) {
      return whole.run(reader -> fromInks(reader.readRaster(0, null)));
    }
    if (components != 1 && components != 3) {
      return whole.bitmap();
    }
    Image.Format format = components == 1 ? Image.Format.GRAY : Image.Format.RGB;
    Bitmap result = whole.run(_ -> Bitmap.blank(format, width, height));
    Optional<JpegScan> scan =
        Bands.pay(result.area()) ? JpegScan.of(header, segments) : Optional.empty();
    int done = scan.isPresent() ? decodeBands(scan.get(), result) : 0;
    if (done < height) {
      decodeRows(whole, 0, result, done, height);
    }
    return result;
  }

  /**
   * Gives each band to a decoder of its own, as a file that starts a little above it. The pixels
   * are those that one decoder would make. Returns the first row that had no such start.
   */
  private int decodeBands(JpegScan scan, Bitmap result) throws IOException {
    JpegCuts cuts = JpegCuts.of(scan, file, scanStart);
    AtomicInteger firstLeft = new AtomicInteger(result.height());
    try {
      Bands.share(
          result.height(),
          result.area(),
          (from, to) -> {
            int needed = Math.max(0, from - BLENDED_ROWS) / scan.rowHeight();
            JpegCuts.Cut cut = cuts.before(needed);
            if (needed - cut.row() > MAX_RUN_UP) {
              firstLeft.accumulateAndGet(from, Math::min);
              return;
            }
            int top = cut.row() * scan.rowHeight();
            try (Decoder band = new Decoder(open(cut, result.height() - top), Signature.JPEG)) {
              decodeRows(band, top, result, from, to);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    return firstLeft.get();
  }

  private InputStream open(JpegCuts.Cut cut, int height) {
    byte[] head =
        ByteBuffer.allocate(header.length + cut.lead().length).put(header).put(cut.lead()).array();
    segments.stream()
        .filter(JpegSegment::startsFrame)
        .forEach(frame -> frame.contents(head).putChar(JpegSegment.HEIGHT_OFFSET, (char) height));
    return joined(head, cut.offset());
  }

  /**
   * The decoder's first row is {@code top}. In its own order of channels, rows are copied whole.
   */
  private static void decodeRows(Decoder decoder, int top, Bitmap result, int from, int to)
      throws IOException {
    decoder.run(reader -> {
      ImageReadParam parameters = reader.getDefaultReadParam();
      parameters.setSourceRegion(new Rectangle(0, from - top, result.width(), to - from));
      parameters.setDestination(Rasters.view(result));
      parameters.setDestinationOffset(new Point(0, from));
      return reader.read(0, parameters);
    });
  }

  /** Inks are stored inverted, as Photoshop began it. YCCK holds the first three as a colour. */
  private Bitmap fromInks(Raster raster) {
    boolean ycck =
        field(segment -> segment.marker() == JpegSegment.ADOBE, TRANSFORM_OFFSET) == YCCK;
    Bitmap result = Bitmap.blank(Image.Format.RGB, raster.getWidth(), raster.getHeight());
    int[] row = new int[4 * result.width()];
    for (int y = 0, to = 0; y < result.height(); y++) {
      raster.getPixels(0, y, result.width(), 1, row);
      for (int at = 0; at < row.length; at += 4) {
        for (int i = 0; i < 3; i++) {
          int ink = ycck ? fromYcc(row, at, i) : 255 - row[at + i];
          result.bytes()[to++] = Colors.underInks(ink, 255 - row[at + 3]);
        }
      }
    }
    return result;
  }

  private static int fromYcc(int[] samples, int at, int channel) {
    int blue = samples[at + 1] - 128;
    int red = samples[at + 2] - 128;
    double difference =
        switch (channel) {
          case 0 -> 1.402 * red;
          case 1 -> -0.344136 * blue - 0.714136 * red;
          default -> 1.772 * blue;
        };
    return Colors.level((samples[at] + difference) / 255, 255);
  }

  /** Returns a byte of the first such segment that has it, or 0. */
  private int field(Predicate<JpegSegment> kind, int offset) {
    return segments.stream()
        .filter(kind)
        .map(segment -> segment.contents(header))
        .filter(contents -> contents.limit() > offset)
        .mapToInt(contents -> contents.get(offset))
        .findFirst()
        .orElse(0);
  }
}
