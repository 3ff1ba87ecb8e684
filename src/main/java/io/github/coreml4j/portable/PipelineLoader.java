package io.github.coreml4j.portable;

import io.github.coreml4j.Feature;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.UnsupportedModelException;
import io.github.coreml4j.classic.Port;
import io.github.coreml4j.classic.Ports;
import io.github.coreml4j.classic.Stages;
import io.github.coreml4j.format.Descriptions;
import io.github.coreml4j.format.ModelFile;
import io.github.coreml4j.format.ModelTypes;
import io.github.coreml4j.format.Pipelines;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Flattens nested pipelines into one list of parts, and gives every feature a slot in a row. A lone
 * classic model is a pipeline of one part.
 */
final class PipelineLoader {
  /** About 300 trees of depth 6, which take a few microseconds. */
  private static final double QUICK_WORK = 2 << 20;

  private final ModelFile file;
  private final Function<ModelSpec.Model, PortableModel> graphLoader;
  private final List<Part> parts = new ArrayList<>();
  private final List<String> refused = new ArrayList<>();
  private int slots;
  private double work;

  private PipelineLoader(ModelFile file, Function<ModelSpec.Model, PortableModel> graphLoader) {
    this.file = file;
    this.graphLoader = graphLoader;
  }

  /** Of what Apple's compiler writes, only programs can be read. */
  private static boolean isReadable(ModelFile file, ModelSpec.Model model) {
    return !file.isCompiled() || model.hasMlProgram();
  }

  /** Returns whether a model becomes a graph. */
  static boolean isGraph(ModelFile file, ModelSpec.Model model) {
    return ModelTypes.isGraph(model) && isReadable(file, model);
  }

  /**
   * Loads the file's model.
   *
   * @param graphLoader loads a part that is a network or a program
   * @throws UnsupportedModelException listing every part that cannot run
   */
  static PortableModel load(
      ModelFile file, ModelOptions options, Function<ModelSpec.Model, PortableModel> graphLoader) {
    PipelineLoader loader = new PipelineLoader(file, graphLoader);
    try {
      ModelDescription description =
          Descriptions.describe(file.specification(), options.function());
      List<Port> inputs = loader.allocate(description.inputs());
      List<Port> outputs = loader.add("", file.specification(), byName(inputs));
      if (loader.refused.isEmpty() && !description.states().isEmpty()) {
        loader.refuseState(ModelTypes.name(file.specification()), "");
      }
      if (!loader.refused.isEmpty()) {
        throw ModelTypes.needsMacOs(loader.refused);
      }
      return new PipelineModel(
          description,
          new Ports(inputs, outputs),
          loader.slots,
          loader.parts,
          options.threads(),
          loader.work < QUICK_WORK);
    } catch (RuntimeException | Error e) {
      loader.parts.forEach(Part::close);
      throw e;
    }
  }

  private static Map<String, Port> byName(List<Port> ports) {
    return ports.stream()
        .collect(Collectors.toMap(Port::name, port -> port, (first, last) -> last, HashMap::new));
  }

  private List<Port> allocate(List<Feature> features) {
    List<Port> ports = new ArrayList<>();
    features.forEach(feature -> ports.add(new Port(feature, slots++)));
    return ports;
  }

  /** Returns the model's outputs. */
  private List<Port> add(String name, ModelSpec.Model model, Map<String, Port> available) {
    String type = ModelTypes.name(model);
    Optional<ModelSpec.Pipeline> pipeline = Pipelines.of(model);
    ModelDescription description =
        Descriptions.describe(model.getDescription(), Optional.empty(), List.of());
    try {
      List<Port> inputs = connect("input", description.inputs(), available);
      if (pipeline.isPresent()) {
        return connect("output", description.outputs(), addAll(name, pipeline.get(), inputs));
      }
      Ports ports = new Ports(inputs, allocate(description.outputs()));
      if (!isReadable(file, model)) {
        refused.add(Part.title("compiled " + type, name));
      } else if (!description.states().isEmpty()) {
        refuseState(type, name);
      } else {
        addPart(name, model, ports);
      }
      return ports.outputs();
    } catch (IllegalArgumentException e) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the " + Part.title(type, name) + " is malformed: " + e.getMessage() + ".",
          e);
    }
  }

  private void refuseState(String type, String name) {
    refused.add(Part.title(type, name) + " (with a state)");
  }

  /** Returns every feature that is known after the last part. A later one hides an earlier one. */
  private Map<String, Port> addAll(String name, ModelSpec.Pipeline pipeline, List<Port> inputs) {
    Map<String, Port> available = byName(inputs);
    for (int i = 0; i < pipeline.getModelsCount(); i++) {
      String own = i < pipeline.getNamesCount() ? pipeline.getNames(i) : "model" + i;
      add(name.isEmpty() ? own : name + "/" + own, pipeline.getModels(i), available)
          .forEach(output -> available.put(output.name(), output));
    }
    return available;
  }

  private List<Port> connect(String role, List<Feature> features, Map<String, Port> available) {
    List<Port> ports = new ArrayList<>();
    for (Feature feature : features) {
      Port source = available.get(feature.name());
      // A refused part may not even say what it gives.
      if (source == null && !feature.optional() && refused.isEmpty()) {
        throw new IllegalArgumentException(
            "nothing gives its %s \"%s\". There are only %s"
                .formatted(role, feature.name(), new TreeSet<>(available.keySet())));
      }
      Port port = new Port(feature, source == null ? slots++ : source.slot());
      if (source != null) {
        port.requireFits(source);
      }
      ports.add(port);
    }
    return ports;
  }

  /** Returns the bytes that a part may read. They bound the work of most classic models. */
  private static double bytes(ModelSpec.Model model, Ports ports) {
    double numbers =
        Stream.concat(ports.inputs().stream(), ports.outputs().stream())
            .mapToDouble(port -> Math.max(port.size(), 0))
            .sum();
    return model.getSerializedSize() + Double.BYTES * numbers;
  }

  private void addPart(String name, ModelSpec.Model model, Ports ports) {
    work +=
        ModelTypes.isGraph(model) || model.hasNonMaximumSuppression()
            ? Double.POSITIVE_INFINITY
            : bytes(model, ports);
    String type = ModelTypes.name(model);
    if (Stages.types().contains(model.getTypeCase())) {
      parts.add(
          new Part.Classic(
              name, type, ports, Stages.of(model, ports), bytes(model, ports) / Double.BYTES));
    } else if (!ModelTypes.isGraph(model)) {
      refused.add(Part.title(type, name));
    } else {
      try {
        parts.add(new Part.Compiled(name, type, ports, graphLoader.apply(model)));
      } catch (UnsupportedModelException e) {
        e.parts().forEach(what -> refused.add(what + " in the " + Part.title(type, name)));
      }
    }
  }
}
