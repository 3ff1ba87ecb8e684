package io.github.coreml4j.cli;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.Engine;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Resize;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that mirror {@link ModelOptions}. */
final class ModelFlags {
  private final ModelOptions.Builder builder = ModelOptions.builder();

  boolean namesComputeUnits;

  @Spec(Spec.Target.MIXEE)
  @Nullable CommandSpec command;

  @Option(
      names = "--engine",
      paramLabel = "NAME",
      description = "core-ml or portable. The default is core-ml on macOS.")
  void engine(String name) {
    builder.engine(choose(Engine.values(), name));
  }

  @Option(
      names = "--compute-units",
      paramLabel = "UNITS",
      description = "cpu-only, cpu-and-gpu, cpu-and-neural-engine or all (the default).")
  void computeUnits(String name) {
    builder.computeUnits(choose(ComputeUnits.values(), name));
    namesComputeUnits = true;
  }

  @Option(
      names = "--precision",
      paramLabel = "NAME",
      description = "full (the default) or reduced.")
  void precision(String name) {
    builder.precision(choose(Precision.values(), name));
  }

  @Option(
      names = "--resize",
      paramLabel = "NAME",
      description = "How images get the model's size: stretch (the default), center-crop or fit.")
  void resize(String name) {
    builder.resize(choose(Resize.values(), name));
  }

  @Option(names = "--device", paramLabel = "NAME", description = "The portable engine's device.")
  void device(String name) {
    builder.device(name);
  }

  @Option(
      names = "--function",
      paramLabel = "NAME",
      description = "A function of a multifunction model.")
  void function(String name) {
    builder.function(name);
  }

  @Option(names = "--threads", paramLabel = "N", description = "The most threads that may compute.")
  void threads(int count) {
    checked(() -> builder.threads(count));
  }

  @Option(
      names = "--carry",
      paramLabel = "OUTPUT=INPUT",
      description = "Feed an output back into an input, as a state.")
  Map<String, String> carried = new LinkedHashMap<>();

  ModelOptions options() {
    // On a copy, since a command may ask twice.
    ModelOptions.Builder complete = checked(builder::build).toBuilder();
    carried.forEach((output, input) -> checked(() -> complete.carry(output, input)));
    return complete.build();
  }

  /** Returns how the command line spells a constant. */
  static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Takes the Java spelling too, and none of the dashes is needed. */
  <E extends Enum<E>> E choose(E[] choices, String name) {
    return Arrays.stream(choices)
        .filter(
            choice -> choice.name().replace("_", "").equalsIgnoreCase(name.replaceAll("[-_]", "")))
        .findFirst()
        .orElseThrow(() ->
            usage(
                "\""
                    + name
                    + "\" is none of "
                    + Arrays.stream(choices).map(ModelFlags::spelling).toList()));
  }

  private <T> T checked(Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw usage(String.valueOf(e.getMessage()));
    }
  }

  private CommandLine.ParameterException usage(String message) {
    return new CommandLine.ParameterException(requireNonNull(command).commandLine(), message);
  }
}
