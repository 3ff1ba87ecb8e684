package io.github.coreml4j.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.Image;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Resize;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.plugins.jpeg.JPEGImageWriteParam;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are large enough to be decoded in bands, against ImageIO's decoding of the whole. */
class LargeJpegTest {
  private static final int WIDTH = 1001;
  private static final int HEIGHT = 1603;
  private static final String METADATA = "javax_imageio_jpeg_image_1.0";

  enum Coding {
    STANDARD,
    OPTIMIZED,
    PROGRESSIVE
  }

  /** The sampling is that of brightness, across and down, or 0 for grey. */
  @ParameterizedTest
  @CsvSource({
    "22, 0.9, STANDARD, 0, true",
    "22, 0.9, OPTIMIZED, 0, true",
    "21, 0.3, OPTIMIZED, 0, true",
    "12, 0.7, STANDARD, 0, true",
    "11, 1.0, STANDARD, 0, true",
    "0, 0.9, OPTIMIZED, 0, true",
    "22, 0.9, STANDARD, 63, true",
    "21, 0.9, OPTIMIZED, 1, true",
    "0, 0.9, STANDARD, 4, true",
    "22, 0.9, STANDARD, 101, false",
    "22, 0.9, PROGRESSIVE, 0, false"
  })
  void bandsGiveThePixelsOfTheWhole(
      int sampling, float quality, Coding coding, int restarts, boolean cuttable)
      throws IOException {
    byte[] file = encode(sampling, quality, coding, restarts);

    assertThat(Image.read(file)).isEqualTo(whole(file));
    assertThat(cutsNear(file, 70)).isEqualTo(cuttable);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 63})
  void aTruncatedFileIsRefusedWhereverItEnds(int restarts) throws IOException {
    byte[] file = encode(22, 0.8f, Coding.STANDARD, restarts);
    for (double kept : new double[] {0.01, 0.3, 0.6, 0.8, 0.999}) {
      byte[] part = Arrays.copyOf(file, (int) (file.length * kept));

      assertThatThrownBy(() -> Image.read(part))
          .isInstanceOf(ModelException.class)
          .hasMessageStartingWith("the image: it is a truncated, damaged or unusual JPEG file");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 63})
  void damageIsRefusedOrDecodedAsInTheWhole(int restarts) throws IOException {
    byte[] intact = encode(22, 0.8f, Coding.OPTIMIZED, restarts);
    Random random = new Random(restarts);
    for (int round = 0; round < 24; round++) {
      byte[] file = intact.clone();
      // Every third falls among the tables, and every fourth may make a marker.
      int at = round % 3 == 0 ? 170 + random.nextInt(250) : random.nextInt(file.length);
      file[at] = (byte) (round % 4 == 0 ? 0xff : random.nextInt());
      Image expected;
      try (Decoder decoder = new Decoder(new ByteArrayInputStream(file), Signature.JPEG)) {
        expected = Image.of(decoder.<BufferedImage>run(reader -> reader.read(0)));
      } catch (IOException refusal) {
        assertThatThrownBy(() -> Image.read(file))
            .as("byte %s", at)
            .isInstanceOf(ModelException.class);
        continue;
      }

      assertThat(Image.read(file)).as("byte %s", at).isEqualTo(expected);
    }
  }

  @Test
  void resizingInBandsLeavesNoSeam() {
    byte[] pixels = new byte[WIDTH * HEIGHT];
    new Random(1).nextBytes(pixels);
    Image wide = Image.of(Image.Format.GRAY, WIDTH, HEIGHT, ByteBuffer.wrap(pixels));
    int[] columns = {0, 500, WIDTH - 1};
    ByteBuffer resized = wide.resize(WIDTH, 211, Resize.STRETCH).pixels();

    for (int x : columns) {
      Image column =
          Image.of(Image.Format.GRAY, 1, HEIGHT, ByteBuffer.wrap(pixels).position(x), WIDTH);
      assertThat(Image.of(Image.Format.GRAY, 1, 211, resized.position(x), WIDTH))
          .isEqualTo(column.resize(1, 211, Resize.STRETCH));
    }
  }

  private static Image whole(byte[] file) throws IOException {
    return Image.of(ImageIO.read(new ByteArrayInputStream(file)));
  }

  private static boolean cutsNear(byte[] file, int row) {
    List<JpegSegment> segments = JpegSegment.of(file);
    int start = segments.getLast().end();
    return JpegScan.of(file, segments)
        .filter(scan -> JpegCuts.of(scan, file, start).before(row).row() >= row - 16)
        .isPresent();
  }

  /** Waves of colour, with noise that grows from none at the left to fill whole blocks. */
  private static BufferedImage picture(boolean grey) {
    BufferedImage image =
        new BufferedImage(
            WIDTH, HEIGHT, grey ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR);
    byte[] samples = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
    int channels = grey ? 1 : 3;
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < samples.length; i++) {
      int x = i / channels % WIDTH;
      int y = i / channels / WIDTH;
      samples[i] = (byte) ((x + y * (1 + i % channels)) / 3 + random.nextInt(1 + x / 16));
    }
    return image;
  }

  private static byte[] encode(int sampling, float quality, Coding coding, int restarts)
      throws IOException {
    BufferedImage image = picture(sampling == 0);
    ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
    JPEGImageWriteParam parameters = (JPEGImageWriteParam) writer.getDefaultWriteParam();
    parameters.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
    parameters.setCompressionQuality(quality);
    parameters.setOptimizeHuffmanTables(coding == Coding.OPTIMIZED);
    if (coding == Coding.PROGRESSIVE) {
      parameters.setProgressiveMode(ImageWriteParam.MODE_DEFAULT);
    }
    IIOMetadata metadata =
        writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), parameters);
    IIOMetadataNode tree = (IIOMetadataNode) metadata.getAsTree(METADATA);
    if (sampling > 0) {
      IIOMetadataNode brightness = first(tree, "componentSpec");
      brightness.setAttribute("HsamplingFactor", Integer.toString(sampling / 10));
      brightness.setAttribute("VsamplingFactor", Integer.toString(sampling % 10));
    }
    if (restarts > 0) {
      IIOMetadataNode interval = new IIOMetadataNode("dri");
      interval.setAttribute("interval", Integer.toString(restarts));
      first(tree, "markerSequence").insertBefore(interval, first(tree, "sof"));
    }
    metadata.setFromTree(METADATA, tree);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, metadata), parameters);
    } finally {
      writer.dispose();
    }
    return bytes.toByteArray();
  }

  private static IIOMetadataNode first(IIOMetadataNode tree, String name) {
    return (IIOMetadataNode) tree.getElementsByTagName(name).item(0);
  }
}
