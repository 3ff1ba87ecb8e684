package io.github.coreml4j.ort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Precision;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sizes that follow from the inputs' shapes are checked in Java, and cost the graph nothing. */
class SizeForecastTest {
  private static final String PAST_THE_LIMIT = "more than 1073741824 elements";

  private final GraphBuilder g = new GraphBuilder();

  @Test
  void layersOfOneShapeShareTheirStepsAndHaveNoGuards() {
    Value x = input(Shape.UNKNOWN, 4);
    for (int layer = 0; layer < 10; layer++) {
      Value wide = g.concat(List.of(x, x), 1);
      x = g.add(x, g.slice(g.relu(wide), 1, 0, 4));
    }

    OnnxWriter.Written written = write(x);

    assertThat(written.forecast().steps()).hasSize(2);
    assertThat(written.model().getGraph().getNodeList())
        .noneMatch(node -> node.getName().contains(SizeGuards.REASON));
  }

  @Test
  void theLayersOfADecoderHaveNoGuards() {
    Value x = input(1, Shape.UNKNOWN, 16);
    Value mask = input(1, 1, Shape.UNKNOWN, Shape.UNKNOWN);
    Value count = g.reshape(g.dimension(x, 1));
    Value seen = g.reshape(g.dimension(mask, 3));
    Value first = g.sub(seen, count);
    for (int layer = 0; layer < 3; layer++) {
      g.from(new Origin("concat", "packed"));
      Value packed = g.concat(List.of(x, x, x), 2);
      g.from(new Origin("attention", "x"));
      Value keys = input(1, 1, 8, 16);
      Value values = input(1, 1, 8, 16);
      x =
          g.apply(
              new Stateful.CachedAttention(1, 1, true, false),
              new Stateful.Operands(packed, keys, values, first, count, seen, mask, List.of())
                  .toArray());
    }

    assertThat(write(x).model().toString())
        .contains("GroupQueryAttention", "packed")
        .doesNotContainPattern("packed.*its result");
  }

  @Test
  void onlyTheSideThatRunsCounts() {
    Value x = input(Shape.UNKNOWN, 1);
    Value isShort = g.less(g.reshape(g.dimension(x, 0)), g.integer(50_000));
    List<Value> y =
        g.branch(isShort, () -> List.of(g.add(x, g.transpose(x, 1, 0))), () -> List.of(x));
    SizeForecast.Checker checker = write(y.get(0)).forecast().newChecker();

    checker.check(zeros(60_000, 1));
    assertThatThrownBy(() -> checker.check(zeros(40_000, 1))).hasMessageContaining(PAST_THE_LIMIT);
  }

  @Test
  void scoresThatAttentionStoresCount() {
    Value x = input(1, Shape.UNKNOWN, 2);
    Value narrow = g.slice(x, 2, 0, 1);
    SizeForecast.Checker checker =
        write(g.apply(new Dense.Attention(1, 1), x, x, narrow)).forecast().newChecker();

    checker.check(zeros(1, 30_000, 2));
    assertThatThrownBy(() -> checker.check(zeros(1, 40_000, 2)))
        .hasMessageContaining(PAST_THE_LIMIT);
  }

  private Value input(int... shape) {
    return g.input(new TensorType(ElementType.FLOAT32, Shape.of(shape)));
  }

  private OnnxWriter.Written write(Value output) {
    try (Initializers initializers = new Initializers()) {
      Graph graph = OrtBackend.fuse(g.build(List.of(output)), Precision.FULL);
      return OnnxWriter.write(graph, initializers, Precision.FULL);
    }
  }

  private static List<TensorBuffer> zeros(int... shape) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(Tensor.byteSize(DataType.FLOAT32, shape));
    return List.of(
        TensorBuffer.wrap(bytes.order(ByteOrder.nativeOrder()), DataType.FLOAT32, shape));
  }
}
