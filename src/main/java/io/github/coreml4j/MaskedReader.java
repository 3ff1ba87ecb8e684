package io.github.coreml4j;

import java.util.Arrays;
import java.util.Map;

/** Feeds a model that learns its position from the width of its mask. */
final class MaskedReader implements TokenReader {
  /** Bounds the mask and the activations of a long prompt. */
  private static final int LONGEST_STEP = 512;

  private final Model model;
  private final Feature ids;
  private final Feature mask;
  private final int capacity;

  MaskedReader(Model model) {
    ModelDescription description = model.description();
    this.model = model;
    this.ids = input(description, 2);
    this.mask = input(description, 4);
    if (description.inputs().size() != 2
        || description.states().isEmpty()
        || !(shapes(mask) instanceof Shapes.Ranged widths)) {
      throw unsuitable(description);
    }
    // The range may be open. A cache has its positions along its last axis or the one before.
    int longest =
        description.states().stream()
            .flatMap(state -> shapes(state).preferred().stream())
            .reduce(0, Math::max);
    this.capacity = Math.min(widths.ranges().get(3).max(), longest);
  }

  private static Feature input(ModelDescription description, int rank) {
    return description.inputs().stream()
        .filter(input ->
            input.type() instanceof FeatureType.Array array
                && array.shapes().preferred().size() == rank)
        .findFirst()
        .orElseThrow(() -> unsuitable(description));
  }

  private static Shapes shapes(Feature array) {
    return ((FeatureType.Array) array.type()).shapes();
  }

  private static ModelException unsuitable(ModelDescription description) {
    return new ModelException(
        ModelException.Stage.INPUT,
        "a conversation needs a state, tokens as (1, count) and a mask as (1, 1, count, a range of"
            + " widths), but the model takes "
            + description.inputs().stream()
                .map(input -> input.name() + ": " + input.type())
                .toList()
            + (description.states().isEmpty() ? " and has no state" : "")
            + ". Call predict with its own inputs instead.");
  }

  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public int longestStep(int past, int waiting) {
    int count = Math.min(waiting, LONGEST_STEP);
    while (count > 0
        && !(shapes(ids).accepts(1, count) && shapes(mask).accepts(1, 1, count, past + count))) {
      count--;
    }
    return count;
  }

  @Override
  public float[] read(int[] tokens, int from, int to, State state) {
    Map<String, Tensor> inputs =
        Map.of(
            ids.name(),
            Tensor.of(Arrays.copyOfRange(tokens, from, to), 1, to - from),
            mask.name(),
            TokenReader.causalMask(from, to - from, to));
    Tensor logits =
        model.predictBlocking(inputs, state).tensor(model.description().outputs().get(0).name());
    // Some models give a row for every token.
    int[] shape = logits.shape();
    int vocabulary = shape[shape.length - 1];
    if (vocabulary == logits.size()) {
      return logits.toFloatArray();
    }
    int last = (logits.size() - vocabulary) * logits.dataType().byteSize();
    return Tensor.of(logits.dataType(), logits.bytes().position(last)).toFloatArray();
  }
}
