package io.github.coreml4j.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.DataType;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.testing.Errors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Checks a back end's attention over a cache against its definition worked out in doubles. */
public final class CachedAttentionChecks {
  private static final int WIDTH = 16;
  private static final int CAPACITY = 300;
  private static final float SCALE = 0.25f;

  private enum Angles {
    NONE,
    BY_POSITION,
    OF_THE_NEW
  }

  private record Layer(int cachedHeads, int group, int maskHeads, Angles angles, boolean upToLast) {
    int heads() {
      return cachedHeads * group;
    }

    Graph graph() {
      GraphBuilder g = new GraphBuilder();
      int rows = angles == Angles.BY_POSITION ? CAPACITY : Shape.UNKNOWN;
      Stateful.Operands x =
          new Stateful.Operands(
              floats(g, 1, Shape.UNKNOWN, (heads() + 2 * cachedHeads) * WIDTH),
              floats(g, 1, cachedHeads, CAPACITY, WIDTH),
              floats(g, 1, cachedHeads, CAPACITY, WIDTH),
              g.input(new TensorType(ElementType.INT32, Shape.of())),
              g.input(new TensorType(ElementType.INT32, Shape.of())),
              g.input(new TensorType(ElementType.INT32, Shape.of())),
              floats(g, 1, maskHeads, Shape.UNKNOWN, Shape.UNKNOWN),
              Stream.generate(() -> floats(g, rows, WIDTH / 2))
                  .limit(angles == Angles.NONE ? 0 : 2)
                  .toList());
      Stateful.CachedAttention attention =
          new Stateful.CachedAttention(heads(), SCALE, upToLast, angles == Angles.BY_POSITION);
      return g.build(List.of(g.apply(attention, x.toArray())));
    }

    private static Value floats(GraphBuilder g, int... shape) {
      return g.input(new TensorType(ElementType.FLOAT32, Shape.of(shape)));
    }
  }

  /** A layer with its caches, and what they should hold. */
  private static final class Text implements AutoCloseable {
    private final Layer layer;
    private final Random random;
    private final Backend backend;
    private final Executable executable;
    private final Runner runner;
    private final List<TensorBuffer> caches = new ArrayList<>();
    private final List<float[]> expected = new ArrayList<>();

    Text(Layer layer, Backend backend, Random random) {
      this.layer = layer;
      this.random = random;
      this.backend = backend;
      executable = backend.compile(layer.graph(), true);
      runner = executable.newRunner();
      for (int i = 0; i < 2; i++) {
        caches.add(noise(1, layer.cachedHeads, CAPACITY, WIDTH));
        expected.add(caches.get(i).toTensor().toFloatArray());
      }
    }

    private static TensorBuffer buffer(DataType type, int... shape) {
      ByteBuffer bytes = ByteBuffer.allocateDirect(Tensor.byteSize(type, shape));
      return TensorBuffer.wrap(bytes.order(ByteOrder.nativeOrder()), type, shape);
    }

    private TensorBuffer noise(int... shape) {
      TensorBuffer buffer = buffer(DataType.FLOAT32, shape);
      for (FloatBuffer floats = buffer.floats(); floats.hasRemaining(); ) {
        floats.put(random.nextFloat(-1, 1));
      }
      return buffer;
    }

    List<TensorBuffer> inputs(int first, int count, int seen, int maskRows, int maskWidth) {
      List<TensorBuffer> inputs = new ArrayList<>();
      inputs.add(noise(1, count, (layer.heads() + 2 * layer.cachedHeads) * WIDTH));
      inputs.addAll(caches);
      for (int number : new int[] {first, count, seen}) {
        inputs.add(buffer(DataType.INT32));
        inputs.getLast().ints().put(number);
      }
      inputs.add(noise(1, layer.maskHeads, maskRows, maskWidth));
      for (int i = 0; i < 2 && layer.angles != Angles.NONE; i++) {
        inputs.add(noise(layer.angles == Angles.BY_POSITION ? CAPACITY : count, WIDTH / 2));
      }
      return inputs;
    }

    float[] run(List<TensorBuffer> inputs) {
      TensorBuffer result =
          buffer(DataType.FLOAT32, 1, inputs.get(0).shape()[1], layer.heads() * WIDTH);
      runner.run(inputs, List.of(Destination.of(result)), Abort.NEVER);
      return result.toTensor().toFloatArray();
    }

    void checkRandomStep() {
      int count = new int[] {1, 1, 2, 7, 70}[random.nextInt(5)];
      int first = random.nextInt(random.nextBoolean() ? 40 : CAPACITY - count + 1);
      int seen = layer.upToLast ? first + count : random.nextInt(first + count, CAPACITY + 1);
      boolean causal = random.nextInt(3) > 0;
      int maskRows = causal || random.nextBoolean() ? count : 1;
      List<TensorBuffer> inputs = inputs(first, count, seen, maskRows, seen);
      FloatBuffer mask = inputs.get(6).floats();
      for (int i = 0; causal && i < mask.limit(); i++) {
        if (i % seen > first + i / seen % count) {
          mask.put(i, Stateful.LOWEST_MASK);
        }
      }

      float[] actual = run(inputs);

      String step = "%s at %s + %s of %s".formatted(layer, first, count, seen);
      assertThat(Errors.relative(Tensor.of(actual), Tensor.of(define(inputs, first, seen))))
          .as(step)
          .isLessThan(2e-5);
      checkCaches(step);
    }

