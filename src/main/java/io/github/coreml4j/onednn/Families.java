package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the family of a node. */
final class Families {
  private static final int MAX_RANK = 6;

  private static final List<Family> ALL =
      List.of(
          new Rearrangements(),
          new Enlargements(),
          new Products(),
          new Convolutions(),
          new Pools(),
          new Attention(),
          new Caches(),
          new Activations(),
          new Arithmetic(),
          new Rows());

  private Families() {}

  static boolean accepts(Node node) {
    return node.outputs().size() == 1
        && isFloat(node.output())
        && (node.primitive() instanceof Stateful.CachedAttention
            || IntStream.range(0, node.inputs().size())
                .allMatch(i -> node.primitive().isParameter(i) || isFloat(node.input(i))))
        && ALL.stream().anyMatch(family -> family.accepts(node));
  }

  private static boolean isFloat(Value value) {
    return (value.element() == ElementType.FLOAT16 || value.element() == ElementType.FLOAT32)
        && value.rank() <= MAX_RANK
        && value.shape().leastCount() <= Integer.MAX_VALUE;
  }

  static Family of(Node node) {
    for (Family family : ALL) {
      if (family.accepts(node)) {
        return family;
      }
    }
    throw new IllegalStateException("no family takes " + node);
  }
}
