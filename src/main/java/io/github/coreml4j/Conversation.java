package io.github.coreml4j;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One text that a language model reads and continues. It owns a {@link State} for the key-value
 * cache, and makes the masks, positions and rotary tables that the model takes.
 *
 * <pre>{@code
 * try (Conversation chat = Conversation.start(model)) {
 *   chat.generate(prompt).limit(100).takeWhile(token -> token != end).forEach(print);
 * }
 * }</pre>
 *
 * <p>It suits a {@code .milshards} bundle that takes {@code ids}, and a stateful model whose inputs
 * are int32 tokens as (1, count) and an additive mask as (1, 1, count, tokens so far).
 *
 * <p>Not thread-safe, but a model serves any number of conversations at once.
 */
public final class Conversation implements AutoCloseable {
  private final List<TokenReader> readers;
  private final State state;
  private final int[] tokens;
  private int length;

  private Conversation(List<TokenReader> readers, Model model) {
    this.readers = readers;
    this.tokens = new int[readers.stream().mapToInt(TokenReader::capacity).min().orElseThrow()];
    this.state = model.newState();
  }

  /**
   * Starts an empty text.
   *
   * @param functions more functions of the model. Each step goes to the one that takes the most of
   *     the waiting tokens, or to the last of those
   * @throws ModelException if the model has neither form
   */
  public static Conversation start(Model model, Model... functions) {
    return new Conversation(
        Stream.concat(Stream.of(model), Stream.of(functions)).map(TokenReader::of).toList(), model);
  }

  /**
   * Appends tokens, and returns the logits of the one to follow.
   *
   * @throws ModelException if there are none, or more than the cache has room for
   */
  public float[] feed(int... more) {
    if (more.length == 0 || more.length > capacity() - length) {
      throw new ModelException(
          ModelException.Stage.INPUT,
          "cannot append %s tokens to the %s in a cache of %s. Give at least one, and rewind to make room."
              .formatted(more.length, length, capacity()));
    }
    System.arraycopy(more, 0, tokens, length, more.length);
    int end = length + more.length;
    float[] logits = {};
    for (int next = length; next < end; ) {
      TokenReader reader = readerOf(next, end);
      int count = reader.longestStep(next, end - next);
      logits = reader.read(tokens, next, next + count, state);
      next += count;
    }
    length = end;
    return logits;
  }

  private TokenReader readerOf(int next, int end) {
    TokenReader best = readers.get(0);
    for (TokenReader reader : readers) {
      if (reader.longestStep(next, end - next) >= best.longestStep(next, end - next)) {
        best = reader;
      }
    }
    if (best.longestStep(next, end - next) == 0) {
      throw new ModelException(
          ModelException.Stage.INPUT,
          "the model takes no step of at most %s tokens after %s. Start with a function that does, too."
              .formatted(end - next, next));
    }
    return best;
  }

  /** Appends a prompt, and continues it with the likeliest tokens. */
  public IntStream generate(int... prompt) {
    return generate(prompt, Conversation::likeliest);
  }

  /** Does as {@link #generate(int...)}, with the tokens as most tokenizers give them. */
  public IntStream generate(long[] prompt) {
    return generate(Arrays.stream(prompt).mapToInt(Math::toIntExact).toArray());
  }

  /**
   * Appends a prompt, and continues it with the tokens that a function chooses from the logits. The
   * stream ends when the cache is full.
   *
   * <p>A token is appended only when the next is asked for. To go on after the last one that was
   * taken, begin the next prompt with it.
   */
  public IntStream generate(int[] prompt, ToIntFunction<float[]> choose) {
    int first = choose.applyAsInt(feed(prompt));
    return IntStream.iterate(first, token -> choose.applyAsInt(feed(token)))
        .limit(capacity() - length + 1L);
  }

  /** Returns the index of the first largest logit. */
  public static int likeliest(float[] logits) {
    int best = 0;
    float largest = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < logits.length; i++) {
      if (logits[i] > largest) {
        largest = logits[i];
        best = i;
      }
    }
    return best;
  }

  /** Returns how many tokens have been appended. */
  public int length() {
    return length;
  }

  /** Returns how many tokens the cache holds. */
  public int capacity() {
    return tokens.length;
  }

  /**
   * Forgets all but the first tokens. After a prediction has failed, only 0 makes the conversation
   * usable again.
   *
   * @throws IndexOutOfBoundsException if there are not that many
   */
  public void rewind(int kept) {
    length = Objects.checkIndex(kept, length + 1);
    if (kept == 0) {
      state.reset();
    }
  }

  /** Frees the cache. The model stays open. */
  @Override
  public void close() {
    state.close();
  }
}
