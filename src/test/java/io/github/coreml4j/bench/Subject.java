package io.github.coreml4j.bench;

import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.cli.Cli;
import io.github.coreml4j.testing.Errors;
import io.github.coreml4j.testing.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A network as a Core ML case and as its ONNX export, with one step's inputs. */
record Subject(Path caseFolder, Path export, int step) {
  /**
   * Takes a name from {@code tools/run models} or basic-pitch, with a step after a colon if not the
   * first.
   */
  static Subject of(String name, String precision) {
    List<String> parts = List.of(name.split(":", 2));
    int step = parts.size() == 1 ? 0 : Integer.parseInt(parts.get(1));
    if (name.equals("basic-pitch")) {
      Path folder = Needs.conformanceFolder().resolve("models").resolve(name);
      return new Subject(folder, folder.resolve("twin.onnx"), step);
    }
    Path folder = Needs.modelCache().resolve(parts.get(0));
    return new Subject(folder.resolve(precision), folder.resolve("model.onnx"), step);
  }

  boolean exists() {
    return Files.exists(caseFolder);
  }

  Model load() {
    return load(Precision.FULL);
  }

  Model load(Precision precision) {
    return Model.load(
        caseFolder.resolve("model.mlpackage"), ModelOptions.builder().precision(precision).build());
  }

  Map<String, Tensor> inputs() {
    return tensors("inputs");
  }

  Map<String, Tensor> tensors(String role) {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    Cli.read(caseFolder.resolve(role + "-" + step + ".npz"), List.of())
        .forEach((name, value) -> tensors.put(name, (Tensor) value));
    return tensors;
  }

  /**
   * Fails unless each recorded output is among the answers. Exports do not always keep the names.
   */
  void check(Collection<Tensor> answers) {
    tensors("expected")
        .forEach((name, expected) -> {
          double error =
              answers.stream()
                  .mapToDouble(answer -> Errors.relative(answer, expected))
                  .min()
                  .orElseThrow();
          requireWithin(1e-2, name, error);
        });
  }

  static void requireWithin(double tolerance, String name, double error) {
    if (!(error < tolerance)) {
      throw new IllegalStateException(
          name + " is off by " + error + ", so timing it would mean nothing");
    }
  }
}
