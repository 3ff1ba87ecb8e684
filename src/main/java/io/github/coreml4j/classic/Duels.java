package io.github.coreml4j.classic;

import io.github.coreml4j.format.proto.ClassicSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Decides between a support vector machine's classes, each of which meets every other once. */
final class Duels {
  /** LIBSVM keeps the probability of a duel this far from certainty. */
  private static final double MIN_PROBABILITY = 1e-7;

  /** LIBSVM's, so that the iteration stops where it stopped for the model's author. */
  private static final double TOLERANCE = 0.005;

  private static final int MIN_ITERATION_LIMIT = 100;

  private final int classes;
  // Where each class's support vectors start, and where the last ones end.
  private final int[] starts;
  private final double[][] coefficients;
  private final double[] rho;
  // The sigmoid that makes each decision a probability. Empty if the classes only vote.
  private final double[] slopes;
  private final double[] intercepts;

  Duels(ClassicSpec.SupportVectorClassifier spec, int classes, double[][] coefficients) {
    this.classes = classes;
    this.coefficients = coefficients;
    rho = Vector.toArray(spec.getRhoList());
    slopes = Vector.toArray(spec.getProbAList());
    intercepts = Vector.toArray(spec.getProbBList());
    Checks.require(classes >= 2, "it has fewer than two class labels");
    Checks.requireCount("rows of coefficients", coefficients.length, classes - 1);
    Checks.requireCount("values of rho", rho.length, classes * (classes - 1L) / 2);
    Checks.requireCount("values of probA", slopes.length, slopes.length == 0 ? 0 : rho.length);
    Checks.requireCount("values of probB", intercepts.length, slopes.length);
    List<Integer> counts = spec.getNumberOfSupportVectorsPerClassList();
    Checks.requireCount("counts of support vectors", counts.size(), classes);
    Checks.require(Collections.min(counts) >= 0, "a count of support vectors is negative");
    Checks.requireCount(
        "support vectors", coefficients[0].length, counts.stream().mapToLong(n -> n).sum());
    starts = new int[classes + 1];
    for (int i = 0; i < classes; i++) {
      starts[i + 1] = starts[i] + counts.get(i);
    }
  }

  /** Returns each class's probability if the model has a way to one, and else its votes. */
  double[] scores(double[] kernel) {
    double[][] wins = new double[classes][classes];
    int duel = 0;
    for (int i = 0; i < classes; i++) {
      for (int j = i + 1; j < classes; j++, duel++) {
        double decision =
            sum(i, coefficients[j - 1], kernel) + sum(j, coefficients[i], kernel) - rho[duel];
        wins[i][j] = outcome(duel, decision);
        wins[j][i] = 1 - wins[i][j];
      }
    }
    return slopes.length > 0 && classes > 2
        ? couple(wins)
        : Arrays.stream(wins).mapToDouble(row -> Arrays.stream(row).sum()).toArray();
  }

  private double sum(int owner, double[] weights, double[] kernel) {
    double sum = 0;
    for (int i = starts[owner]; i < starts[owner + 1]; i++) {
      sum += weights[i] * kernel[i];
    }
    return sum;
  }

  /** NaN stays NaN. */
  private double outcome(int duel, double decision) {
    if (slopes.length == 0) {
      return Math.max(Math.signum(decision), 0);
    }
    double probability = Link.logistic(-(decision * slopes[duel] + intercepts[duel]));
    return Math.clamp(probability, MIN_PROBABILITY, 1 - MIN_PROBABILITY);
  }

  /**
   * The second method of Wu, Lin and Weng: minimises p'Qp over probabilities p, one coordinate at a
   * time, until all elements of Qp agree.
   */
  private double[] couple(double[][] wins) {
    Vector[] q = new Vector[classes];
    Arrays.setAll(q, i -> disagreement(wins, i));
    double[] p = new double[classes];
    Arrays.fill(p, 1.0 / classes);
    double[] qp = new double[classes];
    for (int round = 0; round < Math.max(MIN_ITERATION_LIMIT, classes); round++) {
      for (int i = 0; i < classes; i++) {
        qp[i] = q[i].dot(p);
      }
      double objective = new Vector(p).dot(qp);
      double error = 0;
      for (double element : qp) {
        error = Math.max(error, Math.abs(element - objective));
      }
      if (error < TOLERANCE / classes) {
        break;
      }
      for (int i = 0; i < classes; i++) {
        double[] row = q[i].values;
        double change = (new Vector(p).dot(qp) - qp[i]) / row[i];
        p[i] += change;
        for (int j = 0; j < classes; j++) {
          qp[j] = (qp[j] + change * row[j]) / (1 + change);
          p[j] /= 1 + change;
        }
      }
    }
    return p;
  }

  /** Returns a row of Q. */
  private Vector disagreement(double[][] wins, int i) {
    double[] row = new double[classes];
    double diagonal = 0;
    for (int j = 0; j < classes; j++) {
      row[j] = -wins[j][i] * wins[i][j];
      diagonal += wins[j][i] * wins[j][i];
    }
    row[i] = diagonal;
    return new Vector(row);
  }
}
