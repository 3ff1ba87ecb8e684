package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.dnnl.global.dnnl;

/** Nodes that combine the elements along the last axis. */
final class Rows implements Family {
  @Override
  public boolean accepts(Node node) {
    int last = node.output().rank() - 1;
    Primitive primitive = node.primitive();
    return primitive instanceof Reduction.Standardize
        || primitive instanceof Reduction.RmsNorm
        || primitive.equals(new Reduction.Softmax(last))
        || (primitive instanceof Reduction.Reduce reduce
            && (reduce.kind() == Reduction.Reduce.Kind.SUM
                || reduce.kind() == Reduction.Reduce.Kind.MEAN)
            && reduce.axes().equals(List.of(last))
            && node.input(0).shape().get(last) > 1);
  }

  @Override
  public View plan(Node node, Planner p) {
    View given = Copies.dense(p.b, p.view(node.input(0)));
    int columns = given.size(-1);
    int rows = Math.toIntExact(given.count() / columns);
    View x = given.reshape(rows, columns);
    int[] sizes = node.output().shape().toArray();
    View y = p.b.allocate(rows, sizes[sizes.length - 1]);
    Operation operation = operation(node.primitive());
    List<View> extras = new ArrayList<>();
    if (node.primitive() instanceof Reduction.Standardize) {
      extras.addAll(absorbScaleAndShift(p, columns));
    } else if (node.primitive() instanceof Reduction.RmsNorm) {
      extras.add(Copies.dense(p.b, p.view(node.input(1))));
    }
    p.b.step(
        Share.cut(rows, p.b.parts(x.count() * 3 * ProgramBuilder.MOVE_COST), 1),
        share ->
            p.b.call(
                operation,
                Epilogue.NONE,
                Stream.concat(Stream.of(x.slice(0, share), y.slice(0, share)), extras.stream())
                    .toList()));
    return y.reshape(sizes);
  }

  private static Operation operation(Primitive primitive) {
    return switch (primitive) {
      case Reduction.Standardize standardize ->
          new Operation.Normalization(standardize.epsilon(), true);
      case Reduction.RmsNorm norm -> new Operation.Normalization(norm.epsilon(), false);
      case Reduction.Reduce reduce -> {
        boolean sums = reduce.kind() == Reduction.Reduce.Kind.SUM;
        yield new Operation.Reduce(sums ? dnnl.dnnl_reduction_sum : dnnl.dnnl_reduction_mean);
      }
      default -> new Operation.Softmax();
    };
  }

  private static List<View> absorbScaleAndShift(Planner p, int columns) {
    Value scale = p.otherOperand(Elementwise.Binary.MULTIPLY);
    Node scaling = p.next();
    Node shifting = scaling == null ? null : p.links.soleUser(scaling.output());
    if (scale == null
        || scaling == null
        || shifting == null
        || shifting.primitive() != Elementwise.Binary.ADD) {
      return List.of();
    }
    List<Value> vectors = List.of(scale, shifting.input(1));
    if (!vectors.stream()
        .allMatch(v -> p.links.constant(v) != null && v.shape().equals(Shape.of(columns)))) {
      return List.of();
    }
    p.absorb(scaling);
    p.absorb(shifting);
    return vectors.stream().map(p::view).toList();
  }
}
