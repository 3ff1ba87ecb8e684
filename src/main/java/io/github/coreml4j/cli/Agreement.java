package io.github.coreml4j.cli;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputeUnits;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Compares the answers of the choices that finished. */
final class Agreement {
  /** The outputs that no choice repeats, such as random ones. They cannot be compared. */
  final List<String> varying;

  private final double tolerance;
  private final Map<ComputeUnits, Measurement> measured = new EnumMap<>(ComputeUnits.class);

  Agreement(List<Outcome> outcomes, double tolerance) {
    this.tolerance = tolerance;
    for (Outcome outcome : outcomes) {
      if (outcome.measurement() != null) {
        measured.put(outcome.units(), outcome.measurement());
      }
    }
    this.varying =
        names()
            .filter(name -> measured.values().stream().allMatch(choice -> drift(choice, name) > 0))
            .filter(name ->
                measured.values().stream().filter(choice -> drift(choice, name) > tolerance).count()
                        * 2
                    > measured.size())
            .toList();
  }

  private record Gap(String output, double size) {
    String describe(String other) {
      return "output \"%s\" differs from %s %s."
          .formatted(
              output,
              other,
              Double.isFinite(size)
                  ? "by " + Preview.percent(OptionalDouble.of(size))
                  : "in its shape, its text or what is finite");
    }
  }

  /** Returns the choice that agrees with the most others. Of equals, the CPU's comes first. */
  Optional<ComputeUnits> reference() {
    return measured.keySet().stream()
        .min(Comparator.comparingLong(this::opponents).thenComparing(Comparator.naturalOrder()));
  }

  private long opponents(ComputeUnits units) {
    return measured.keySet().stream().filter(other -> gap(units, other).size() > tolerance).count();
  }

  /** Returns how far a finished choice's worst output is from the reference's. */
  double difference(ComputeUnits units) {
    return gap(units, reference().orElseThrow()).size();
  }

  /** Flags an outcome whose answers are too far from the reference's, or from its own. */
  Outcome judge(Outcome outcome) {
    Measurement own = outcome.measurement();
    if (own == null) {
      return outcome;
    }
    ComputeUnits reference = reference().orElseThrow();
    Gap gap = gap(outcome.units(), reference);
    Gap drift = widest(name -> drift(own, name));
    if (gap.size() <= tolerance && drift.size() <= tolerance) {
      return outcome;
    }
    String problem =
        gap.size() > tolerance
            ? gap.describe(ModelFlags.spelling(reference))
            : drift.describe("its own first answer");
    return new Outcome(outcome.units(), Outcome.Status.DISAGREES, problem, own);
  }

  private Gap gap(ComputeUnits one, ComputeUnits other) {
    Map<String, Answer> mine = requireNonNull(measured.get(one)).answers();
    Map<String, Answer> theirs = requireNonNull(measured.get(other)).answers();
    return widest(name -> Answer.distance(mine.get(name), theirs.get(name)));
  }

  private Gap widest(ToDoubleFunction<String> size) {
    return names()
        .filter(name -> !varying.contains(name))
        .map(name -> new Gap(name, size.applyAsDouble(name)))
        .max(Comparator.comparingDouble(Gap::size))
        .orElse(new Gap("", 0));
  }

  private Stream<String> names() {
    return measured.values().stream()
        .flatMap(choice -> choice.answers().keySet().stream())
        .distinct();
  }

  private static double drift(Measurement choice, String name) {
    return choice.drift().getOrDefault(name, 0.0);
  }
}
