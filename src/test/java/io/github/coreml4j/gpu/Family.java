package io.github.coreml4j.gpu;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.gpu.kernels.Generator;
import io.github.coreml4j.gpu.kernels.Launch;
import io.github.coreml4j.gpu.kernels.Schedule;
import io.github.coreml4j.gpu.kernels.Tuning;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Elementwise.Binary;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Resize;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Random graphs for each family of kernels. Sizes straddle the tiles, and are seldom round. */
public enum Family {
  CHAINS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int[] shape = t.sizes(4, 1, 7);
      Value x = t.floats(shape);
      for (int step = 0; step < 6; step++) {
        Shape now = x.shape();
        Value other = t.floats(Shape.of(now.rank(), a -> t.coin() ? now.get(a) : 1).toArray());
        Binary[] tame = {Binary.ADD, Binary.MULTIPLY, Binary.MINIMUM, Binary.MAXIMUM};
        x = g.transpose(g.combine(t.oneOf(tame), x, other), t.order(4));
        x = g.reshape(x, Arrays.stream(t.order(4)).map(axis -> shape[axis]).toArray());
      }
      t.output(g.select(g.less(x, g.scalar(0, x)), g.exp(x), g.mul(x, 0.5)));
    }
  },
  FUNCTIONS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int length = t.size(100, 300);
      Value x = t.floats(length);
      Value divisors = t.floats(length);
      Value wholes = t.indices(1000, length);
      Value smallWholes = t.indices(3, length);
      List<Value> reals = new ArrayList<>();
      List<Value> integers = new ArrayList<>();
      for (Unary function : Unary.values()) {
        boolean bounded = Set.of(Unary.ASIN, Unary.ACOS, Unary.ATANH, Unary.TAN).contains(function);
        if (function != Unary.NOT) {
          reals.add(g.apply(function, g.mul(x, bounded ? 0.5 : 4)));
        }
      }
      for (Binary operator : Binary.values()) {
        reals.add(g.apply(new Elementwise.Clip(-9, 9), g.combine(operator, x, divisors)));
        if (operator != Binary.POWER) {
          integers.add(g.combine(operator, wholes, smallWholes));
        }
      }
      integers.add(g.cast(wholes, ElementType.INT8));
      t.output(g.concat(reals, 0));
      t.output(g.concat(integers, 0));
    }
  },
  VIEWS {
    @Override
    void build(Trial t, GraphBuilder g) {
      Value x = t.floats(t.sizes(3, 3, 9));
      for (Layout.Pad.Mode mode : Layout.Pad.Mode.values()) {
        x = g.pad(x, g.ints(t.sizes(3, 0, 2)), g.ints(t.sizes(3, 0, 2)), mode, g.scalar(7, x));
      }
      int axis = t.size(0, 2);
      x = g.slice(x, List.of(new GraphBuilder.Cut(axis, g.integer(-2), g.integer(-99), -2)));
      x = g.apply(new Layout.Tile(), g.slice(x, t.size(0, 2), 0, 99), g.ints(t.sizes(3, 1, 2)));
      List<Value> parts = new ArrayList<>(List.of(x));
      for (int part = t.size(1, 10); part > 0; part--) {
        parts.add(t.floats(x.shape().with(axis, t.size(0, 3)).toArray()));
      }
      Value joined = g.concat(parts, axis);
      Value ramp = g.countTo(g.integer(joined.shape().get(2)));
      t.output(g.add(joined, ramp));
    }
  },
  UPDATES {
    @Override
    void build(Trial t, GraphBuilder g) {
      Value x = t.floats(t.sizes(3, 4, 9));
      int stride = t.size(1, 3);
      List<GraphBuilder.Cut> cuts =
          List.of(
              new GraphBuilder.Cut(t.size(0, 1), g.integer(t.size(0, 2)), g.integer(-1), stride),
              new GraphBuilder.Cut(2, g.integer(-2), g.integer(t.size(0, 1)), -t.size(1, 2)));
      Value update = t.floats(g.slice(x, cuts).shape().toArray());
      t.output(g.inRegion(Layout.Update::new, g.relu(x), cuts, update));
    }
  },
  PACKED_WEIGHTS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int length = t.size(65, 700);
      Value x = t.floats(length);
      for (ElementType type : ElementType.values()) {
        if (!type.isFloat() && type != ElementType.BOOL && type != ElementType.INT32) {
          x = g.add(x, g.mul(g.cast(t.packed(type, length), t.real), Math.pow(2, -type.bits())));
        }
      }
      t.output(x);
    }
  },
  REDUCTIONS {
    @Override
    void build(Trial t, GraphBuilder g) {
      Value x = t.floats(t.size(1, 3), t.size(17, 40), t.size(1, 3), t.size(33, 60));
      Reduction.Reduce.Kind kind = t.oneOf(Reduction.Reduce.Kind.values());
      Value terms = g.add(g.mul(x, 0.01), 1);
      t.output(g.sqrt(g.reduce(kind, terms, Arrays.copyOf(t.order(4), t.size(1, 4)))));
      t.output(g.apply(new Reduction.ArgExtreme(t.size(0, 3), t.coin()), x));
      t.output(g.apply(new Reduction.CumulativeSum(t.coin() ? 1 : 3, t.coin(), t.coin()), x));
    }
  },
  NORMALIZATIONS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int rows = t.size(2, 20);
      int length = t.coin() ? t.size(2, 70) : t.size(256, 400);
      Value x = t.floats(t.size(1, 2), rows, length);
      t.output(g.softmax(g.mul(x, 100), t.size(1, 2)));
      Value standard = g.apply(new Reduction.Standardize(1e-5f), g.add(x, 3), g.ints(rows));
      t.output(g.mul(standard, t.floats(length)));
    }
  },
  LOOKUPS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int[] shape = t.sizes(3, 1, 9);
      int axis = t.size(0, 2);
      Value x = t.floats(shape);
      t.output(g.relu(g.gather(x, t.indices(shape[axis], t.sizes(t.size(0, 2), 1, 5)), axis)));
      int[] picks = x.shape().with(axis, t.size(1, 12)).toArray();
      Value indices = t.indices(shape[axis], picks);
      t.output(g.apply(new Indexing.GatherElements(axis), x, indices));
      Indexing.Combine combine = t.oneOf(Indexing.Combine.values());
      t.output(g.apply(new Indexing.ScatterElements(axis, combine), x, indices, t.floats(picks)));
      int least = Arrays.stream(shape).min().orElseThrow();
      Value tuples = t.indices(least, shape[0], t.size(1, 4), t.size(1, 2));
      t.output(g.apply(new Indexing.GatherNd(t.size(0, 1)), x, tuples));
    }
  },
  PRODUCTS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int rows = t.size(5, 140);
      int columns = t.size(5, 140);
      Value left = matrix(t, t.size(1, 2), rows, t.size(5, 40));
      Value right = matrix(t, t.size(1, 2), left.shape().get(2), columns);
      boolean transposeLeft = t.coin();
      boolean transposeRight = t.coin();
      Value product =
          g.apply(
              new Dense.MatMul(transposeLeft, transposeRight),
              transposeLeft ? g.transpose(left, 0, 2, 1) : left,
              transposeRight ? g.transpose(right, 0, 2, 1) : right,
              t.floats(columns));
      t.output(g.add(g.apply(Unary.GELU, product), t.floats(rows, 1)));
    }
  },
  LARGE_TILES {
    @Override
    void build(Trial t, GraphBuilder g) {
      int terms = t.size(5, 20);
      t.output(g.linear(t.floats(t.size(97, 140), terms), t.floats(t.size(97, 140), terms), null));
    }

    @Override
    int busyGroups(long seed) {
      return 1;
    }
  },
  LONG_SUMS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int terms = t.size(384, 600);
      int columns = t.size(5, 30);
      Value weights = t.floats(columns, terms);
      t.output(g.relu(g.linear(t.floats(t.size(5, 30), terms), weights, t.floats(columns))));
      t.output(g.matMul(t.floats(t.size(1, 4), terms), false, matrix(t, 1, terms, 33), false));
    }

    @Override
    int busyGroups(long seed) {
      return LARGE_GPU;
    }
  },
  CONVOLUTIONS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int groups = t.size(1, 2);
      int in = t.size(3, 6);
      int out = t.size(5, 40);
      Window window = window(t, t.size(1, 3), 2);
      Value x = images(t, groups * in, window);
      Value weights = t.floats(kernel(groups * out, in, window));
      Value y = g.apply(new Dense.Convolution(window, groups), x, weights, t.floats(groups * out));
      t.output(g.relu(g.add(y, t.floats(y.shape().toArray()))));
    }
  },
  THIN_AND_TRANSPOSED_CONVOLUTIONS {
    @Override
    void build(Trial t, GraphBuilder g) {
      int groups = t.size(1, 3);
      int channels = groups * t.size(1, 3);
      Window window = window(t, t.size(1, 2), 2);
      Value x = images(t, channels, window);
      t.output(
          g.apply(
              new Dense.Convolution(window, channels), x, t.floats(kernel(channels, 1, window))));
      Value weights = t.floats(kernel(channels, t.size(1, 12), window));
      t.output(g.apply(new Dense.TransposedConvolution(window, groups), x, weights));
    }
  },
  POOLING_AND_RESIZING {
    @Override
    void build(Trial t, GraphBuilder g) {
      Window window = window(t, 2, 1);
      Value x = images(t, t.size(1, 5), window);
      t.output(g.apply(new Dense.Pool(t.oneOf(Dense.Pool.Kind.values()), window), x));
      Resize resize = t.oneOf(Resize.values());
      int[] size =
          resize == Resize.REPEAT
              ? new int[] {x.shape().get(2) * t.size(1, 3), x.shape().get(3) * t.size(1, 3)}
              : t.sizes(2, 1, 20);
      t.output(g.apply(resize, x, g.ints(size)));
    }
  },
  ATTENTION {
    @Override
    void build(Trial t, GraphBuilder g) {
      attend(t, g, t.size(5, 40), t.coin() ? t.size(3, 33) : t.size(120, 135));
    }
  },
  DECODING {
    @Override
    void build(Trial t, GraphBuilder g) {
      attend(t, g, t.size(1, 4), t.size(3, 33));
    }
  },
  CACHES {
    @Override
    void build(Trial t, GraphBuilder g) {
      int cached = t.size(1, 2);
      int heads = cached * t.size(1, 3);
      int positions = t.size(1, 8);
      int first = t.size(0, 30);
      int[] cache = {1, cached, first + positions + t.size(0, 9), 16};
      Supplier<Value> state = () -> t.input(Tensor.filled(DataType.FLOAT32, 0.25, cache));
      Stateful.Operands x =
          new Stateful.Operands(
              t.floats(1, positions, (heads + 2 * cached) * 16),
              state.get(),
              state.get(),
              g.integer(first),
              g.integer(positions),
              g.integer(first + positions),
              g.cast(t.floats(1, 1, positions, first + positions), ElementType.FLOAT32),
              List.of(t.floats(cache[2], 8), t.floats(cache[2], 8)));
      t.output(g.apply(new Stateful.CachedAttention(heads, 0.7f, true, true), x.toArray()));
    }
  };

  /**
   * How many graphs of each family the tests try. PoCL takes some 20 seconds to compile a round.
   */
  public static final int ROUNDS = Integer.getInteger("coreml4j.test.rounds", 1);

  private static final int LARGE_GPU = 256;

  abstract void build(Trial t, GraphBuilder g);

  /** A small device gets large tiles from small operands. */
  int busyGroups(long seed) {
    return seed % 4 < 2 ? LARGE_GPU : 1;
  }

  Trial trial(long seed) {
    boolean half = (seed + name().length()) % 2 == 0;
    Trial trial =
        new Trial(seed * 31 + name().hashCode(), half ? ElementType.FLOAT16 : ElementType.FLOAT32);
    build(trial, trial.g);
    return trial;
  }

  Schedule schedule(Trial trial, long seed) {
    return Generator.generate(trial.graph(), new Tuning(false, busyGroups(seed)));
  }

  /** Checks one graph of the family against the CPU. */
  void check(Device device, long seed) {
    Trial trial = trial(seed);
    trial.requireAnswers(Guarded.run(device, schedule(trial, seed), trial));
  }

  public List<KernelSource> kernels(int rounds) {
    return IntStream.range(0, rounds)
        .mapToObj(seed -> schedule(trial(seed), seed))
        .flatMap(schedule -> schedule.launches().stream().map(Launch::source))
        .toList();
  }

  /** Returns matrices that lie in memory either way round. */
  private static Value matrix(Trial t, int batch, int rows, int columns) {
    return t.coin()
        ? t.floats(batch, rows, columns)
        : t.g.transpose(t.floats(batch, columns, rows), 0, 2, 1);
  }

  private static Window window(Trial t, int rank, int mostDilation) {
    return Window.of(t.sizes(rank, 2, 3), t.sizes(rank, 1, 2), t.sizes(rank, 1, mostDilation))
        .padded(t.sizes(rank, 0, 1), t.sizes(rank, 0, 1));
  }

  private static Value images(Trial t, int channels, Window window) {
    Shape space = Shape.of(t.sizes(window.rank(), 5, 4 + 12 / window.rank()));
    return t.floats(Shape.of(t.size(1, 2), channels).plus(space).toArray());
  }

  private static int[] kernel(int first, int second, Window window) {
    return Shape.of(first, second).plus(Shape.of(window.rank(), window.sizes()::get)).toArray();
  }

  /** The mask hides the whole first tile of keys, so that a row starts with nothing to weigh. */
  private static void attend(Trial t, GraphBuilder g, int queries, int width) {
    int batch = t.size(1, 2);
    int heads = t.size(1, 2);
    int keys = t.size(66, 100);
    int depth = t.size(3, 33);
    Value hidden = g.less(g.countTo(g.integer(keys)), g.integer(t.coin() ? 65 : 0));
    Value bias = t.floats(t.coin() ? batch : 1, t.coin() ? heads : 1, queries, keys);
    t.output(
        g.apply(
            new Dense.Attention(heads, 0.7f),
            t.floats(batch, queries, heads * depth),
            t.floats(batch, keys, heads * depth),
            t.floats(batch, keys, heads * width),
            g.select(hidden, g.scalar(Double.NEGATIVE_INFINITY, bias), bias)));
  }
}
