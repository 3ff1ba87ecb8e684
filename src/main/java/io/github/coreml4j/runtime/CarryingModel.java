package io.github.coreml4j.runtime;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelException.Stage;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineModel;
import io.github.coreml4j.engine.EngineState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a state, on any engine, to a model that passes its memory through ordinary inputs and
 * outputs.
 */
final class CarryingModel implements EngineModel {
  private final EngineModel inner;
  private final ModelDescription description;
  // Each carried input, and the output that it takes its next value from.
  private final Map<Feature, String> sources = new LinkedHashMap<>();

  private CarryingModel(EngineModel inner, Map<String, String> outputsByInput) {
    ModelDescription plain = inner.description();
    outputsByInput.forEach((input, output) ->
        sources.put(carriable(plain.input(input), plain.output(output)), output));
    this.inner = inner;
    this.description =
        new ModelDescription(
            plain.inputs().stream().filter(input -> !sources.containsKey(input)).toList(),
            plain.outputs(),
            Stream.concat(plain.states().stream(), sources.keySet().stream()).toList(),
            plain.classifier(),
            plain.detector(),
            plain.functions(),
            plain.function(),
            plain.metadata(),
            plain.shards());
  }

  /** Takes ownership of the models, even if this fails. */
  static List<EngineModel> around(List<EngineModel> models, Map<String, String> outputsByInput) {
    try {
      return models.stream()
          .map(model -> outputsByInput.isEmpty() ? model : new CarryingModel(model, outputsByInput))
          .toList();
    } catch (ModelException e) {
      models.forEach(EngineModel::close);
      throw new ModelException(Stage.LOAD, "the option carry does not suit: " + e.getMessage());
    }
  }

  private static Feature carriable(Feature input, Feature output) {
    if (!(input.type() instanceof FeatureType.Array array)
        || array.shapes().preferred().isEmpty()
        || !(output.type() instanceof FeatureType.Array)) {
      throw new ModelException(
          Stage.LOAD,
          "it needs two arrays, the input with a shape, but output \"%s\" is %s and input \"%s\" is %s."
              .formatted(output.name(), output.type(), input.name(), input.type()));
    }
    return input;
  }

  @Override
  public ModelDescription description() {
    return description;
  }

  @Override
  public int concurrency() {
    return inner.concurrency();
  }

  @Override
  public Call<Map<String, Object>> prepare(
      Map<String, Object> inputs, @Nullable EngineState state) {
    Carried carried = (Carried) requireNonNull(state);
    return new Surrounded<>(
        () -> {
          Map<String, Object> all = new LinkedHashMap<>(inputs);
          all.putAll(carried.values);
          return inner.prepare(all, carried.own);
        },
        outputs -> carried.advance(name -> (Tensor) requireNonNull(outputs.get(name))));
  }

  @Override
  public Call<List<Map<String, Object>>> prepareBatch(List<Map<String, Object>> rows) {
    throw new IllegalStateException("a model with a state has no batches");
  }

  @Override
  public Optional<int[]> fixedOutputShape(String name) {
    return inner.fixedOutputShape(name);
  }

  @Override
  public EngineBinding bind(
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    Carried carried = (Carried) requireNonNull(state);
    Map<String, TensorBuffer> all = new LinkedHashMap<>(inputs);
    for (Feature input : sources.keySet()) {
      all.put(
          input.name(),
          BindingBuilder.buffer(Stage.INPUT, input, type(input).shapes().preferredShape(), null));
    }
    return new CarryingBinding(inner.bind(all, outputs, carried.own), all, outputs, carried);
  }

  private record CarryingBinding(
      EngineBinding inner,
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      Carried carried)
      implements EngineBinding {
    @Override
    public Call<?> prepare() {
      return new Surrounded<>(
          () -> {
            carried.values.forEach((name, value) -> requireNonNull(inputs.get(name)).put(value));
            return inner.prepare();
          },
          _ -> carried.advance(name -> requireNonNull(outputs.get(name)).toTensor()));
    }

    @Override
    public void close() {
      inner.close();
    }
  }

  @Override
  public EngineState newState() {
    return new Carried(inner.description().states().isEmpty() ? null : inner.newState());
  }

  @Override
  public ComputePlan computePlan() {
    return inner.computePlan();
  }

  @Override
  public long copies() {
    return inner.copies();
  }

  @Override
  public void close() {
    inner.close();
  }

  private static FeatureType.Array type(Feature carriedInput) {
    return (FeatureType.Array) carriedInput.type();
  }

  /** The carried tensors, beside the engine's own state if the model has one too. */
  private final class Carried implements EngineState {
    final Map<String, Tensor> values = new HashMap<>();
    final @Nullable EngineState own;

    Carried(@Nullable EngineState own) {
      this.own = own;
      zero();
    }

    private void zero() {
      for (Feature input : sources.keySet()) {
        values.put(
            input.name(),
            Tensor.filled(type(input).dataType(), 0, type(input).shapes().preferredShape()));
      }
    }

    void advance(Function<String, Tensor> outputs) {
      sources.forEach(
          (input, output) -> values.put(input.name(), fitted(input, outputs.apply(output))));
    }

    /** Older networks give their memory back with more axes of size 1 than they take it with. */
    private static Tensor fitted(Feature input, Tensor output) {
      int[] declared = type(input).shapes().preferredShape();
      boolean alike = Arrays.equals(withoutOnes(declared), withoutOnes(output.shape()));
      try {
        return (Tensor)
            Inputs.convert("carried input", input, alike ? output.reshape(declared) : output);
      } catch (ModelException e) {
        throw new ModelException(Stage.OUTPUT, String.valueOf(e.getMessage()));
      }
    }

    private static int[] withoutOnes(int[] shape) {
      return Arrays.stream(shape).filter(size -> size != 1).toArray();
    }

    @Override
    public Tensor read(String name) {
      Tensor value = values.get(name);
      return value != null ? value : requireNonNull(own).read(name);
    }

    @Override
    public void write(String name, Tensor value) {
      if (values.replace(name, value) == null) {
        requireNonNull(own).write(name, value);
      }
    }

    @Override
    public void reset() {
      zero();
      if (own != null) {
        own.reset();
      }
    }

    @Override
    public void close() {
      values.clear();
      if (own != null) {
        own.close();
      }
    }
  }
}
