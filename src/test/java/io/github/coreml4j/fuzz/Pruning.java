package io.github.coreml4j.fuzz;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a model down to what one output needs. Many seeds hold dozens of unrelated operations, and a
 * mutant would spend its time on loading those that did not change.
 */
final class Pruning {
  private Pruning() {}

  /** Leaves a model with branching layers, states or classes as it is. */
  static ModelSpec.Model toOneOutput(ModelSpec.Model model, Dice dice) {
    ModelSpec.ModelDescription description = model.getDescription();
    if (description.getOutputCount() < 2
        || description.getStateCount() > 0
        || !description.getPredictedFeatureName().isEmpty()) {
      return model;
    }
    ModelSpec.FeatureDescription output = dice.pick(description.getOutputList());
    Set<String> needed = new HashSet<>(Set.of(output.getName()));
    ModelSpec.Model.Builder pruned =
        model.hasNeuralNetwork() ? network(model, needed) : program(model, needed);
    if (pruned == null) {
      return model;
    }
    pruned.getDescriptionBuilder().clearOutput().addOutput(output).clearInput();
    description.getInputList().stream()
        .filter(input -> needed.contains(input.getName()))
        .forEach(pruned.getDescriptionBuilder()::addInput);
    return pruned.build();
  }

  private static ModelSpec.Model.@Nullable Builder network(
      ModelSpec.Model model, Set<String> needed) {
    List<NetworkSpec.Layer> layers = model.getNeuralNetwork().getLayersList();
    if (layers.stream().anyMatch(layer -> layer.hasLoop() || layer.hasBranch())) {
      return null;
    }
    ModelSpec.Model.Builder pruned = model.toBuilder();
    pruned
        .getNeuralNetworkBuilder()
        .clearLayers()
        .addAllLayers(
            keep(
                layers,
                needed,
                layer -> layer.getInputList().stream(),
                layer -> layer.getOutputList().stream()));
    return pruned;
  }

  private static ModelSpec.Model.@Nullable Builder program(
      ModelSpec.Model model, Set<String> needed) {
    if (!model.hasMlProgram()) {
      return null;
    }
    return ShapeMutator.inMain(
        model,
        (function, block) -> {
          List<MilSpec.Operation> kept =
              keep(
                  block.getOperationsList(),
                  needed,
                  Pruning::operands,
                  op -> op.getOutputsList().stream().map(MilSpec.NamedValueType::getName));
          block.clearOperations().addAllOperations(kept);
        })
        .toBuilder();
  }

  /** Includes the names that blocks use. */
  private static Stream<String> operands(MilSpec.Operation op) {
    return Stream.concat(
        op.getInputsMap().values().stream()
            .flatMap(argument -> argument.getArgumentsList().stream())
            .map(MilSpec.Argument.Binding::getName),
        op.getBlocksList().stream()
            .flatMap(block ->
                Stream.concat(
                    block.getOutputsList().stream(),
                    block.getOperationsList().stream().flatMap(Pruning::operands))));
  }

  private static <T> List<T> keep(
      List<T> steps,
      Set<String> needed,
      Function<T, Stream<String>> reads,
      Function<T, Stream<String>> writes) {
    Deque<T> kept = new ArrayDeque<>();
    for (int i = steps.size() - 1; i >= 0; i--) {
      if (writes.apply(steps.get(i)).anyMatch(needed::contains)) {
        kept.addFirst(steps.get(i));
        reads.apply(steps.get(i)).forEach(needed::add);
      }
    }
    return List.copyOf(kept);
  }
}
