package io.github.coreml4j.bench;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * ONNX Runtime's Java API at its best: every optimisation, reused input tensors and pinned outputs.
 */
final class Peer implements AutoCloseable {
  static final OrtEnvironment ENVIRONMENT = OrtEnvironment.getEnvironment();

  final OrtSession session;
  private final Map<String, OnnxTensor> inputs;
  private final Map<String, OnnxTensor> outputs = new LinkedHashMap<>();

  Peer(Subject subject, int threads) throws OrtException {
    session = open(subject.export(), threads);
    inputs = inputs(session, subject.inputs());
    List<Tensor> answers = new ArrayList<>();
    try (OrtSession.Result first = session.run(inputs)) {
      for (Map.Entry<String, OnnxValue> output : first) {
        OnnxTensor tensor = (OnnxTensor) output.getValue();
        int[] shape =
            Arrays.stream(tensor.getInfo().getShape()).mapToInt(Math::toIntExact).toArray();
        Tensor answer =
            Tensor.of(
                DataType.FLOAT32, tensor.getByteBuffer().order(ByteOrder.nativeOrder()), shape);
        answers.add(answer);
        outputs.put(output.getKey(), direct(answer));
      }
    }
    subject.check(answers);
  }

  /** An export with one input does not always keep its name. */
  static Map<String, OnnxTensor> inputs(OrtSession session, Map<String, Tensor> given)
      throws OrtException {
    Map<String, OnnxTensor> tensors = new LinkedHashMap<>();
    for (String name : session.getInputNames()) {
      tensors.put(
          name, direct(given.size() == 1 ? given.values().iterator().next() : given.get(name)));
    }
    return tensors;
  }

  static OrtSession open(Path export, int threads) throws OrtException {
    return open(export, threads, true);
  }

  /** Decoding is a little quicker without the arena. */
  static OrtSession open(Path export, int threads, boolean arena) throws OrtException {
    ENVIRONMENT.setTelemetry(false);
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
      options.setCPUArenaAllocator(arena);
      options.setIntraOpNumThreads(threads);
      return ENVIRONMENT.createSession(export.toString(), options);
    }
  }

  static FloatBuffer floats(int count) {
    return ByteBuffer.allocateDirect(count * Float.BYTES)
        .order(ByteOrder.nativeOrder())
        .asFloatBuffer();
  }

  /** Makes a tensor that shares the memory of what {@link #floats} gave. */
  static OnnxTensor over(FloatBuffer floats, long... shape) throws OrtException {
    return OnnxTensor.createTensor(ENVIRONMENT, floats, shape);
  }

  private static OnnxTensor direct(Tensor tensor) throws OrtException {
    ByteBuffer bytes =
        ByteBuffer.allocateDirect(tensor.bytes().remaining()).order(ByteOrder.nativeOrder());
    return OnnxTensor.createTensor(
        ENVIRONMENT,
        bytes.put(tensor.bytes()).flip(),
        Arrays.stream(tensor.shape()).asLongStream().toArray(),
        tensor.dataType() == DataType.INT32 ? OnnxJavaType.INT32 : OnnxJavaType.FLOAT);
  }

  void runPinned() throws OrtException {
    session.run(inputs, outputs).close();
  }

  @Override
  public void close() throws OrtException {
    OnnxValue.close(inputs);
    OnnxValue.close(outputs);
    session.close();
  }
}
