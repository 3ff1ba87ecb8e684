package io.github.coreml4j.classic;

import io.github.coreml4j.FeatureType;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A regressor or classifier: joins its inputs, scores them and writes the answer. */
record Estimator(Concatenation inputs, Scorer scorer, BiConsumer<Object[], double[]> answer)
    implements Stage {

  /** Writes so many values, into one output or one into each. */
  static BiConsumer<Object[], double[]> regression(Ports ports, int count, Link link) {
    List<Port> outputs = ports.outputs();
    if (outputs.size() != count || count == 1) {
      Port output = ports.output().requireNumbers(count);
      return (row, scores) -> output.setNumbers(row, link.apply(scores));
    }
    outputs.forEach(output -> output.requireNumbers(1));
    return (row, scores) -> {
      double[] values = link.apply(scores);
      for (int i = 0; i < count; i++) {
        outputs.get(i).setNumbers(row, new double[] {values[i]});
      }
    };
  }

  /** Writes the label and the probabilities, which the link gives for each of the labels. */
  static BiConsumer<Object[], double[]> classification(
      Ports ports, List<Object> labels, Link link) {
    Checks.require(!labels.isEmpty(), "it has no class labels");
    FeatureType.Scalar kind = Encoders.kindOf(labels.get(0));
    for (Port output : ports.outputs()) {
      output.requireType(
          output.type() == kind || output.type().equals(new FeatureType.Dictionary(kind)),
          kind + " or a dictionary with such keys, as its labels are");
    }
    Port[] outputs = ports.outputs().toArray(Port[]::new);
    return (row, scores) -> {
      double[] probabilities = link.apply(scores);
      // Scores stay apart where their probabilities round to the same number.
      int best = best(scores.length == probabilities.length ? scores : probabilities);
      for (Port output : outputs) {
        output.set(row, output.type() == kind ? labels.get(best) : byLabel(labels, probabilities));
      }
    };
  }

  private static int best(double[] scores) {
    int best = 0;
    for (int i = 0; i < scores.length; i++) {
      if (Double.isNaN(scores[i])) {
        throw new BadValue(
            "it cannot choose a class, because an input is missing, NaN or infinite");
      }
      best = scores[i] > scores[best] ? i : best;
    }
    return best;
  }

  private static Map<Object, Double> byLabel(List<Object> labels, double[] probabilities) {
    Map<Object, Double> dictionary = LinkedHashMap.newLinkedHashMap(probabilities.length);
    for (int i = 0; i < probabilities.length; i++) {
      dictionary.merge(labels.get(i), probabilities[i], Math::max);
    }
    return dictionary;
  }

  @Override
  public void run(Object[] row) {
    answer.accept(row, scorer.score(inputs.read(row)));
  }

  @Override
  public void runAll(Object[][] rows) {
    Vector[] vectors = new Vector[rows.length];
    Arrays.setAll(vectors, i -> inputs.read(rows[i]));
    double[][] scores = scorer.scoreAll(vectors);
    for (int i = 0; i < rows.length; i++) {
      answer.accept(rows[i], scores[i]);
    }
  }
}
