package io.github.coreml4j.classic;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.format.proto.ClassicSpec;
import io.github.coreml4j.format.proto.ClassicSpec.TreeNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Checks that nodes form trees, and lays them out as a {@link Forest}. */
final class ForestBuilder {
  /** Down to here a tree is laid out by levels, which keeps what most walks read close together. */
  private static final int BREADTH_FIRST_DEPTH = 6;

  /** A node whose place is settled but not yet written. */
  private record Pending(TreeNode node, int place, int depth) {}

  private final double[] base;
  private final TreeColumns.Builder columns;
  private final long[] nodes;
  // Node 0, all zeros, is a leaf that adds nothing. It fills a group's spare lanes.
  private final List<TreeNode> placed = new ArrayList<>(List.of(TreeNode.getDefaultInstance()));

  private ForestBuilder(ClassicSpec.TreeEnsemble spec) {
    base = Vector.toArray(spec.getBasePredictionValueList());
    Checks.require(spec.getNumPredictionDimensions() > 0, "it predicts no values");
    Checks.requireCount("base values", base.length, spec.getNumPredictionDimensions());
    Checks.require(
        spec.getNodesCount() < Forest.MAX_NODES,
        "its %s nodes are over the limit of %s"
            .formatted(spec.getNodesCount(), Forest.MAX_NODES - 1));
    spec.getNodesList().forEach(this::requireIndices);
    columns = new TreeColumns.Builder(spec.getNodesList().stream().filter(node -> !isLeaf(node)));
    nodes = new long[spec.getNodesCount() + 1];
  }

  static Forest build(ClassicSpec.TreeEnsemble spec) {
    Map<Long, List<TreeNode>> trees = new TreeMap<>();
    for (TreeNode node : spec.getNodesList()) {
      trees.computeIfAbsent(node.getTreeId(), _ -> new ArrayList<>()).add(node);
    }
    return new ForestBuilder(spec).layOut(trees.values());
  }

  private Forest layOut(Collection<List<TreeNode>> trees) {
    boolean scalar = trees.stream().allMatch(ForestBuilder::isScalar);
    // A dimension's trees keep their order, and so its sum keeps its rounding.
    Map<Long, List<List<TreeNode>>> byDimension =
        trees.stream().collect(Collectors.groupingBy(tree -> scalar ? dimension(tree) : 0));
    List<List<List<TreeNode>>> groups = new ArrayList<>();
    for (List<List<TreeNode>> alike : byDimension.values()) {
      for (int first = 0; first < alike.size(); first += Forest.LANES) {
        groups.add(alike.subList(first, Math.min(first + Forest.LANES, alike.size())));
      }
    }
    int[] depths = new int[groups.size()];
    int[] roots = new int[groups.size() * Forest.LANES];
    for (int group = 0; group < depths.length; group++) {
      int lane = group * Forest.LANES;
      for (List<TreeNode> tree : groups.get(group)) {
        roots[lane++] = placed.size();
        depths[group] = Math.max(depths[group], addTree(tree));
      }
    }
    int[] dimensions = groups.stream().mapToInt(group -> (int) dimension(group.get(0))).toArray();
    Forest.Leaves leaves =
        scalar ? TreeLeaves.scalar(placed, dimensions) : TreeLeaves.general(placed);
    return new Forest(nodes, roots, depths, columns.built, leaves, base);
  }

  static boolean isLeaf(TreeNode node) {
    return node.getNodeBehavior() == TreeNode.Behavior.LeafNode;
  }

  /** Returns the first dimension that a tree adds to. */
  private static long dimension(List<TreeNode> tree) {
    return tree.stream()
        .filter(node -> isLeaf(node) && node.getEvaluationInfoCount() > 0)
        .mapToLong(leaf -> leaf.getEvaluationInfo(0).getEvaluationIndex())
        .findFirst()
        .orElse(0);
  }

