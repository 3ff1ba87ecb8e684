package io.github.coreml4j.onednn;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Resize;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Makes a graph of the nodes that oneDNN takes, in awkward sizes and layouts, from a seed. */
final class RandomGraphs {
  private static final int MAX_ELEMENTS = 150_000;
  private static final int[] SIZES = {1, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 24, 31, 48, 64, 100};
  private static final int[] LONG_SIZES = {130, 257, 600, 1025, 1544, 2100, 8197};

  private final Random random;
  private final GraphBuilder g = new GraphBuilder();
  private final List<Value> values = new ArrayList<>();
  private final ElementType element;

  RandomGraphs(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    element = random.nextBoolean() ? ElementType.FLOAT16 : ElementType.FLOAT32;
  }

  Graph graph() {
    Value x = input(shape(1 + random.nextInt(5)));
    values.add(x);
    List<UnaryOperator<Value>> steps =
        List.of(
            this::convolution,
            this::convolution,
            this::pool,
            this::linear,
            this::linear,
            this::product,
            this::attention,
            this::activation,
            this::activation,
            this::arithmetic,
            this::arithmetic,
            this::residual,
            this::residual,
            this::rows,
            this::transpose,
            this::reshape,
            this::slice,
            this::concat,
            this::pad,
            this::resize);
    for (int left = 1 + random.nextInt(7); left > 0; ) {
      Value next = pick(steps).apply(x);
      if (next != null && next.shape().count() <= 4 * MAX_ELEMENTS) {
        x = next;
        values.add(x);
        left--;
      }
    }
    List<Value> outputs = random.nextInt(3) == 0 ? List.of(x, pick(values)) : List.of(x);
    return g.build(outputs.stream().map(output -> g.cast(output, edge())).toList());
  }

