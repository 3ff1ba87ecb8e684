package io.github.coreml4j.classic;

import io.github.coreml4j.format.proto.ClassicSpec.TreeNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What leaves add to the scores. Both kinds take a forest's nodes by their places. */
final class TreeLeaves {
  private TreeLeaves() {}

  /** For groups whose leaves each add one number, all to one dimension, as boosted trees' do. */
  static Forest.Leaves scalar(List<TreeNode> nodes, int[] dimensions) {
    double[] values =
        nodes.stream()
            .mapToDouble(node ->
                additions(node)
                    .findFirst()
                    .map(TreeNode.EvaluationInfo::getEvaluationValue)
                    .orElse(0.0))
            .toArray();
    return (group, a, b, c, d, e, f, g, h, scores) -> {
      double half = scores[dimensions[group]] + values[a] + values[b] + values[c] + values[d];
      scores[dimensions[group]] = half + values[e] + values[f] + values[g] + values[h];
    };
  }

  static Forest.Leaves general(List<TreeNode> nodes) {
    return new Runs(nodes);
  }

  private static Stream<TreeNode.EvaluationInfo> additions(TreeNode node) {
    return node.getEvaluationInfoList().stream()
        .filter(addition -> ForestBuilder.isLeaf(node) && addition.getEvaluationValue() != 0);
  }

  /** Each node has a run of additions, which is empty for a branch. */
  private static final class Runs implements Forest.Leaves {
    private final int[] starts;
    private final int[] dimensions;
    private final double[] values;

    Runs(List<TreeNode> nodes) {
      List<TreeNode.EvaluationInfo> all = new ArrayList<>();
      starts = new int[nodes.size() + 1];
      for (int place = 0; place < nodes.size(); place++) {
        additions(nodes.get(place)).forEach(all::add);
        starts[place + 1] = all.size();
      }
      dimensions = all.stream().mapToInt(addition -> (int) addition.getEvaluationIndex()).toArray();
      values = all.stream().mapToDouble(TreeNode.EvaluationInfo::getEvaluationValue).toArray();
    }

    @Override
    public void add(
        int group, int a, int b, int c, int d, int e, int f, int g, int h, double[] scores) {
      for (int leaf : new int[] {a, b, c, d, e, f, g, h}) {
        for (int i = starts[leaf], end = starts[leaf + 1]; i < end; i++) {
          scores[dimensions[i]] += values[i];
        }
      }
    }
  }
}
