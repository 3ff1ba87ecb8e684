package io.github.coreml4j.ort;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Steering;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.Map;

/** A graph compiled once, for all its shapes, into an ONNX Runtime session. */
final class OrtExecutable implements Executable {
  /** Finding a memory pattern takes time for each pair of live values, as states' updates are. */
  private static final int MAX_PATTERNED_WRITES = 256;

  private final OrtSession session;
  private final int inputCount;
  private final List<TensorType> outputTypes;
  private final Map<String, Integer> inPlace;
  private final SizeForecast forecast;
  private final boolean shapesRepeat;
  private final int concurrency;

  private OrtExecutable(
      OrtSession session, Graph graph, OnnxWriter.Written written, int concurrency) {
    this.session = session;
    this.inPlace = written.inPlace();
    this.forecast = written.forecast();
    this.inputCount = graph.inputs().size();
    this.outputTypes = graph.outputs().stream().map(Value::type).toList();
    this.shapesRepeat = Steering.followsInputShapes(graph);
    this.concurrency = concurrency;
  }

  /**
   * The session gets a copy of the constants, so the result needs nothing of the graph.
   *
   * @param threads how many compute one run, the caller's included
   * @param whole whether no other threads compute for the model after a run
   */
  static OrtExecutable compile(
      Graph graph, Precision precision, int threads, int concurrency, boolean whole) {
    OrtEnvironment environment = OrtRuntime.ENVIRONMENT;
    try (Initializers initializers = new Initializers();
        OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      OnnxWriter.Written written = OnnxWriter.write(graph, initializers, precision);
      initializers.addTo(options);
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
      options.addConfigEntry("optimization.disable_specified_optimizers", unsafeOptimizers(graph));
      options.setIntraOpNumThreads(threads);
      // By default its idle threads spin for so long that they slow whatever the caller does next.
      options.addConfigEntry("session.intra_op.spin_duration_us", "1000");
      if (!whole) {
        options.addConfigEntry("session.force_spinning_stop", "1");
      }
      // Failures reach the caller as exceptions, and need not go to standard error too.
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      // A pattern is kept for every shape ever seen, which would grow without bound.
      options.setMemoryPatternOptimization(
          graph.isStatic() && written.inPlace().size() <= MAX_PATTERNED_WRITES);
      // Steps on a state are small and many: the system's allocator is quicker for them than the
      // arena, and gives back what a long prompt took.
      options.setCPUArenaAllocator(written.inPlace().isEmpty());
      return new OrtExecutable(
          environment.createSession(written.model().toByteArray(), options),
          graph,
          written,
          concurrency);
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.LOAD, e);
    }
  }

  /**
   * The first turns zeros padded on before a pooling into padding that the pooling ignores. The
   * second makes a product over a transposed batch, which divides by zero if that is empty.
   */
  private static String unsafeOptimizers(Graph graph) {
    boolean neverEmpty =
        graph.isStatic()
            && graph.nodes().stream()
                .flatMap(node -> node.inputs().stream())
                .allMatch(value -> value.shape().count() > 0);
    return neverEmpty ? "Pad_Fusion" : "Pad_Fusion;MatmulTransposeFusion";
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public Runner newRunner() {
    return new OrtRunner(session, inputCount, outputTypes, inPlace, forecast, shapesRepeat);
  }

  @Override
  public void close() {
    try {
      session.close();
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.PREDICT, e);
    }
  }
}
