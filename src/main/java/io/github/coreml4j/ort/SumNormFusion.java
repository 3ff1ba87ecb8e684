package io.github.coreml4j.ort;

import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Lineage;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fuses an RMS normalisation with the residual sum before it, which later layers need too. */
final class SumNormFusion implements Rewriting.Rule {
  /** Takes two terms of one shape, and a scale. Gives the normalised sum, then the sum. */
  record SumNorm(float epsilon) implements Primitive.RowWise {
    @Override
    public List<TensorType> infer(List<Value> inputs) {
      return List.of(inputs.get(0).type(), inputs.get(0).type());
    }
  }

  private final Lineage lineage;
  // The normalisation of each value, and the fused results by the nodes' own.
  private final Map<Value, Node> norms = new HashMap<>();
  private final Map<Value, Value> fused = new HashMap<>();

  SumNormFusion(Graph graph) {
    lineage = Lineage.of(graph);
    graph.nodes().stream()
        .filter(node -> node.primitive() instanceof Reduction.RmsNorm)
        .forEach(node -> norms.put(node.input(0), node));
  }

  static List<String> emit(SumNorm norm, Node node, OnnxWriter w) {
    List<String> outputs =
        w.op("SkipSimplifiedLayerNormalization", node)
            .in(OnnxWriter.MICROSOFT)
            .with("epsilon", norm.epsilon())
            .emit(true, false, false, true);
    return List.of(outputs.get(0), outputs.get(3));
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder g, UnaryOperator<Value> rewritten) {
    Node norm = norms.get(node.output());
    if (norm == null
        || node.primitive() != Elementwise.Binary.ADD
        || node.output().rank() != 3
        || norm.input(1).constant() == null
        || !lineage.sameShape(node.input(0), node.input(1))) {
      return fused.get(node.output());
    }
    List<Value> results =
        g.applyAll(
            new SumNorm(((Reduction.RmsNorm) norm.primitive()).epsilon()),
            List.of(rewritten.apply(node.input(0)), rewritten.apply(node.input(1)), norm.input(1)));
    fused.put(norm.output(), results.get(0));
    return results.get(1);
  }
}
