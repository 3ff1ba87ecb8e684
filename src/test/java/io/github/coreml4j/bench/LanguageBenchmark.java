package io.github.coreml4j.bench;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import io.github.coreml4j.Conversation;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.testing.Continuation;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.HashMap;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One token of greedy decoding, at each of the 128 positions after a short prompt in turn. */
public class LanguageBenchmark {
  static final int STEPS = 128;

  /** Rounding activations to 8 bits may change a choice that is closer than this. */
  private static final double CLEAR_MARGIN = 1;

  private static final int CHECKED_STEPS = 16;

  /** A text that is continued over and over. */
  abstract static class Decoding {
    private int[] prompt = {};
    private int first;
    private int token;
    private int length;

    /** Puts tokens at a position, forgetting any later ones, and returns the likeliest next. */
    abstract int next(int position, int... tokens) throws OrtException;

    /** Fails unless the model makes PyTorch's choices, wherever those are clear. */
    final void start(String file) throws OrtException {
      Continuation expected =
          Continuation.withWeights(file.startsWith("int") ? file.substring(0, 4) : "float32")
              .get(0);
      prompt = expected.prompt();
      first = next(0, prompt);
      token = first;
      for (int step = 0; step < CHECKED_STEPS; step++) {
        if (token != expected.tokens()[step] && expected.margins()[step] > CLEAR_MARGIN) {
          throw new IllegalStateException(
              file + " chose another token at step " + step + ", so timing it would mean nothing");
        }
        token = next(prompt.length + step, expected.tokens()[step]);
      }
      length = prompt.length + CHECKED_STEPS;
    }

    final int step() throws OrtException {
      if (length == prompt.length + STEPS) {
        length = prompt.length;
        token = first;
      }
      token = next(length++, token);
      return token;
    }
  }

  @State(Scope.Benchmark)
  public static class Ours extends Decoding {
    @Param("int4.mlpackage")
    public String file;

    @Param("FULL")
    public Precision precision;

    private Model model;
    private Conversation text;

    @Setup
    public void load() throws OrtException {
      ModelOptions.Builder options = ModelOptions.builder().precision(precision);
      boolean functions = file.contains("functions");
      if (functions) {
        options.functions("prompt", "decode");
      }
      model = Model.load(Continuation.file(file), options.build());
      text = Conversation.start(model, functions ? model.function("decode") : model);
      start(file);
    }

    @Override
    int next(int position, int... tokens) {
      text.rewind(position);
      return Conversation.likeliest(text.feed(tokens));
    }

    @TearDown
    public void close() {
      model.close();
    }
  }

  /** ONNX Runtime's own cache: each layer's past and present are one buffer. */
  @State(Scope.Benchmark)
  public static class Theirs extends Decoding {
    @Param("int4.onnx")
    public String file;

    private final Map<String, OnnxTensor> inputs = new HashMap<>();
    private final Map<String, OnnxTensor> outputs = new HashMap<>();
    private final IntBuffer last = ints(1);
    private final IntBuffer total = ints(1);
    private IntBuffer ids = ints(0);
    private OrtSession session;
    private FloatBuffer logits;
    private float[] scores;

    @Setup
    public void load() throws OrtException {
      session =
          Peer.open(Continuation.file(file), Runtime.getRuntime().availableProcessors(), false);
      for (NodeInfo output : session.getOutputInfo().values()) {
        TensorInfo type = (TensorInfo) output.getInfo();
        FloatBuffer memory = Peer.floats((int) type.getNumElements());
        outputs.put(output.getName(), Peer.over(memory, type.getShape()));
        if (output.getName().equals("logits")) {
          logits = memory;
          scores = new float[memory.capacity()];
        } else {
          inputs.put(output.getName().replace("present", "past"), outputs.get(output.getName()));
        }
      }
      inputs.put("last", OnnxTensor.createTensor(Peer.ENVIRONMENT, last, new long[] {1}));
      inputs.put("total", OnnxTensor.createTensor(Peer.ENVIRONMENT, total, new long[0]));
      start(file);
    }

    private static IntBuffer ints(int count) {
      return ByteBuffer.allocateDirect(count * Integer.BYTES)
          .order(ByteOrder.nativeOrder())
          .asIntBuffer();
    }

    @Override
    int next(int position, int... tokens) throws OrtException {
      if (ids.capacity() != tokens.length) {
        ids = ints(tokens.length);
        long[] shape = {1, tokens.length};
        inputs.put("ids", OnnxTensor.createTensor(Peer.ENVIRONMENT, ids, shape));
      }
      ids.put(0, tokens);
      last.put(0, position + tokens.length - 1);
      total.put(0, position + tokens.length);
      session.run(inputs, outputs).close();
      logits.get(0, scores);
      return Conversation.likeliest(scores);
    }

    @TearDown
    public void close() throws OrtException {
      session.close();
    }
  }

  @Benchmark
  public int ours(Ours ours) throws OrtException {
    return ours.step();
  }

  @Benchmark
  public int theirs(Theirs theirs) throws OrtException {
    return theirs.step();
  }

  /** Prints the resident bytes of a process that has decoded with a file, at a precision. */
  public static void main(String[] arguments) throws OrtException {
    Decoding decoding;
    if (arguments[0].endsWith(".onnx")) {
      Theirs theirs = new Theirs();
      theirs.file = arguments[0];
      theirs.load();
      decoding = theirs;
    } else {
      Ours ours = new Ours();
      ours.file = arguments[0];
      ours.precision = Precision.valueOf(arguments[1]);
      ours.load();
      decoding = ours;
    }
    for (int step = 0; step < STEPS; step++) {
      decoding.step();
    }
    try {
      System.gc();
      System.out.print(NativeMemory.residentBytes());
    } finally {
      Reference.reachabilityFence(decoding);
    }
  }
}
