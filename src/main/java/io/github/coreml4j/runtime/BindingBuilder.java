package io.github.coreml4j.runtime;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Binding;
import io.github.coreml4j.DataType;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelClosedException;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.ModelTimeoutException;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.format.Defaults;
import io.github.coreml4j.memory.NativeMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settles the shape and the memory of each of a binding's features. */
final class BindingBuilder implements Binding.Builder {
  /** The page size of Apple silicon: Core ML writes in place more readily into aligned memory. */
  private static final int ALIGNMENT = 16 << 10;

  private final ManagedModel model;
  private final ModelDescription description;
  private final Map<String, int[]> inputShapes = new HashMap<>();
  private final Map<String, int[]> outputShapes = new HashMap<>();
  private final Map<String, ByteBuffer> inputBuffers = new HashMap<>();
  private final Map<String, ByteBuffer> outputBuffers = new HashMap<>();
  private @Nullable State state;

  BindingBuilder(ManagedModel model) {
    this.model = model;
    this.description = model.description();
  }

  @Override
  public Binding.Builder state(State state) {
    this.state = requireNonNull(state);
    return this;
  }

  @Override
  public Binding.Builder inputShape(String name, int... shape) {
    inputShapes.put(name, shape.clone());
    return this;
  }

  @Override
  public Binding.Builder outputShape(String name, int... shape) {
    outputShapes.put(name, shape.clone());
    return this;
  }

  @Override
  public Binding.Builder inputBuffer(String name, ByteBuffer buffer) {
    inputBuffers.put(name, buffer.slice().order(buffer.order()));
    return this;
  }

  @Override
  public Binding.Builder outputBuffer(String name, ByteBuffer buffer) {
    outputBuffers.put(name, buffer.slice().order(buffer.order()));
    return this;
  }

  @Override
  public Binding bind() {
    if (state == null) {
      model.requireStateless();
    }
    ManagedState own = state == null ? null : model.own(state);
    Lifetime parent = own == null ? model.lifetime : own.lifetime;
    Map<String, TensorBuffer> inputs = model.ask(parent, Stage.INPUT, this::inputs);
    Map<String, int[]> shapes = model.ask(parent, Stage.OUTPUT, this::knownOutputShapes);
    if (shapes.size() < description.outputs().size()) {
      Prediction trial = predictOnZeros(inputs);
      for (Feature output : description.outputs()) {
        shapes.putIfAbsent(output.name(), trial.tensor(output.name()).shape());
      }
    }
    return model.ask(
        parent,
        Stage.OUTPUT,
        () -> new ManagedBinding(model, own, parent, inputs, outputs(shapes)));
  }

  private Map<String, TensorBuffer> inputs() {
    inputShapes.keySet().forEach(description::input);
    inputBuffers.keySet().forEach(description::input);
    Map<String, TensorBuffer> buffers = new LinkedHashMap<>();
    for (Feature feature : description.inputs()) {
      FeatureType.Array type = arrayType(Stage.INPUT, feature);
      int[] shape = inputShapes.getOrDefault(feature.name(), type.shapes().preferredShape());
      if (shape.length == 0) {
        throw refusal(Stage.INPUT, feature, "it declares no shape. Give one with inputShape.");
      }
      Inputs.requireShape("input", feature, type.dataType(), shape);
      ByteBuffer given = inputBuffers.get(feature.name());
      TensorBuffer buffer = buffer(Stage.INPUT, feature, shape, given);
      if (given == null) {
        Defaults.of(type, shape).ifPresent(buffer::put);
      }
      buffers.put(feature.name(), buffer);
    }
    return buffers;
  }

  private Map<String, int[]> knownOutputShapes() {
    outputShapes.keySet().forEach(description::output);
    outputBuffers.keySet().forEach(description::output);
    Map<String, int[]> shapes = new HashMap<>(outputShapes);
    for (Feature feature : description.outputs()) {
      arrayType(Stage.OUTPUT, feature);
      int[] fixed = model.loaded.fixedOutputShape(feature.name()).orElse(null);
      int[] stated = fixed == null ? null : shapes.put(feature.name(), fixed);
      if (stated != null && !Arrays.equals(stated, fixed)) {
        throw refusal(
            Stage.OUTPUT,
            feature,
            "its shape is " + Arrays.toString(fixed) + ", not " + Arrays.toString(stated) + ".");
      }
    }
    return shapes;
  }

  /** No engine can tell every output's shape without running. The user's state is left alone. */
  private Prediction predictOnZeros(Map<String, TensorBuffer> inputs) {
    Map<String, Tensor> zeros = new HashMap<>();
    inputs.forEach(
        (name, input) -> zeros.put(name, Tensor.filled(input.dataType(), 0, input.shape())));
    try (State scratch = state == null ? null : model.newState()) {
      return scratch == null ? model.predictBlocking(zeros) : model.predictBlocking(zeros, scratch);
    } catch (ModelClosedException | ModelTimeoutException e) {
      throw e;
    } catch (ModelException e) {
      throw new ModelException(
          Stage.OUTPUT,
          e.getMessage()
              + "\nThat was a prediction on zeros, to learn the outputs' shapes. State them with"
              + " outputShape instead.",
          e);
    }
  }

  private Map<String, TensorBuffer> outputs(Map<String, int[]> shapes) {
    Map<String, TensorBuffer> buffers = new LinkedHashMap<>();
    for (Feature feature : description.outputs()) {
      ByteBuffer given = outputBuffers.get(feature.name());
      if (given != null && given.isReadOnly()) {
        throw refusal(Stage.OUTPUT, feature, "the buffer is read-only.");
      }
      int[] shape = requireNonNull(shapes.get(feature.name()));
      buffers.put(feature.name(), buffer(Stage.OUTPUT, feature, shape, given));
    }
    return buffers;
  }

  /** Wraps the caller's memory or, without any, new memory. */
  static TensorBuffer buffer(Stage side, Feature feature, int[] shape, @Nullable ByteBuffer given) {
    DataType type = arrayType(side, feature).dataType();
    if (given != null && NativeMemory.isClosable(given)) {
      throw refusal(
          side,
          feature,
          "closing its arena would free the buffer under a prediction. Use Arena.ofAuto().");
    }
    try {
      ByteBuffer memory = given != null ? given : allocate(Tensor.byteSize(type, shape));
      return TensorBuffer.wrap(memory, type, shape);
    } catch (IllegalArgumentException e) {
      throw refusal(side, feature, String.valueOf(e.getMessage()));
    }
  }

  /** Users hold views of this memory, so only the garbage collector may free it. */
  private static ByteBuffer allocate(int bytes) {
    ByteBuffer block = ByteBuffer.allocateDirect(Math.addExact(bytes, ALIGNMENT));
    int start = (ALIGNMENT - block.alignmentOffset(0, ALIGNMENT)) % ALIGNMENT;
    return block.slice(start, bytes).order(ByteOrder.nativeOrder());
  }

  private static FeatureType.Array arrayType(Stage side, Feature feature) {
    if (feature.type() instanceof FeatureType.Array array) {
      return array;
    }
    throw refusal(
        side, feature, "it is " + feature.type() + ", and only arrays can be. Use predict.");
  }

  private static ModelException refusal(Stage side, Feature feature, String reason) {
    String role = side == Stage.INPUT ? "input" : "output";
    return new ModelException(
        side, role + " \"" + feature.name() + "\" cannot be bound: " + reason);
  }
}
