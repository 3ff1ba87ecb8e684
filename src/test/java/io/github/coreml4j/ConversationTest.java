package io.github.coreml4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A small Llama against what Transformers computed for the same tokens. */
class ConversationTest {
  private static final double ERROR = 2e-2;

  private static Model load(String fixture, String... functions) {
    ModelOptions.Builder options = ModelOptions.builder().engine(Engine.PORTABLE);
    if (functions.length > 0) {
      options.functions(functions[0], Arrays.copyOfRange(functions, 1, functions.length));
    }
    return Model.load(Fixtures.model(fixture), options.build());
  }

  private static int[] ids(String fixture, int step) {
    return ((Tensor) Fixtures.step(fixture, "inputs", step).get("ids")).toIntArray();
  }

  private static float[] logits(String fixture, int step) {
    return ((Tensor) Fixtures.step(fixture, "expected", step).get("logits")).toFloatArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"prompt", "decode", "prompt decode"})
  void eachFunctionAndBothTogetherGiveTransformersLogits(String names) {
    String[] functions = names.split(" ", -1);
    try (Model model = load("llama-functions", functions);
        Conversation text =
            Conversation.start(model, model.function(functions[functions.length - 1]))) {
      for (int step = 0; step < 5; step++) {
        assertThat(text.feed(ids("llama-functions", step)))
            .containsExactly(logits("llama-functions", step), within((float) ERROR));
      }
      assertThat(text.length()).isEqualTo(text.capacity()).isEqualTo(16);
      assertThatThrownBy(() -> text.feed(1))
          .hasMessageContaining("cannot append 1 tokens to the 16 in a cache of 16");
    }
  }

  /** The bundle takes three tokens a step, so these are padded, split or started early. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7, 15})
  void aBundleTakesTokensInAnyPortions(int portion) {
    int[] tokens =
        IntStream.range(0, 5).flatMap(step -> Arrays.stream(ids("llama-shards", step))).toArray();
    try (Model model = load("llama-shards");
        Conversation text = Conversation.start(model)) {
      for (int from = 0; from < tokens.length; from += portion) {
        int last = Math.min(from + portion, tokens.length) - 1;
        float[] got = text.feed(Arrays.copyOfRange(tokens, from, last + 1));
        float[] expected = logits("llama-shards", last / 3);
        for (int token = 0; token < got.length; token++) {
          assertThat((double) got[token]).isCloseTo(expected[3 * token + last % 3], within(ERROR));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"llama-functions", "llama-shards"})
  void eightInterleavedConversationsEachEqualTheirSoloRun(String fixture) {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try (Model model = load(fixture)) {
      IntFunction<int[]> generate =
          seed -> {
            try (Conversation text = Conversation.start(model)) {
              return text.generate(seed, 2 * seed, 7).toArray();
            }
          };
      List<int[]> solo = IntStream.range(0, 8).mapToObj(generate).toList();
      List<CompletableFuture<int[]>> together =
          IntStream.range(0, 8)
              .mapToObj(seed -> CompletableFuture.supplyAsync(() -> generate.apply(seed), threads))
              .toList();

      assertThat(solo.stream().map(Arrays::toString).distinct()).hasSizeGreaterThan(1);
      for (int seed = 0; seed < 8; seed++) {
        assertThat(Fixtures.await(together.get(seed))).hasSize(14).isEqualTo(solo.get(seed));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void generatesNoFurtherThanItIsAskedAndCanRewind() {
    try (Model model = load("llama-functions");
        Conversation text = Conversation.start(model)) {
      int[] tokens = text.generate(1, 2).limit(4).toArray();
      assertThat(text.length()).isEqualTo(5);

      text.rewind(2);
      assertThat(text.generate(tokens[0]).limit(3))
          .containsExactly(tokens[1], tokens[2], tokens[3]);
    }
  }

  @Test
  void aTokenOutsideTheVocabularyFailsUntilTheTextStartsAgain() {
    try (Model model = load("llama-functions");
        Conversation text = Conversation.start(model)) {
      assertThatThrownBy(() -> text.feed(48)).isInstanceOf(ModelException.class);

      text.rewind(0);
      assertThat(text.feed(ids("llama-functions", 0)))
          .containsExactly(logits("llama-functions", 0), within((float) ERROR));
    }
  }

  @ParameterizedTest
  @CsvSource({"head_dim, 1, cos", "head_dim, 0, cos", "seq, 2, cos", "max_kv, 2000000000, mask"})
  void refusesAManifestThatDisagreesWithItsParts(
      String field, int value, String input, @TempDir Path folder) throws IOException {
    Path bundle = Fixtures.copy("llama-shards", folder);
    Fixtures.editManifest(bundle, manifest -> manifest.addProperty(field, value));

    try (Model model = Model.load(bundle, ModelOptions.builder().engine(Engine.PORTABLE).build())) {
      assertThatThrownBy(() -> Conversation.start(model).feed(1))
          .isInstanceOf(ModelException.class)
          .hasMessageContainingAll(field, input, "manifest.json");
    }
  }

  @ParameterizedTest
  @CsvSource({"accumulator, 'takes [x: float32[4]]'", "shards, 'a bundle with layers and heads'"})
  void refusesAModelOfAnotherForm(String fixture, String words) {
    try (Model model = load(fixture)) {
      assertThatThrownBy(() -> Conversation.start(model)).hasMessageContaining(words);
    }
  }
}
