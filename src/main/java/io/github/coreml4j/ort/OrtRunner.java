package io.github.coreml4j.ort;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.github.coreml4j.DataType;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a session, and keeps the wrappers of the buffers that it met last. */
final class OrtRunner implements Runner {
  private final OrtSession session;
  private final Map<String, OnnxTensor> inputs = new LinkedHashMap<>();
  private final Map<String, OnnxTensor> pinned = new LinkedHashMap<>();
  private final Map<String, Integer> returned = new LinkedHashMap<>();
  // The outputs that are the memory of an input, and share its wrapper.
  private final Map<String, Integer> inPlace;
  private final List<Port> inputPorts;
  private final List<Port> outputPorts;
  private final List<DataType> outputTypes;
  private final List<TensorType> types;
  private final SizeForecast.Checker sizes;
  private final boolean shapesRepeat;
  // Null where the shape is known only after the run, and the output must then be copied.
  private final int[] @Nullable [] outputShapes;

  /**
   * If the outputs' shapes repeat whenever the inputs' do, one run's are remembered for the next.
   */
  OrtRunner(
      OrtSession session,
      int inputCount,
      List<TensorType> types,
      Map<String, Integer> inPlace,
      SizeForecast forecast,
      boolean shapesRepeat) {
    this.session = session;
    this.types = types;
    this.shapesRepeat = shapesRepeat;
    this.inPlace = inPlace;
    sizes = forecast.newChecker();
    inputPorts = ports(inputCount, OnnxWriter::inputName, inputs);
    outputPorts = ports(types.size(), OnnxWriter::outputName, pinned);
    outputTypes = types.stream().map(type -> type.element().toDataType()).toList();
    outputShapes = new int[types.size()][];
    forgetShapes();
  }

  private void forgetShapes() {
    for (int i = 0; i < outputShapes.length; i++) {
      Shape shape = types.get(i).shape();
      outputShapes[i] = shape.isKnown() ? shape.toArray() : null;
    }
  }

  private static List<Port> ports(
      int count, IntFunction<String> naming, Map<String, OnnxTensor> wrappers) {
    return IntStream.range(0, count).mapToObj(i -> new Port(naming.apply(i), wrappers)).toList();
  }

  /** One input or output. */
  private static final class Port {
    private final String name;
    private final Map<String, OnnxTensor> wrappers;
    private @Nullable TensorBuffer buffer;

    Port(String name, Map<String, OnnxTensor> wrappers) {
      this.name = name;
      this.wrappers = wrappers;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean changesShape(TensorBuffer next) {
      return next != buffer && buffer != null && !Arrays.equals(buffer.shape(), next.shape());
    }

    @SuppressWarnings("ReferenceEquality")
    void join(@Nullable TensorBuffer next) {
      if (next != buffer) {
        OnnxTensor old =
            next == null ? wrappers.remove(name) : wrappers.put(name, OrtTensors.wrap(next));
        buffer = next;
        if (old != null) {
          old.close();
        }
      }
    }
  }

  @Override
  public void run(List<TensorBuffer> given, List<? extends Destination> outputs, Abort abort) {
    sizes.check(given);
    for (int i = 0; i < inputPorts.size(); i++) {
      if (inputPorts.get(i).changesShape(given.get(i))) {
        forgetShapes();
      }
      inputPorts.get(i).join(given.get(i));
    }
    inPlace.forEach(
        (name, input) -> pinned.put(name, requireNonNull(inputs.get(inputPorts.get(input).name))));
    returned.clear();
    for (int i = 0; i < outputShapes.length; i++) {
      int[] shape = outputShapes[i];
      Destination output = outputs.get(i);
      TensorBuffer buffer =
          shape == null ? output.settled() : output.open(outputTypes.get(i), shape);
      outputPorts.get(i).join(buffer);
      if (buffer == null) {
        returned.put(outputPorts.get(i).name, i);
      }
    }
    try (OrtSession.RunOptions options = abort.isPossible() ? new OrtSession.RunOptions() : null;
        OrtSession.Result result =
            options == null
                ? runWith(null)
                : abort.during(() -> terminate(options), () -> runWith(options))) {
      returned.forEach((name, index) ->
          copy((OnnxTensor) result.get(name).orElseThrow(), index, outputs.get(index)));
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.PREDICT, e);
    }
  }

  private OrtSession.Result runWith(OrtSession.@Nullable RunOptions options) {
    try {
      return session.run(inputs, returned.keySet(), pinned, options);
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.PREDICT, e);
    }
  }

  private void copy(OnnxTensor tensor, int index, Destination destination) {
    int[] shape = Arrays.stream(tensor.getInfo().getShape()).mapToInt(Math::toIntExact).toArray();
    outputShapes[index] = shapesRepeat ? shape : null;
    ByteBuffer bytes = destination.open(outputTypes.get(index), shape).bytes();
    if (bytes.hasRemaining()) {
      bytes.put(tensor.getByteBuffer());
    }
  }

  private static void terminate(OrtSession.RunOptions options) {
    try {
      options.setTerminate(true);
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.PREDICT, e);
    }
  }

  @Override
  public void close() {
    OnnxValue.close(inputs);
    pinned.keySet().removeAll(inPlace.keySet());
    OnnxValue.close(pinned);
  }
}