  private static boolean isScalar(List<TreeNode> tree) {
    long dimension = dimension(tree);
    return tree.stream()
        .filter(ForestBuilder::isLeaf)
        .allMatch(leaf ->
            leaf.getEvaluationInfoCount() == 1
                && leaf.getEvaluationInfo(0).getEvaluationIndex() == dimension);
  }

  /**
   * Further down it goes depth first, so that the end of a long path lies in few cache lines.
   * Returns the depth.
   */
  private int addTree(List<TreeNode> tree) {
    Map<Long, TreeNode> unplaced = new HashMap<>();
    for (TreeNode node : tree) {
      if (unplaced.put(node.getNodeId(), node) != null) {
        throw fault(node, "is defined twice");
      }
    }
    Deque<Pending> pending = new ArrayDeque<>();
    pending.push(place(root(tree, unplaced).getNodeId(), unplaced, 0));
    int depth = 0;
    while (!pending.isEmpty()) {
      Pending next = pending.pop();
      TreeNode node = next.node;
      depth = Math.max(depth, next.depth);
      if (isLeaf(node)) {
        nodes[next.place] = Forest.node(next.place, 0);
        continue;
      }
      nodes[next.place] = Forest.node(placed.size(), columns.test(node));
      long yes = node.getTrueChildNodeId();
      long no = node.getFalseChildNodeId();
      for (long child : TreeColumns.trueIfGreater(node) ? List.of(no, yes) : List.of(yes, no)) {
        Pending below = place(child, unplaced, next.depth + 1);
        if (below.depth <= BREADTH_FIRST_DEPTH) {
          pending.addLast(below);
        } else {
          pending.push(below);
        }
      }
    }
    if (!unplaced.isEmpty()) {
      throw fault(unplaced.values().iterator().next(), "is part of a cycle, apart from the root");
    }
    return depth;
  }

  /** Checks that no node has two parents and that exactly one has none. */
  private static TreeNode root(List<TreeNode> tree, Map<Long, TreeNode> byId) {
    Set<Long> children = new HashSet<>();
    for (TreeNode node : tree) {
      if (isLeaf(node)) {
        continue;
      }
      for (long child : new long[] {node.getTrueChildNodeId(), node.getFalseChildNodeId()}) {
        if (!byId.containsKey(child)) {
          throw fault(node, "has the child " + child + ", which does not exist");
        }
        if (!children.add(child)) {
          throw fault(node, "makes a cycle or a second path to node " + child);
        }
      }
    }
    List<TreeNode> roots =
        tree.stream().filter(node -> !children.contains(node.getNodeId())).toList();
    if (roots.isEmpty()) {
      throw fault(tree.get(0), "has no root above it, so there is a cycle");
    }
    if (roots.size() > 1) {
      throw fault(roots.get(1), "is a second root, beside node " + roots.get(0).getNodeId());
    }
    return roots.get(0);
  }

  private Pending place(long id, Map<Long, TreeNode> unplaced, int depth) {
    TreeNode node = requireNonNull(unplaced.remove(id));
    placed.add(node);
    return new Pending(node, placed.size() - 1, depth);
  }

  private void requireIndices(TreeNode node) {
    if (!isLeaf(node)) {
      requireBelow(node, "feature", node.getBranchFeatureIndex(), Concatenation.MAX_SIZE);
      return;
    }
    for (TreeNode.EvaluationInfo addition : node.getEvaluationInfoList()) {
      requireBelow(node, "dimension", addition.getEvaluationIndex(), base.length);
    }
  }

  private static void requireBelow(TreeNode node, String what, long index, int limit) {
    if (index < 0 || index >= limit) {
      throw fault(
          node,
          "uses the %s %s, but the last is %s"
              .formatted(what, Long.toUnsignedString(index), limit - 1));
    }
  }

  private static IllegalArgumentException fault(TreeNode node, String problem) {
    return new IllegalArgumentException(
        "node " + node.getNodeId() + " of tree " + node.getTreeId() + " " + problem);
  }
}
