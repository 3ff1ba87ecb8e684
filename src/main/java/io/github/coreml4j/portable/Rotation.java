package io.github.coreml4j.portable;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rotary position embedding: x cos + (-second half, first half) sin, on (1, heads, positions,
 * width). Every head has the same angles.
 */
record Rotation(Value x, Value cos, Value sin) {
  /** Returns the rotation that gives a value, or null if none does. */
  static @Nullable Rotation of(Value rotated, Links links) {
    Node sum = links.producer(rotated, Binary.ADD);
    Node first = sum == null ? null : links.producer(sum.input(0), Binary.MULTIPLY);
    Node second = sum == null ? null : links.producer(sum.input(1), Binary.MULTIPLY);
    Node swap = second == null ? null : links.producer(second.input(0), new Layout.Concat(3));
    if (first == null || second == null || swap == null || swap.inputs().size() != 2) {
      return null;
    }
    Value x = first.input(0);
    Node negation = links.producer(swap.input(0), Binary.MULTIPLY);
    int width = x.shape().get(-1);
    boolean matches =
        x.rank() == 4
            && width > 0
            && negation != null
            && links.number(negation.input(1)) == -1
            && isHalf(links.producer(negation.input(0)), x, width / 2)
            && isHalf(links.producer(swap.input(1)), x, 0)
            && isTable(first.input(1), width)
            && isTable(second.input(1), width);
    return matches ? new Rotation(x, first.input(1), second.input(1)) : null;
  }

  private static boolean isHalf(@Nullable Node node, Value x, int start) {
    return node != null
        && node.primitive().equals(new Layout.Slice(List.of(3), List.of(1)))
        && node.input(0).equals(x)
        && node.input(1).knownInts()[0] == start
        && 2 * node.output().shape().get(3) == x.shape().get(3);
  }

  private static boolean isTable(Value angles, int width) {
    int rank = angles.rank();
    return rank >= 2
        && angles.shape().get(-1) == width
        && angles.shape().range(0, rank - 2).count() == 1;
  }

  /** Returns whether each row of a table is sure to have equal halves, as a true rotation's do. */
  static boolean hasEqualHalves(Value table, Links links) {
    Constant constant = table.constant();
    if (constant != null) {
      return hasEqualHalves(constant);
    }
    Node node = links.producer(table);
    if (node == null) {
      return false;
    }
    Primitive primitive = node.primitive();
    int last = table.rank() - 1;
    if (primitive.equals(new Layout.Concat(last))) {
      return node.inputs().size() == 2 && node.input(0).equals(node.input(1));
    }
    Value source = node.input(0);
    boolean keepsRows =
        primitive instanceof Elementwise.Unary
            || primitive instanceof Elementwise.Cast
            || primitive instanceof Layout.View
            || (primitive == Binary.MULTIPLY && node.input(1).rank() == 0)
            || (primitive instanceof Layout.Slice slice && !slice.axes().contains(last))
            || (primitive instanceof Indexing.Gather gather && gather.axis() < source.rank() - 1);
    return keepsRows
        && source.rank() > 0
        && source.shape().get(-1) == table.shape().get(-1)
        && hasEqualHalves(source, links);
  }

  private static boolean hasEqualHalves(Constant table) {
    int width = table.type().shape().get(-1);
    for (long first = 0; first < table.count(); first += width) {
      float[] row = table.floats(first, width);
      if (!Arrays.equals(row, 0, width / 2, row, width / 2, width)) {
        return false;
      }
    }
    return true;
  }
}
