package io.github.coreml4j.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One JMH benchmark with its parameters, and the length of each iteration. */
record Trial(
    Class<?> suite,
    String method,
    Map<String, String> parameters,
    int callers,
    TimeValue iteration) {
  Trial(Class<?> suite, String method, Map<String, String> parameters, int callers) {
    this(suite, method, parameters, callers, TimeValue.milliseconds(500));
  }

  Trial(Class<?> suite, String method) {
    this(suite, method, Map.of(), 1);
  }

  /** Runs it in a new JVM, and returns each iteration's microseconds per call, over all callers. */
  List<Double> run() throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(suite.getName() + "." + method) + "$")
            .mode(Mode.Throughput)
            .timeUnit(TimeUnit.MICROSECONDS)
            .forks(1)
            .threads(callers)
            .warmupIterations(3)
            .warmupTime(iteration)
            .measurementIterations(4)
            .measurementTime(iteration)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    parameters.forEach(options::param);
    List<Double> times = new ArrayList<>();
    for (IterationResult iteration :
        new Runner(options.build())
            .runSingle()
            .getBenchmarkResults()
            .iterator()
            .next()
            .getIterationResults()) {
      times.add(1 / iteration.getPrimaryResult().getScore());
    }
    return times;
  }
}
