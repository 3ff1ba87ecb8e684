package io.github.coreml4j.ort;

import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Projections;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes one product of the two linear layers in silu(gate(x)) up(x), which Llama and its kin use.
 */
final class GateFusion implements Rewriting.Rule {
  /** Takes the results of both layers side by side. */
  record Gate() implements Primitive.Single, Primitive.RowWise {
    @Override
    public TensorType result(List<Value> inputs) {
      Value both = inputs.get(0);
      return both.type().with(both.shape().with(-1, both.shape().get(-1) / 2));
    }
  }

  private final Links links;

  GateFusion(Graph graph) {
    links = new Links(graph);
  }

  static String emit(Gate gate, Node node, OnnxWriter w) {
    List<String> halves = w.op("Split", node).with("axis", -1).with("num_outputs", 2).emit(2);
    String silu =
        w.op("QuickGelu", halves.get(0)).in(OnnxWriter.MICROSOFT).with("alpha", 1f).emit();
    return w.op("Mul", silu, halves.get(1)).emit();
  }

  @Override
  public @Nullable Value replace(Node node, GraphBuilder g, UnaryOperator<Value> rewritten) {
    Node silu =
        node.primitive() == Binary.MULTIPLY ? links.inner(node.input(0), Binary.MULTIPLY) : null;
    Node sigmoid = silu == null ? null : links.inner(silu.input(1), Unary.SIGMOID);
    if (silu == null || sigmoid == null) {
      return null;
    }
    Value gate = silu.input(0);
    Value up = node.input(1);
    boolean suits =
        sigmoid.input(0).equals(gate)
            && links.uses(gate) == 2
            && links.uses(up) == 1
            && gate.type().equals(up.type());
    Value both =
        suits ? Projections.join(g, List.of(rewritten.apply(gate), rewritten.apply(up))) : null;
    return both == null ? null : g.apply(new Gate(), both);
  }
}
