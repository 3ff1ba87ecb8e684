import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import io.github.coreml4j.Conversation;
import io.github.coreml4j.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Streams a chat model's answer, or compares sentences by their embeddings. */
public class Text {
  private static final int LONGEST_ANSWER = 200;

  public static void main(String[] arguments) throws IOException {
    if (arguments.length < 4 || !List.of("answer", "compare").contains(arguments[0])) {
      System.err.println("usage: Text answer MODEL tokenizer.json QUESTION");
      System.err.println("       Text compare MODEL tokenizer.json SENTENCE SENTENCE...");
      System.exit(2);
    }
    // Otherwise the tokenizer library reports its use, and downloads a build for any GPU it finds.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("RUST_FLAVOR", "cpu");
    List<String> texts = List.of(arguments).subList(3, arguments.length);
    try (Model model = Model.load(Path.of(arguments[1]));
        HuggingFaceTokenizer tokenizer = HuggingFaceTokenizer.newInstance(Path.of(arguments[2]))) {
      if (arguments[0].equals("answer")) {
        answer(model, tokenizer, String.join(" ", texts));
      } else {
        compare(model, tokenizer, texts);
      }
    }
  }

  private static void answer(Model model, HuggingFaceTokenizer tokenizer, String question) {
    String turn = "<|im_start|>user\n" + question + "<|im_end|>\n<|im_start|>assistant\n";
    long end = tokenizer.encode("<|im_end|>").getIds()[0];
    List<Integer> waiting = new ArrayList<>();
    try (Conversation chat = Conversation.start(model)) {
      chat.generate(tokenizer.encode(turn).getIds())
          .limit(LONGEST_ANSWER)
          .takeWhile(token -> token != end)
          .forEach(token -> {
            waiting.add(token);
            String text = tokenizer.decode(waiting.stream().mapToLong(id -> id).toArray());
            // A token may end in the middle of a character.
            if (!text.endsWith("\uFFFD")) {
              System.out.print(text);
              waiting.clear();
            }
          });
    }
    System.out.println();
  }

  /** Prints how close in meaning each sentence is to the first. */
  private static void compare(Model model, HuggingFaceTokenizer tokenizer, List<String> sentences) {
    List<float[]> embeddings =
        model
            .predictAll(sentences.stream().map(tokenizer::encode).map(Text::inputs).toList())
            .join()
            .stream()
            .map(prediction -> prediction.tensor("embedding").toFloatArray())
            .toList();
    for (int i = 1; i < sentences.size(); i++) {
      double cosine = dot(embeddings.get(0), embeddings.get(i));
      System.out.printf(Locale.ROOT, "%5.2f  %s%n", cosine, sentences.get(i));
    }
  }

  private static Map<String, long[][]> inputs(Encoding tokens) {
    return Map.of(
        "ids", new long[][] {tokens.getIds()}, "mask", new long[][] {tokens.getAttentionMask()});
  }

  /** The model's embeddings have length 1. */
  private static double dot(float[] a, float[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
  }
}
