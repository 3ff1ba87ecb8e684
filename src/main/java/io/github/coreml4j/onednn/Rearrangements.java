package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import java.util.List;

/** Nodes without arithmetic. Most become strides, and move nothing. */
final class Rearrangements implements Family {
  @Override
  public boolean accepts(Node node) {
    Primitive primitive = node.primitive();
    return primitive instanceof Layout.View
        || primitive instanceof Layout.Transpose
        || primitive instanceof Layout.Broadcast
        || primitive instanceof Layout.Concat
        || primitive instanceof Elementwise.Cast
        || (primitive instanceof Layout.Slice slice
            && slice.strides().stream().allMatch(step -> step > 0));
  }

  /** A table is cut at another place for each position of a text, and each would take a plan. */
  @Override
  public boolean isQuick(Node node) {
    return !(node.primitive() instanceof Layout.Slice) || node.input(0).constant() == null;
  }

  @Override
  public View plan(Node node, Planner p) {
    Primitive primitive = node.primitive();
    int[] sizes = node.output().shape().toArray();
    if (primitive instanceof Layout.Concat concat) {
      return concat(node, concat.axis(), p);
    }
    View x = p.view(node.input(0));
    if (primitive instanceof Layout.Transpose transpose) {
      return x.permute(transpose.order().stream().mapToInt(axis -> axis).toArray());
    }
    if (primitive instanceof Layout.Broadcast) {
      return x.broadcast(sizes);
    }
    if (primitive instanceof Layout.Slice slice) {
      for (int i = 0; i < slice.axes().size(); i++) {
        Layout.Slice.Span span = requireNonNull(slice.span(node.inputs(), i));
        x = x.slice(slice.axes().get(i), span.first(), span.length(), slice.strides().get(i));
      }
      return x;
    }
    return Copies.reshape(p.b, x, sizes);
  }

  /** The result has the first part's layout, which keeps images with their channels last. */
  private static View concat(Node node, int axis, Planner p) {
    List<View> parts =
        node.inputs().stream().filter(x -> x.shape().count() > 0).map(p::view).toList();
    View result = p.b.allocate(node.output().shape().toArray(), parts.get(0).order());
    int from = 0;
    for (View part : parts) {
      Copies.copy(p.b, part, result.slice(axis, from, part.size(axis), 1));
      from += part.size(axis);
    }
    return result;
  }
}