    void checkCaches(String step) {
      for (int i = 0; i < 2; i++) {
        Tensor wanted = Tensor.of(expected.get(i), caches.get(i).shape());
        assertThat(Errors.relative(caches.get(i).toTensor(), wanted)).as(step).isLessThan(1e-6);
      }
    }

    private float[] define(List<TensorBuffer> inputs, int first, int seen) {
      int count = inputs.get(0).shape()[1];
      for (int row = 0; row < count; row++) {
        for (int head = 0; head < 2 * layer.cachedHeads; head++) {
          float[] x = head(inputs, first, row, layer.heads() + head);
          int at = (head % layer.cachedHeads * CAPACITY + first + row) * WIDTH;
          System.arraycopy(x, 0, expected.get(head / layer.cachedHeads), at, WIDTH);
        }
      }
      int[] sizes = inputs.get(6).shape();
      FloatBuffer mask = inputs.get(6).floats();
      float[] result = new float[count * layer.heads() * WIDTH];
      for (int index = 0; index < count * layer.heads(); index++) {
        int row = index / layer.heads();
        int head = index % layer.heads();
        float[] query = head(inputs, first, row, head);
        double total = 0;
        double[] sums = new double[WIDTH];
        for (int column = 0; column < seen; column++) {
          int at = (head / layer.group * CAPACITY + column) * WIDTH;
          double score =
              mask.get((head % sizes[1] * sizes[2] + row % sizes[2]) * sizes[3] + column);
          for (int i = 0; i < WIDTH; i++) {
            score += (double) SCALE * query[i] * expected.get(0)[at + i];
          }
          double weight = Math.exp(score);
          total += weight;
          for (int i = 0; i < WIDTH; i++) {
            sums[i] += weight * expected.get(1)[at + i];
          }
        }
        for (int i = 0; i < WIDTH; i++) {
          result[index * WIDTH + i] = (float) (sums[i] / total);
        }
      }
      return result;
    }

    /** Counts the queries' heads, then the keys' and the values'. Values are not rotated. */
    private float[] head(List<TensorBuffer> inputs, int first, int row, int head) {
      float[] x = new float[WIDTH];
      inputs.get(0).floats().get(row * inputs.get(0).shape()[2] + head * WIDTH, x);
      if (layer.angles == Angles.NONE || head >= layer.heads() + layer.cachedHeads) {
        return x;
      }
      int half = WIDTH / 2;
      int start = (layer.angles == Angles.BY_POSITION ? first + row : row) * half;
      float[] rotated = new float[WIDTH];
      for (int i = 0; i < WIDTH; i++) {
        float other = i < half ? -x[i + half] : x[i - half];
        rotated[i] =
            x[i] * inputs.get(7).floats().get(start + i % half)
                + other * inputs.get(8).floats().get(start + i % half);
      }
      return rotated;
    }

    @Override
    public void close() {
      runner.close();
      executable.close();
      backend.close();
    }
  }

  private CachedAttentionChecks() {}

  /** Takes what makes a back end with so many threads. */
  public static void checkRandomSteps(IntFunction<Backend> backend, int layers) {
    for (int seed = 1; seed <= layers; seed++) {
      Random random = new Random(seed);
      int cachedHeads = 1 + random.nextInt(3);
      int group = 1 + random.nextInt(3);
      int maskHeads = random.nextBoolean() ? 1 : cachedHeads * group;
      Layer layer =
          new Layer(cachedHeads, group, maskHeads, Angles.values()[seed % 3], seed % 2 == 0);
      try (Text text = new Text(layer, backend.apply(1 + random.nextInt(5)), random)) {
        for (int step = 0; step < 8; step++) {
          text.checkRandomStep();
        }
      }
    }
  }

  public static void checkThatStepsWhichDoNotFitFail(Backend backend) {
    int[][] steps = {
      {298, 300, 3, 300},
      {-1, 300, 3, 300},
      {0, 301, 3, 301},
      {0, 9, 2, 9},
      {0, 9, 3, 8},
      {0, 0, 3, 1}
    };
    Layer layer = new Layer(2, 2, 1, Angles.OF_THE_NEW, false);
    try (Text text = new Text(layer, backend, new Random(0))) {
      for (int[] step : steps) {
        assertThatThrownBy(() -> text.run(text.inputs(step[0], 3, step[1], step[2], step[3])))
            .isInstanceOf(ModelException.class)
            .hasMessageMatching(".*(room for|mask).*");
      }
      text.checkCaches("after steps that failed");
    }
  }
}
