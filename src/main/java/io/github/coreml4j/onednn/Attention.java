package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bytedeco.dnnl.global.dnnl;
import org.jspecify.annotations.Nullable;

/** Attention, a block of scores at a time, so that they never leave the processor's cache. */
final class Attention implements Family {
  /** The most scores that a task holds: about a second-level cache of them. */
  private static final int MAX_SCORES = 128 << 10;

  /** A head with fewer scores is not worth calls of its own. */
  private static final int MIN_HEAD_SCORES = 2048;

  @Override
  public boolean accepts(Node node) {
    return node.primitive() instanceof Dense.Attention;
  }

  @Override
  public View plan(Node node, Planner p) {
    return new Heads(node, p).plan();
  }

  /** Every tensor here is (batch, head, positions, width), and the mask has keys for its width. */
  private static final class Heads {
    private final ProgramBuilder b;
    private final Formats formats;
    private final Dense.Attention attention;
    private final double cost;
    private final View query;
    private final View key;
    private final View value;
    private final @Nullable View mask;
    private final View result;
    private final View output;
    private final Map<List<Integer>, PanelFormat> shapes = new HashMap<>();

    Heads(Node node, Planner p) {
      b = p.b;
      formats = p.formats;
      attention = (Dense.Attention) node.primitive();
      cost = node.cost();
      query = apart(Copies.dense(b, p.operand(node, 0)));
      key = apart(Copies.dense(b, p.operand(node, 1)));
      value = apart(Copies.dense(b, p.operand(node, 2)));
      result = b.allocate(node.output().shape().toArray());
      output = apart(result);
      int[] scores = {query.size(0), query.size(1), query.size(2), key.size(2)};
      mask =
          node.inputs().size() > 3
              ? Copies.dense(b, p.view(node.input(3)).distinct()).broadcast(scores)
              : null;
    }

    private View apart(View x) {
      return x.reshape(x.size(0), x.size(1), attention.heads(), x.size(2) / attention.heads())
          .permute(0, 2, 1, 3);
    }

    View plan() {
      if ((long) query.size(2) * key.size(2) < MIN_HEAD_SCORES
          || query.size(2) < Products.ROW_GRAIN) {
        b.step(Share.cut(query.size(0), b.parts(cost), 1), this::allHeads);
      } else {
        headByHead();
      }
      return result;
    }

    private void allHeads(Share batch) {
      attend(
          query.slice(0, batch),
          key.slice(0, batch).transposed(),
          value.slice(0, batch),
          mask == null ? null : mask.slice(0, batch),
          output.slice(0, batch));
    }

    private void headByHead() {
      int heads = query.size(0) * query.size(1);
      List<Panels> keys = new ArrayList<>();
      List<Panels> values = new ArrayList<>();
      b.step(
          Share.cut(heads, b.parts(cost), 1),
          share -> {
            for (int head = share.from(); head < share.end(); head++) {
              keys.add(pack(head(key, head).transposed()));
              values.add(pack(head(value, head)));
            }
          });
      long scores = (long) query.size(2) * key.size(2);
      int blocks = (int) Math.max(Math.ceilDiv(scores, MAX_SCORES), b.parts(cost) / heads);
      b.step();
      for (int head = 0; head < heads; head++) {
        for (Share rows : Share.cut(query.size(2), blocks, Products.ROW_GRAIN)) {
          b.task();
          attend(
              head(query, head).slice(0, rows),
              keys.get(head).all(),
              values.get(head).all(),
              mask == null ? null : head(mask, head).slice(0, rows),
              head(output, head).slice(0, rows));
        }
      }
    }

    private View head(View x, int index) {
      return x.get(index / attention.heads()).get(index % attention.heads());
    }

    private Panels pack(View matrix) {
      PanelFormat format =
          shapes.computeIfAbsent(
              List.of(matrix.size(0), matrix.size(1)),
              size -> formats.forMatrix(size.get(0), size.get(1), false));
      Panels panels =
          Panels.allocate(format, new Share(0, matrix.size(0)), matrix.size(1), b::allocate);
      b.call(new Operation.Copy(), matrix, panels.all());
      return panels;
    }

    private void attend(
        View queries, Operand keys, Operand values, @Nullable View bias, View into) {
      int[] sizes = queries.sizes();
      sizes[sizes.length - 1] = key.size(2);
      int[] order = IntStream.range(0, sizes.length).toArray();
      View scores = b.scratch(Type.FLOAT32, sizes);
      b.call(
          new Operation.Product(),
          Epilogue.of(Operation.Activation.linear(attention.scale(), 0)),
          List.of(Copies.narrowed(b, queries, keys.partner(), order), scores, keys));
      if (bias != null) {
        Arithmetic.inTask(
            b, new Operation.Arithmetic(dnnl.dnnl_binary_add), Epilogue.NONE, scores, scores, bias);
      }
      View rows = scores.reshape(Math.toIntExact(scores.count() / key.size(2)), key.size(2));
      b.call(new Operation.Softmax(), rows, rows);
      b.call(
          new Operation.Product(),
          Copies.narrowed(b, scores, values.partner(), order),
          into,
          values);
    }
  }
}
