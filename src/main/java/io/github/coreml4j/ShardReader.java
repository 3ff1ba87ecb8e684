package io.github.coreml4j;

import java.util.Arrays;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Feeds a {@code .milshards} bundle, whose every prediction takes the same number of tokens. */
final class ShardReader implements TokenReader {
  private final Model model;
  private final ShardManifest manifest;

  ShardReader(Model model, ShardManifest manifest) {
    this.model = model;
    this.manifest = manifest;
    if (!manifest.embeds()
        || manifest.layerShards().isEmpty()
        || manifest.headShards().isEmpty()
        || manifest.sequenceLength() < 1
        || manifest.capacity() < manifest.sequenceLength()
        || !(manifest.ropeTheta() > 0)) {
      throw new ModelException(
          ModelException.Stage.INPUT,
          "a conversation needs a bundle with layers and heads, and with \"embed\", \"seq\","
              + " \"max_kv\" and \"rope_theta\" in its manifest. Call predict with this one's own"
              + " inputs instead.");
    }
    requireAgreement("cos", "head_dim", manifest.headWidth());
    requireAgreement("mask", "max_kv", manifest.capacity());
  }

  /** The manifest sizes what is made for each step, so a slip in it must not get that far. */
  private void requireAgreement(String input, String field, int width) {
    FeatureType type = model.description().input(input).type();
    if (!(type instanceof FeatureType.Array array
        && array.shapes().accepts(1, 1, manifest.sequenceLength(), width))) {
      throw new ModelException(
          ModelException.Stage.INPUT,
          "manifest.json has \"seq\": %s and \"%s\": %s, but the parts take \"%s\" as %s. Correct the manifest."
              .formatted(manifest.sequenceLength(), field, width, input, type));
    }
  }

  @Override
  public int capacity() {
    return manifest.capacity();
  }

  @Override
  public int longestStep(int past, int waiting) {
    return Math.min(waiting, manifest.sequenceLength());
  }

  /** A short step is padded, which later steps overwrite, or at the cache's end starts earlier. */
  @Override
  public float[] read(int[] tokens, int from, int to, State state) {
    int count = manifest.sequenceLength();
    int start = Math.min(from, capacity() - count);
    int[] ids = Arrays.copyOf(Arrays.copyOfRange(tokens, start, to), count);
    Map<String, Tensor> inputs =
        Map.of(
            "ids", Tensor.of(ids, 1, count),
            "cos", angles(start, Math::cos),
            "sin", angles(start, Math::sin),
            "mask", TokenReader.causalMask(start, count, capacity()),
            "pos", Tensor.of(new int[] {start}));
    float[] all = model.predictBlocking(inputs, state).tensor("logits").toFloatArray();
    float[] logits = new float[all.length / count];
    for (int token = 0; token < logits.length; token++) {
      logits[token] = all[token * count + to - 1 - start];
    }
    return logits;
  }

  /** Each half of a row has the same angles, as in Llama. */
  private Tensor angles(int start, DoubleUnaryOperator function) {
    int width = manifest.headWidth();
    double[] values = new double[manifest.sequenceLength() * width];
    Arrays.setAll(
        values,
        i -> {
          double period =
              Math.pow(manifest.ropeTheta(), 2.0 * (i % Math.max(width / 2, 1)) / width);
          int position = start + i / width;
          return function.applyAsDouble(position / period);
        });
    return Tensor.of(values, 1, 1, manifest.sequenceLength(), width);
  }
}
