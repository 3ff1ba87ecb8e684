package io.github.coreml4j.format;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.NetworkSpec;
import java.util.List;
import java.util.stream.Stream;

/** Finds a classifier's classes, which each type of model keeps in a place of its own. */
final class Labels {
  private Labels() {}

  /** Returns strings or longs, and none for a model that is no classifier. */
  static List<Object> of(ModelSpec.Model model, String function) {
    return switch (model.getTypeCase()) {
      case MLPROGRAM -> ofProgram(model.getMlProgram(), function.isEmpty() ? "main" : function);
      case NEURALNETWORKCLASSIFIER -> ofNetwork(model.getNeuralNetworkClassifier());
      default ->
          model.getDescription().getPredictedFeatureName().isEmpty()
              ? List.of()
              : ofOutput(model, model.getDescription().getPredictedFeatureName());
    };
  }

  /** A pipeline has the classes of the last part that gives its label. */
  private static List<Object> ofOutput(ModelSpec.Model model, String label) {
    if (Pipelines.of(model).isEmpty()) {
      return model.hasMlProgram() || model.hasNeuralNetworkClassifier()
          ? of(model, "")
          : ClassicLabels.of(model);
    }
    return Pipelines.of(model).orElseThrow().getModelsList().stream()
        .filter(part ->
            part.getDescription().getOutputList().stream()
                .anyMatch(output -> output.getName().equals(label)))
        .reduce((earlier, later) -> later)
        .map(part -> ofOutput(part, label))
        .orElse(List.of());
  }

  private static List<Object> ofNetwork(NetworkSpec.Classifier classifier) {
    return classifier.hasStringClassLabels()
        ? List.copyOf(classifier.getStringClassLabels().getVectorList())
        : List.copyOf(classifier.getInt64ClassLabels().getVectorList());
  }

  private static List<Object> ofProgram(MilSpec.Program program, String name) {
    MilSpec.Function function =
        program.getFunctionsOrDefault(name, MilSpec.Function.getDefaultInstance());
    List<MilSpec.Operation> operations =
        function
            .getBlockSpecializationsOrDefault(
                function.getOpset(), MilSpec.Block.getDefaultInstance())
            .getOperationsList();
    return operations.stream()
        .filter(op -> op.getType().equals("classify"))
        .flatMap(op ->
            op
                .getInputsOrDefault("classes", MilSpec.Argument.getDefaultInstance())
                .getArgumentsList()
                .stream())
        .flatMap(classes ->
            classes.hasValue()
                ? Stream.of(classes.getValue())
                : constants(operations, classes.getName()))
        .flatMap(list -> list.getImmediateValue().getList().getValuesList().stream())
        .flatMap(label -> elements(label.getImmediateValue().getTensor()))
        .toList();
  }

  private static Stream<MilSpec.Value> constants(List<MilSpec.Operation> operations, String name) {
    return operations.stream()
        .filter(op ->
            op.containsAttributes("val")
                && op.getOutputsCount() == 1
                && op.getOutputs(0).getName().equals(name))
        .map(op -> op.getAttributesOrThrow("val"));
  }

  private static Stream<Object> elements(MilSpec.TensorValue tensor) {
    return Stream.<List<?>>of(
            tensor.getStrings().getValuesList(),
            tensor.getLongInts().getValuesList(),
            tensor.getInts().getValuesList().stream().map(Integer::longValue).toList())
        .flatMap(List::stream);
  }
}
