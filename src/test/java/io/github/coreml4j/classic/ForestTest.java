package io.github.coreml4j.classic;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Model;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.format.proto.ClassicSpec;
import io.github.coreml4j.format.proto.ClassicSpec.TreeNode;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.testing.Fixtures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the flat forest against a plain walk of the specification's nodes. */
class ForestTest {
  private static final int DIMENSIONS = 3;
  private static final double[] EDGES = {
    Double.NEGATIVE_INFINITY,
    -Double.MAX_VALUE,
    -1,
    -Double.MIN_VALUE,
    -0.0,
    0,
    Double.MIN_VALUE,
    Math.nextDown(1.0),
    1,
    Math.nextUp(1.0),
    Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NaN
  };

  @Test
  void randomForestsAgreeWithAPlainWalkOnEdgeValues() {
    agreeWithAPlainWalk(40, 4, EDGES);
  }

  @Test
  void randomForestsAgreeWithAPlainWalkOnManyFeaturesAndThresholds() {
    double[] values =
        DoubleStream.concat(Arrays.stream(EDGES), new Random(2).doubles(300, -2, 2)).toArray();
    agreeWithAPlainWalk(24, 21, values);
  }

  /** Thresholds and rows are drawn from the same values, so that they are often equal. */
  private static void agreeWithAPlainWalk(int rounds, int features, double[] values) {
    Random random = new Random(1);
    Supplier<TreeNode.Builder> branches =
        () ->
            TreeNode.newBuilder()
                .setNodeBehaviorValue(random.nextInt(TreeNode.Behavior.LeafNode_VALUE))
                .setBranchFeatureIndex(random.nextInt(1 + random.nextInt(features)))
                .setBranchFeatureValue(values[random.nextInt(values.length)])
                .setMissingValueTracksTrueChild(random.nextBoolean());
    for (int round = 0; round < rounds; round++) {
      List<List<TreeNode>> trees = new ArrayList<>();
      for (int id = 0; id < round / 2; id++) {
        trees.add(new ArrayList<>());
        grow(random, branches, trees.get(id), id, 1 + random.nextInt(12), round % 2 == 0);
      }
      List<TreeNode> shuffled = new ArrayList<>(trees.stream().flatMap(List::stream).toList());
      Collections.shuffle(shuffled, random);
      List<Map<String, double[]>> rows =
          Stream.generate(() -> random.ints(features, 0, values.length).mapToDouble(i -> values[i]))
              .map(row -> Map.of("x", row.toArray()))
              .limit(300)
              .toList();

      try (Model model = load(shuffled, features)) {
        List<Prediction> batch = Fixtures.await(model.predictAll(rows));
        for (int i = 0; i < rows.size(); i++) {
          Tensor expected = Tensor.of(walk(trees, rows.get(i).get("x")));
          assertThat(batch.get(i).tensor("y")).isEqualTo(expected);
          assertThat(model.predictBlocking(rows.get(i)).tensor("y")).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void aTreeDeeperThanTheStackLoadsAndRuns() {
    int depth = 50_000;
    List<TreeNode> nodes = new ArrayList<>();
    for (int i = 0; i <= depth; i++) {
      nodes.add(leaf(TreeNode.newBuilder().setNodeId(2L * i + 1), 0, i).build());
      if (i < depth) {
        nodes.add(
            TreeNode.newBuilder()
                .setNodeId(2L * i)
                .setBranchFeatureValue(i)
                .setTrueChildNodeId(2L * i + 1)
                .setFalseChildNodeId(2L * i + (i == depth - 1 ? 3 : 2))
                .build());
      }
    }
    try (Model model = load(nodes, 4)) {
      assertThat(
              model.predictBlocking(Map.of("x", new double[] {43_210, 0, 0, 0})).tensor("y").get(0))
          .isEqualTo(43_210);
    }
  }

  private static Model load(List<TreeNode> nodes, int features) {
    ModelSpec.Model.Builder spec =
        Specs.parse(Specs.model(Specs.array(features), Specs.array(DIMENSIONS), ""));
    spec.getTreeEnsembleRegressorBuilder()
        .setTreeEnsemble(
            ClassicSpec.TreeEnsemble.newBuilder()
                .addAllNodes(nodes)
                .setNumPredictionDimensions(DIMENSIONS)
                .addAllBasePredictionValue(Collections.nCopies(DIMENSIONS, 0.0)));
    return Specs.load(spec);
  }

  /** Returns the new node's identifier, which is its place in the list. The root comes last. */
  private static int grow(
      Random random,
      Supplier<TreeNode.Builder> branches,
      List<TreeNode> tree,
      int id,
      int depth,
      boolean scalar) {
    TreeNode.Builder node = TreeNode.newBuilder().setTreeId(id);
    if (depth == 0 || random.nextInt(4) == 0) {
      node.setNodeBehavior(TreeNode.Behavior.LeafNode);
      for (int i = scalar ? 1 : random.nextInt(4); i > 0; i--) {
        leaf(node, scalar ? id % DIMENSIONS : random.nextInt(DIMENSIONS), random.nextGaussian());
      }
    } else {
      node.mergeFrom(branches.get().build())
          .setTrueChildNodeId(grow(random, branches, tree, id, depth - 1, scalar))
          .setFalseChildNodeId(grow(random, branches, tree, id, depth - 1, scalar));
    }
    tree.add(node.setNodeId(tree.size()).build());
    return tree.size() - 1;
  }

  private static TreeNode.Builder leaf(TreeNode.Builder node, int dimension, double value) {
    node.addEvaluationInfoBuilder().setEvaluationIndex(dimension).setEvaluationValue(value);
    return node.setNodeBehavior(TreeNode.Behavior.LeafNode);
  }

  private static double[] walk(List<List<TreeNode>> trees, double[] row) {
    double[] sums = new double[DIMENSIONS];
    for (List<TreeNode> tree : trees) {
      TreeNode node = tree.getLast();
      while (node.getNodeBehavior() != TreeNode.Behavior.LeafNode) {
        boolean holds = holds(node, row[(int) node.getBranchFeatureIndex()]);
        node = tree.get((int) (holds ? node.getTrueChildNodeId() : node.getFalseChildNodeId()));
      }
      node.getEvaluationInfoList()
          .forEach(add -> sums[(int) add.getEvaluationIndex()] += add.getEvaluationValue());
    }
    return sums;
  }

  private static boolean holds(TreeNode node, double x) {
    double value = node.getBranchFeatureValue();
    boolean[] byBehavior = {x <= value, x < value, x >= value, x > value, x == value, x != value};
    return Double.isNaN(x)
        ? node.getMissingValueTracksTrueChild()
        : byBehavior[node.getNodeBehaviorValue()];
  }
}
