package io.github.coreml4j.cli;

import io.github.coreml4j.Feature;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.UnsupportedModelException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "inspect",
    description = "Show what a model takes and gives, and whether it can run here.")
final class InspectCommand extends ModelCommand {
  @Override
  public Integer call() {
    ModelOptions options = flags.options();
    try (Model model = Model.load(modelPath, options)) {
      print(model.description(), ModelFlags.spelling(model.engine()));
      return 0;
    } catch (UnsupportedModelException refusal) {
      print(Model.describe(modelPath, options), "none");
      throw refusal;
    }
  }

  private void print(ModelDescription model, String engine) {
    if (json) {
      JsonLines.print(DescriptionJson.of(model, engine), out());
      return;
    }
    Table facts = new Table();
    facts.add("engine", engine);
    if (!model.functions().isEmpty()) {
      facts.add("function", model.function() + ", one of " + String.join(", ", model.functions()));
    }
    model
        .classifier()
        .ifPresent(
            classifier -> facts.add("classes", Integer.toString(classifier.labels().size())));
    model
        .detector()
        .ifPresent(detector ->
            facts.add(
                "detector",
                "%s labels, scores in %s, boxes in %s"
                    .formatted(
                        detector.labels().size(),
                        detector.confidenceOutput(),
                        detector.coordinatesOutput())));
    Map<String, String> texts = DescriptionJson.texts(model.metadata());
    texts.values().removeIf(String::isEmpty);
    texts.forEach(facts::add);
    model.metadata().userDefined().forEach(facts::add);
    printFeatures("Inputs", model.inputs());
    printFeatures("Outputs", model.outputs());
    printFeatures("States", model.states());
    printSection("Model", facts);
  }

  private void printFeatures(String title, List<Feature> features) {
    Table table = new Table();
    for (Feature feature : features) {
      table.add(
          feature.name(),
          feature.type() + (feature.optional() ? ", optional" : ""),
          feature.description());
    }
    printSection(title, table);
  }

  private void printSection(String title, Table table) {
    if (!table.isEmpty()) {
      out().println(title);
      table.print(out(), "  ");
    }
  }
}
