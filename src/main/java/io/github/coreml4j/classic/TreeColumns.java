package io.github.coreml4j.classic;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.format.proto.ClassicSpec.TreeNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole numbers that a forest's branches read. They are derived from a row so that every branch
 * can be the same test, "is the column greater than a bound?", with no case for NaN:
 *
 * <ul>
 *   <li>an ordinary column is a feature's {@link Ranks rank} among its thresholds, or for NaN the
 *       extreme on the side that missing values take, so a feature may have two;
 *   <li>any other test, such as equality, has a column that holds its outcome;
 *   <li>column 0 is zero, and leaves read it.
 * </ul>
 *
 * <p>A branch's test is the low {@link #TEST_BITS} of a long: the complement of its bound, and
 * below that its column. Adding the column's value carries out of them just when it is the greater.
 */
final class TreeColumns {
  static final int TEST_BITS = 38;

  /** The threshold is NaN where the column holds an outcome. */
  private record Split(Column column, double threshold, boolean trueIfGreater) {}

  /** A column that holds a feature has no test. */
  private record Column(int feature, boolean missingIsGreater, @Nullable Test test) {}

  private record Test(TreeNode.Behavior behavior, double value) {
    boolean holds(double x) {
      return switch (behavior) {
        case BranchOnValueLessThanEqual -> x <= value;
        case BranchOnValueLessThan -> x < value;
        case BranchOnValueGreaterThanEqual -> x >= value;
        case BranchOnValueGreaterThan -> x > value;
        case BranchOnValueEqual -> x == value;
        default -> x != value;
      };
    }
  }

  private final Column[] columns;
  private final int[] features;
  private final int[] rankIndices;
  private final long[] missing;
  private final Ranks ranks;
  private final int columnBits;

  /** Numbers the columns of some branches, and encodes those. */
  static final class Builder {
    private final Map<Column, Integer> numbers = new LinkedHashMap<>();
    private final Map<Integer, double[]> thresholds = new HashMap<>();
    final TreeColumns built;

    Builder(Stream<TreeNode> branches) {
      Map<Integer, DoubleStream.Builder> found = new HashMap<>();
      branches
          .map(TreeColumns::split)
          .forEach(split -> {
            numbers.putIfAbsent(split.column, numbers.size() + 1);
            if (split.column.test == null) {
              found
                  .computeIfAbsent(split.column.feature, _ -> DoubleStream.builder())
                  .add(split.threshold);
            }
          });
      found.forEach((feature, values) ->
          thresholds.put(feature, values.build().sorted().distinct().toArray()));
      built = new TreeColumns(List.copyOf(numbers.keySet()), new Ranks(thresholds));
    }

    long test(TreeNode branch) {
      Split split = split(branch);
      int bound =
          split.column.test != null
              ? 0
              : Arrays.binarySearch(
                  requireNonNull(thresholds.get(split.column.feature)), split.threshold);
      return built.greatest()
          - ((long) bound << built.columnBits)
          + requireNonNull(numbers.get(split.column));
    }
  }

  private TreeColumns(List<Column> list, Ranks ranks) {
    this.ranks = ranks;
    columnBits = Ranks.bitsFor(list.size());
    Checks.require(
        columnBits + ranks.bits() <= TEST_BITS,
        "its features times the most thresholds that one has are over the limit of 2^" + TEST_BITS);
    columns = list.toArray(Column[]::new);
    features = list.stream().mapToInt(Column::feature).toArray();
    Map<Integer, Integer> ranked = ranks.positions();
    rankIndices =
        list.stream()
            .mapToInt(
                column -> column.test == null ? requireNonNull(ranked.get(column.feature)) : -1)
            .toArray();
    missing = list.stream().mapToLong(column -> column.missingIsGreater ? greatest() : 0).toArray();
  }

  private long greatest() {
    return (1L << TEST_BITS) - (1L << columnBits);
  }

  /** Returns whether a branch takes its true child when its column is the greater. */
  static boolean trueIfGreater(TreeNode branch) {
    return split(branch).trueIfGreater;
  }

  private static Split split(TreeNode branch) {
    int feature = (int) branch.getBranchFeatureIndex();
    double value = branch.getBranchFeatureValue();
    boolean missingIsTrue = branch.getMissingValueTracksTrueChild();
    TreeNode.Behavior behavior = branch.getNodeBehavior();
    double threshold =
        switch (behavior) {
          case BranchOnValueLessThanEqual, BranchOnValueGreaterThan -> value;
          case BranchOnValueLessThan, BranchOnValueGreaterThanEqual -> Math.nextDown(value);
          case BranchOnValueEqual, BranchOnValueNotEqual -> Double.NaN;
          case LeafNode, UNRECOGNIZED -> throw Checks.unknown("kind of branch");
        };
    if (!Double.isFinite(threshold)) {
      return new Split(
          new Column(feature, missingIsTrue, new Test(behavior, value)), Double.NaN, true);
    }
    boolean trueIfGreater =
        behavior == TreeNode.Behavior.BranchOnValueGreaterThan
            || behavior == TreeNode.Behavior.BranchOnValueGreaterThanEqual;
    // Adding zero turns -0 into 0, which a test by the sign of a difference needs.
    return new Split(
        new Column(feature, missingIsTrue == trueIfGreater, null), threshold + 0.0, trueIfGreater);
  }

  /** Returns how many features a row needs at least. */
  int width() {
    return Arrays.stream(features).max().orElse(0) + 1;
  }

  /** The length is a power of two, and a test masked by one less is its column. */
  long[] of(Vector row) {
    double[] x = row.dense();
    int[] ranked = ranks.of(x);
    long[] values = new long[1 << columnBits];
    for (int i = 0; i < features.length; i++) {
      double value = x[features[i]];
      if (Double.isNaN(value)) {
        values[i + 1] = missing[i];
      } else if (rankIndices[i] >= 0) {
        values[i + 1] = (long) ranked[rankIndices[i]] << columnBits;
      } else {
        values[i + 1] = requireNonNull(columns[i].test).holds(value) ? greatest() : 0;
      }
    }
    return values;
  }
}