  private ElementType edge() {
    return random.nextInt(4) == 0 ? element : ElementType.FLOAT32;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private int size() {
    int[] from = random.nextInt(6) == 0 ? LONG_SIZES : SIZES;
    return from[random.nextInt(from.length)];
  }

  private Shape shape(int rank) {
    Shape shape = Shape.of(rank, axis -> size());
    return shape.count() <= MAX_ELEMENTS ? shape : shape(rank);
  }

  private Value input(Shape shape) {
    return g.cast(g.input(new TensorType(edge(), shape)), element);
  }

  private Value constant(double spread, Shape shape) {
    return g.constant(
        Constant.of(element, shape, random.doubles(shape.count(), -spread, spread).toArray()));
  }

  private int[] ints(int count, int from, int to) {
    return random.ints(count, from, to).toArray();
  }

  private Window window(Value x, boolean dilated) {
    int rank = x.rank() - 2;
    if (rank == 2 && random.nextInt(3) == 0) {
      Window usual = Window.of(new int[] {3, 3}, new int[] {1, 1}, new int[] {1, 1});
      return usual.padded(ints(2, 1, 3), ints(2, 1, 3));
    }
    int[] sizes = random.nextInt(3) == 0 ? ints(rank, 1, 2) : ints(rank, 1, rank == 3 ? 4 : 8);
    Window bare =
        Window.of(
            sizes, ints(rank, 1, random.nextBoolean() ? 2 : 4), ints(rank, 1, dilated ? 3 : 2));
    Supplier<int[]> padding =
        () -> IntStream.range(0, rank).map(axis -> random.nextInt(bare.extent(axis))).toArray();
    Window window = bare.padded(padding.get(), padding.get());
    boolean fits =
        IntStream.range(0, rank)
            .allMatch(i ->
                x.shape().get(i + 2) + window.padBefore().get(i) + window.padAfter().get(i)
                    >= window.extent(i));
    return fits ? window : window(x, dilated);
  }

  private Value convolution(Value x) {
    if (x.rank() < 3 || x.shape().get(1) > 2100) {
      return null;
    }
    int channels = x.shape().get(1);
    int groups = pick(List.of(1, 1, channels, channels % 2 == 0 ? 2 : 1));
    int outputs = groups * (groups > 2 ? pick(List.of(1, 1, 2)) : pick(List.of(size(), channels)));
    Window window = window(x, random.nextInt(4) == 0);
    Shape shape =
        Shape.of(outputs, channels / groups).plus(Shape.of(window.rank(), window.sizes()::get));
    if (shape.count() > MAX_ELEMENTS || x.shape().with(1, outputs).count() > 8 * MAX_ELEMENTS) {
      return null;
    }
    Value weights = constant(2 / Math.sqrt((double) shape.count() / outputs), shape);
    Dense.Convolution convolution = new Dense.Convolution(window, groups);
    return random.nextBoolean()
        ? g.apply(convolution, x, weights)
        : g.apply(convolution, x, weights, constant(1, Shape.of(outputs)));
  }

  private Value pool(Value x) {
    if (x.rank() < 3) {
      return null;
    }
    return x.rank() == 4 && random.nextInt(4) == 0
        ? g.mean(x, 2, 3)
        : g.apply(new Dense.Pool(pick(List.of(Dense.Pool.Kind.values())), window(x, false)), x);
  }

  private Value linear(Value x) {
    int inputs = x.shape().get(-1);
    int outputs = random.nextInt(3) == 0 ? inputs : size();
    if (Math.max(inputs, x.shape().count() / inputs / 4) * outputs > 2 * MAX_ELEMENTS) {
      return null;
    }
    double spread = 2 / Math.sqrt(inputs);
    Value bias = constant(1, Shape.of(outputs));
    return random.nextBoolean()
        ? g.linear(
            x, constant(spread, Shape.of(outputs, inputs)), random.nextBoolean() ? bias : null)
        : g.add(g.matMul(x, false, constant(spread, Shape.of(inputs, outputs)), false), bias);
  }

  /** Returns a shape that broadcasts to another. */
  private Shape thinner(Shape shape) {
    Shape kept =
        shape.range(random.nextBoolean() ? 0 : random.nextInt(shape.rank() + 1), shape.rank());
    return Shape.of(kept.rank(), axis -> random.nextInt(3) == 0 ? 1 : kept.get(axis));
  }

  private Value product(Value x) {
    if (x.rank() < 2) {
      return null;
    }
    boolean transposeLeft = random.nextInt(4) == 0;
    boolean transposeRight = random.nextBoolean();
    int depth = x.shape().get(transposeLeft ? -2 : -1);
    Shape matrix = transposeRight ? Shape.of(size(), depth) : Shape.of(depth, size());
    Shape shape = thinner(x.shape().range(0, x.rank() - 2)).plus(matrix);
    long results = x.shape().count() / depth * matrix.count() / depth;
    return Math.max(shape.count(), results / 8) > MAX_ELEMENTS
        ? null
        : g.mul(g.matMul(x, transposeLeft, input(shape), transposeRight), 1 / Math.sqrt(depth));
  }

  private Value attention(Value x) {
    int heads = 1 + random.nextInt(4);
    if (x.rank() != 3 || x.shape().get(2) % heads != 0) {
      return null;
    }
    Shape keys = x.shape().with(1, size());
    Shape scores = Shape.of(x.shape().get(0), heads, x.shape().get(1), keys.get(1));
    if (Math.max(keys.count(), scores.count() / 8) > MAX_ELEMENTS) {
      return null;
    }
    List<Value> operands = new ArrayList<>(List.of(x, input(keys), input(keys)));
    if (random.nextBoolean()) {
      Value mask = input(Shape.of(4, axis -> random.nextBoolean() ? 1 : scores.get(axis)));
      operands.add(
          g.apply(new Layout.Broadcast(), mask, g.ints(1, 1, scores.get(2), scores.get(3))));
    }
    return g.applyAll(new Dense.Attention(heads, (float) (1 / Math.sqrt(keys.get(2)))), operands)
        .get(0);
  }

  private Value activation(Value x) {
    Primitive.Single function =
        pick(
            List.of(
                Unary.RELU,
                Unary.SIGMOID,
                Unary.GELU,
                Unary.GELU_TANH,
                Unary.ABS,
                Unary.NEGATE,
                new Elementwise.Clip(-0.5f, 1),
                new Elementwise.LeakyRelu(0.1f),
                new Elementwise.HardSigmoid(0.2f, 0.5f)));
    return switch (random.nextInt(6)) {
      case 0, 1 -> g.mul(x, g.apply(function, x));
      case 2 -> g.sqrt(g.add(g.abs(x), 1));
      default -> g.apply(function, x);
    };
  }

  private Value arithmetic(Value x) {
    Shape shape = thinner(x.shape());
    Value other = random.nextBoolean() ? input(shape) : constant(1, shape);
    Binary operator = pick(List.of(Binary.ADD, Binary.SUBTRACT, Binary.MULTIPLY, Binary.DIVIDE));
    List<Value> operands = random.nextBoolean() ? List.of(x, other) : List.of(other, x);
    return g.apply(
        operator,
        operands.get(0),
        operator == Binary.DIVIDE ? g.add(g.abs(operands.get(1)), 1) : operands.get(1));
  }

  private Value residual(Value x) {
    return g.add(
        x, pick(values.stream().filter(value -> value.shape().equals(x.shape())).toList()));
  }

  private Value rows(Value x) {
    int columns = x.shape().get(-1);
    int kind = random.nextInt(4);
    if (kind == 0 || columns == 1) {
      return g.softmax(x, -1);
    }
    if (random.nextInt(4) == 0 && x.rank() > 1) {
      return g.apply(new Reduction.RmsNorm(0.1f), x, constant(1, Shape.of(columns)));
    }
    if (kind == 1 || x.rank() != 3) {
      return random.nextBoolean() ? g.mean(x, -1) : g.mul(g.sum(x, -1), 1.0 / columns);
    }
    // A large epsilon keeps rows of nearly equal elements from magnifying rounding.
    Value standard = g.apply(new Reduction.Standardize(0.1f), x, g.ints(x.shape().get(1)));
    return kind == 2
        ? standard
        : g.add(g.mul(standard, constant(1, Shape.of(columns))), constant(1, Shape.of(columns)));
  }

  private Value transpose(Value x) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, x.rank()).boxed().toList());
    Collections.shuffle(order, random);
    return g.transpose(x, order.stream().mapToInt(axis -> axis).toArray());
  }

  private Value reshape(Value x) {
    int rank = 1 + random.nextInt(5);
    int[] sizes = new int[rank];
    int rest = (int) x.shape().count();
    for (int axis = 0; axis < rank - 1; axis++) {
      int size = axis < x.rank() && random.nextBoolean() ? x.shape().get(axis) : size();
      sizes[axis] = rest % size == 0 ? size : 1;
      rest /= sizes[axis];
    }
    sizes[rank - 1] = rest;
    return g.reshape(x, sizes);
  }

  private Value slice(Value x) {
    int axis = random.nextInt(x.rank());
    int start = random.nextInt(x.shape().get(axis) / 2 + 1) % x.shape().get(axis);
    int end = start + 1 + random.nextInt(x.shape().get(axis));
    return g.slice(
        x,
        List.of(
            new GraphBuilder.Cut(axis, g.integer(start), g.integer(end), 1 + random.nextInt(4))));
  }

  private Value pad(Value x) {
    int axes = 1 + random.nextInt(x.rank());
    return g.pad(
        x, g.ints(ints(axes, 0, 2)), g.ints(ints(axes, 0, 3)), g.scalar(random.nextInt(2), x));
  }

  private Value resize(Value x) {
    // Both libraries work out positions in float32, and round far ones differently.
    if (x.rank() != 4 || Math.max(x.shape().get(2), x.shape().get(3)) > 31) {
      return null;
    }
    int[] factors = ints(2, 1, 4);
    return random.nextBoolean()
        ? g.apply(
            Resize.REPEAT, x, g.ints(x.shape().get(2) * factors[0], x.shape().get(3) * factors[1]))
        : g.apply(Resize.LINEAR_EDGES, x, g.ints(ints(2, 1, random.nextBoolean() ? 3 : 40)));
  }

  private Value concat(Value x) {
    int axis = random.nextInt(x.rank());
    Value thin = input(x.shape().with(axis, 1));
    Value other =
        g.apply(
            new Layout.Broadcast(),
            thin,
            g.ints(x.shape().with(axis, pick(List.of(1, 3, 7))).toArray()));
    return g.concat(random.nextBoolean() ? List.of(x, other) : List.of(other, x, x), axis);
  }
}
