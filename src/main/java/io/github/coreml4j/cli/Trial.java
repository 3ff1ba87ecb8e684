package io.github.coreml4j.cli;

import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Prediction;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * The child process in which {@code bench} measures one choice of compute units. Its arguments are
 * a folder for its reports, the choice, and the user's own arguments.
 */
final class Trial {
  /** Says what the trial is doing, for when it says nothing more. */
  static final String STAGE_FILE = "stage";

  static final String RESULT_FILE = "result";

  /** With these exit statuses, this file has the message. */
  static final String ERROR_FILE = "error";

  static final int FAILED = 64;
  static final int BAD_INPUT = 65;

  private final Path folder;
  private final BenchCommand command;
  private final Supplier<Model> loader;

  private Trial(Path folder, BenchCommand command, Supplier<Model> loader) {
    this.folder = folder;
    this.command = command;
    this.loader = loader;
  }

  public static void main(String[] arguments) throws IOException {
    run(arguments, Model::load);
  }

  static void run(String[] arguments, BiFunction<Path, ModelOptions, Model> loader)
      throws IOException {
    endWithParent();
    String[] words = Arrays.copyOfRange(arguments, 2, arguments.length);
    BenchCommand command =
        (BenchCommand) Main.parser(words).parseArgs(words).subcommand().commandSpec().userObject();
    ModelOptions options =
        command.flags.options().toBuilder()
            .computeUnits(ComputeUnits.valueOf(arguments[1]))
            .build();
    Trial trial =
        new Trial(Path.of(arguments[0]), command, () -> loader.apply(command.modelPath, options));
    System.exit(trial.report());
  }

  /** The parent holds standard input open, so its end means that nobody waits for the result. */
  private static void endWithParent() {
    Thread watcher =
        new Thread(() -> {
          try {
            System.in.transferTo(OutputStream.nullOutputStream());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            Runtime.getRuntime().halt(FAILED);
          }
        });
    watcher.setDaemon(true);
    watcher.start();
  }

  private int report() throws IOException {
    try (ObjectOutputStream out =
        new ObjectOutputStream(
            new BufferedOutputStream(Files.newOutputStream(folder.resolve(RESULT_FILE))))) {
      out.writeObject(measure());
      return 0;
    } catch (RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(Trial.class).debug("The trial failed", e);
      Files.writeString(folder.resolve(ERROR_FILE), Failure.explain(e));
      boolean badInput =
          e instanceof Failure
              || (e instanceof ModelException refusal
                  && refusal.stage() == ModelException.Stage.INPUT);
      return badInput ? BAD_INPUT : FAILED;
    }
  }

  private Measurement measure() throws IOException {
    long start = enter("loading");
    try (Model model = loader.get()) {
      double load = millisSince(start);
      ModelDescription description = model.description();
      RandomInputs inputs =
          new RandomInputs(
              command.readInputs(command.inputFile, description.inputs()), description.inputs());
      start = enter("in its first prediction");
      Prediction prediction = inputs.settle(model);
      double first = millisSince(start);

      enter("predicting");
      Workload workload = new Workload(model, inputs.values);
      workload.latencies(command.duration().dividedBy(2));
      long[] latencies = workload.latencies(command.duration());
      enter("predicting for several callers");
      double perSecond = workload.perSecond(command.duration(), command.callers);
      Map<String, Answer> answers = Answer.of(prediction, description);
      Map<String, Answer> again =
          Answer.of(PredictCommand.predict(model, inputs.values), description);
      Map<String, Double> drift = new HashMap<>();
      answers.forEach((name, answer) -> drift.put(name, Answer.distance(answer, again.get(name))));

      enter("planning");
      List<String> devices =
          model.computePlan().byDevice().keySet().stream().map(ModelFlags::spelling).toList();
      return new Measurement(
          model.engine(),
          inputs.describe(),
          devices,
          load,
          reload(model),
          first,
          millis(latencies, 50),
          millis(latencies, 90),
          millis(latencies, 99),
          latencies.length,
          perSecond,
          answers,
          drift);
    }
  }

  /** Closes the model first, since two copies may not fit. */
  private double reload(Model model) throws IOException {
    enter("closing");
    model.close();
    long start = enter("loading again");
    try (Model again = loader.get()) {
      double reload = millisSince(start);
      enter("closing");
      return reload;
    }
  }

  /** Returns the time at which the stage starts. */
  private long enter(String stage) throws IOException {
    Files.writeString(folder.resolve(STAGE_FILE), stage);
    return System.nanoTime();
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }

  private static double millis(long[] latencies, int percent) {
    return Workload.percentile(latencies, percent) / 1e6;
  }
}
