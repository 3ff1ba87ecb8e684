package io.github.coreml4j.bench;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.github.coreml4j.Model;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.testing.Errors;
import io.github.coreml4j.testing.Needs;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Trees and linear models, from Java arrays to Java numbers. Each call scores a table of different
 * rows, since a processor would learn the branches of a single one.
 */
public class EstimatorBenchmark {
  private static final int ROWS = 1000;

  private static Path file(String estimator, String name) {
    return Needs.modelCache().resolve(estimator).resolve(name);
  }

  /** The rows, and scikit-learn's answers. */
  private record Table(List<Tensor> rows, Tensor answers) {
    static Table of(String estimator) {
      Map<String, Object> arrays = Cli.read(file(estimator, "table.npz"), List.of());
      Tensor x = (Tensor) arrays.get("x");
      int bytes = x.bytes().remaining() / ROWS;
      return new Table(
          IntStream.range(0, ROWS)
              .mapToObj(i ->
                  Tensor.of(
                      x.dataType(),
                      x.bytes().slice(i * bytes, bytes).order(ByteOrder.nativeOrder())))
              .toList(),
          (Tensor) arrays.get("y"));
    }

    void check(Tensor got, double tolerance) {
      Subject.requireWithin(tolerance, "y", Errors.relative(got, answers));
    }
  }

  @State(Scope.Benchmark)
  public static class Ours {
    @Param("boosted")
    public String estimator;

    Model model;
    List<double[]> rows;

    @Setup
    public void load() {
      model = Model.load(file(estimator, "model.mlmodel"));
      Table table = Table.of(estimator);
      rows = table.rows().stream().map(Tensor::toDoubleArray).toList();
      table.check(Tensor.of(oneByOne()), 1e-12);
      table.check(Tensor.of(together()), 1e-12);
    }

    double[] oneByOne() {
      double[] answers = new double[ROWS];
      Arrays.setAll(answers, i -> model.predictBlocking(inputs(rows.get(i))).number("y"));
      return answers;
    }

    double[] together() {
      return model.predictAll(rows.stream().map(Ours::inputs).toList()).join().stream()
          .mapToDouble(answer -> answer.number("y"))
          .toArray();
    }

    private static Map<String, double[]> inputs(double[] row) {
      return Map.of("x", row);
    }

    @TearDown
    public void close() {
      model.close();
    }
  }

  /** Reuses its input tensor and pins its output. */
  @State(Scope.Benchmark)
  public static class Theirs {
    @Param("boosted")
    public String estimator;

    @Param("1")
    public int threads;

    @Param("1")
    public int rowsPerRun;

    OrtSession session;
    List<float[]> rows;
    FloatBuffer x;
    FloatBuffer y;
    Map<String, OnnxTensor> inputs;
    Map<String, OnnxTensor> outputs;

    @Setup
    public void load() throws OrtException {
      session = Peer.open(file(estimator, "model.onnx"), threads);
      Table table = Table.of(estimator);
      rows = table.rows().stream().map(Tensor::toFloatArray).toList();
      int width = rows.get(0).length;
      x = Peer.floats(rowsPerRun * width);
      y = Peer.floats(rowsPerRun);
      inputs = Map.of("x", Peer.over(x, rowsPerRun, width));
      outputs = Map.of("y", Peer.over(y, rowsPerRun, 1));
      table.check(Tensor.of(score()), 1e-5);
    }

    float[] score() throws OrtException {
      float[] answers = new float[ROWS];
      for (int first = 0; first < ROWS; first += rowsPerRun) {
        x.clear();
        rows.subList(first, first + rowsPerRun).forEach(x::put);
        session.run(inputs, outputs).close();
        y.get(0, answers, first, rowsPerRun);
      }
      return answers;
    }

    @TearDown
    public void close() throws OrtException {
      OnnxValue.close(inputs);
      OnnxValue.close(outputs);
      session.close();
    }
  }

  static List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (String estimator : List.of("boosted", "boosted-large", "forest", "linear")) {
      rows.add(row(estimator, "predictBlocking", 1));
      rows.add(row(estimator, "predictAll", ROWS));
    }
    return rows;
  }

  /** The peer is faster on one thread for some of this work, and on all for the rest. */
  private static Row row(String estimator, String method, int rowsPerRun) {
    return new Row(
        estimator + " " + method,
        new Trial(EstimatorBenchmark.class, method, Map.of("estimator", estimator), 1),
        IntStream.of(1, Runtime.getRuntime().availableProcessors())
            .distinct()
            .mapToObj(threads ->
                Map.of(
                    "estimator",
                    estimator,
                    "threads",
                    Integer.toString(threads),
                    "rowsPerRun",
                    Integer.toString(rowsPerRun)))
            .map(parameters -> new Trial(EstimatorBenchmark.class, "peerPinned", parameters, 1))
            .toList());
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public float[] peerPinned(Theirs theirs) throws OrtException {
    return theirs.score();
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public double[] predictBlocking(Ours ours) {
    return ours.oneByOne();
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public double[] predictAll(Ours ours) {
    return ours.together();
  }
}
