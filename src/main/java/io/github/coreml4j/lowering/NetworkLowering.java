package io.github.coreml4j.lowering;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.format.BadFile;
import io.github.coreml4j.format.Networks;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lowers a neural network: plain, classifier or regressor. */
public final class NetworkLowering {

  private final GraphBuilder g = new GraphBuilder();
  private final Refusals refusals = new Refusals(g);
  private final NetworkSequenceAxis sequenceAxis = new NetworkSequenceAxis(g);
  private final NetworkSpec.Network network;
  private final ModelDescription description;
  // The blob that each output comes from.
  private final List<String> results;
  private final ControlLayers control;

  private NetworkLowering(ModelSpec.Model model, ModelDescription description) {
    this.network = Networks.of(model).orElseThrow();
    this.description = description;
    String scores = scoresBlob(model.getNeuralNetworkClassifier());
    this.results =
        description.outputs().stream()
            .map(output -> isScores(description, output) ? scores : output.name())
            .toList();
    this.control = new ControlLayers(g, this::lowerLayers, network.getLayersList(), results);
  }

  /**
   * The result's constants read from the model's file, so it must stay open while they are used.
   *
   * @throws UnsupportedModelException listing everything that cannot be lowered
   */
  public static Lowered lower(ModelSpec.Model model, ModelDescription description) {
    if (!description.states().isEmpty()) {
      throw BadFile.because("the network declares a state, but only an ML Program can have one.");
    }
    return new NetworkLowering(model, description).lower();
  }

  private Lowered lower() {
    List<NetworkSpec.Layer> all = ControlLayers.withNested(network.getLayersList()).toList();
    Set<String> known = NetworkLowerings.ALL.names();
    all.stream().filter(layer -> !known.contains(origin(layer).type())).forEach(this::refuse);

    NetworkFeatures features = new NetworkFeatures(network, g, sequenceAxis);
    Map<String, Value> blobs = new HashMap<>();
    for (Feature feature : description.inputs()) {
      refusals.attempt(
          new Origin("input", feature.name()),
          () -> blobs.put(feature.name(), features.input(feature)));
    }
    lowerLayers(network.getLayersList(), blobs);
    refusals.throwIfAny();

    List<Value> outputs = new ArrayList<>();
    for (Feature feature : description.outputs()) {
      String name = results.get(outputs.size());
      refusals.attempt(
          new Origin("output", feature.name()),
          () -> outputs.add(features.output(feature, blob(blobs, name))));
    }
    refusals.throwIfAny();
    return new Lowered(
        description, g.build(outputs), all.stream().map(NetworkLowering::origin).toList());
  }

  private static boolean isScores(ModelDescription description, Feature output) {
    return description
        .classifier()
        .filter(classifier ->
            output.name().equals(classifier.labelOutput())
                || output.type() instanceof FeatureType.Dictionary)
        .isPresent();
  }

  /** A classifier that does not name its scores has them in its last layer. */
  private static String scoresBlob(NetworkSpec.Classifier classifier) {
    String named = classifier.getLabelProbabilityLayerName();
    return named.isEmpty() && classifier.getLayersCount() > 0
        ? origin(classifier.getLayers(classifier.getLayersCount() - 1)).output()
        : named;
  }

  private static Origin origin(NetworkSpec.Layer layer) {
    FieldDescriptor field =
        NetworkSpec.Layer.getDescriptor().findFieldByNumber(layer.getLayerCase().getNumber());
    return new Origin(
        field == null ? "unknown layer" : field.getName(),
        layer.getOutputCount() == 0 ? layer.getName() : layer.getOutput(0));
  }

  private void refuse(NetworkSpec.Layer layer) {
    String type = origin(layer).type();
    if (layer.hasCustom()) {
      refusals.add(type, new Unsupported("the app's class " + layer.getCustom().getClassName()));
    } else {
      refusals.add(type);
    }
  }

  private void lowerLayers(List<NetworkSpec.Layer> layers, Map<String, Value> blobs) {
    for (int i = 0; i < layers.size(); i++) {
      NetworkSpec.Layer layer = NetworkIdioms.shortcut(layers, i);
      Origin origin = origin(layers.get(i));
      refusals.attempt(origin, () -> lowerLayer(layer, blobs));
      if (ControlLayers.mayLeave(layer) && !ControlLayers.staysInRound(blobs)) {
        List<NetworkSpec.Layer> rest = layers.subList(i + 1, layers.size());
        refusals.attempt(origin, () -> control.unlessLeft(rest, blobs));
        return;
      }
    }
  }

  private void lowerLayer(NetworkSpec.Layer layer, Map<String, Value> blobs) {
    String type = origin(layer).type();
    Registry.Multiple<NetworkLayer> lowering = NetworkLowerings.ALL.find(type);
    if (lowering != null) {
      apply(lowering, layer, blobs);
    } else if (ControlLayers.NAMES.contains(type)) {
      control.lower(layer, blobs);
    }
  }

  private void apply(
      Registry.Multiple<NetworkLayer> lowering, NetworkSpec.Layer layer, Map<String, Value> blobs) {
    List<Value> inputs = layer.getInputList().stream().map(name -> blob(blobs, name)).toList();
    List<Value> outputs = lowering.lower(new NetworkLayer(layer, inputs, g, sequenceAxis), g);
    if (layer.getOutputCount() > outputs.size()) {
      throw new IllegalArgumentException(
          "it has " + outputs.size() + " results but names " + layer.getOutputCount());
    }
    for (int i = 0; i < layer.getOutputCount(); i++) {
      blobs.put(layer.getOutput(i), NetworkLayer.asBlob(g, outputs.get(i)));
    }
  }

  static Value blob(Map<String, Value> blobs, String name) {
    Value blob = blobs.get(name);
    if (blob == null) {
      throw new IllegalArgumentException("no input or earlier layer gives \"" + name + "\"");
    }
    return blob;
  }
}
