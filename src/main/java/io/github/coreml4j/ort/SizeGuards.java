package io.github.coreml4j.ort;

import static java.util.stream.Collectors.toSet;

import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Lineage;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Noise;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Recurrence;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Resize;
import io.github.coreml4j.graph.Search;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.graph.Window;
import io.github.coreml4j.limits.Limits;
import io.github.coreml4j.ort.proto.Onnx;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps to {@link Limits#ELEMENTS} where no {@link SizeForecast} tells a result's size. ONNX
 * Runtime would allocate and fill whatever it is asked for, so a few nodes work the size out first.
 * A node whose result is no larger than an operand has none.
 */
final class SizeGuards {
  /** A guard's node ends its name with this and the reason, which is all that a failure repeats. */
  static final String REASON = "\n";

  private final OnnxWriter w;
  private final Lineage lineage;

  SizeGuards(OnnxWriter w, Graph graph) {
    this.w = w;
    this.lineage = Lineage.of(graph);
  }

  /**
   * Returns a copy of one operand that exists only once the node is found safe, if it may not be.
   */
  Map<Value, String> guarded(Node node, boolean foreseen) {
    Value x = node.input(0);
    int first = firstFullAxis(node);
    boolean mayBeEmpty = x.shape().range(first, x.rank()).count() <= 0;
    String sizes = foreseen || node.output().shape().isKnown() ? null : sizes(node);
    if (!mayBeEmpty && sizes == null) {
      return Map.of();
    }
    Value operand = cheapestOperand(node);
    ElementType carrier = Carriers.of(operand.element());
    String copy = w.name(operand);
    if (mayBeEmpty) {
      String least =
          w.op("ReduceMin", dimensions(x, first, x.rank())).with("keepdims", false).emit();
      copy = after(combine("Less", number(0), least), "its input is empty", copy, carrier);
    }
    if (sizes != null) {
      // Not "greater", which a size of NaN would pass.
      String fits =
          combine(
              "LessOrEqual", product(combine("Max", sizes, number(1))), number(Limits.ELEMENTS));
      copy = after(fits, "its result would have " + Limits.tooManyElements(), copy, carrier);
    }
    return Map.of(operand, copy);
  }

  /** Some kernels end the process if their input is empty along this axis or a later one. */
  private static int firstFullAxis(Node node) {
    Primitive primitive = node.primitive();
    if (primitive instanceof Recurrence
        || primitive instanceof Dense.TransposedConvolution
        || primitive instanceof Dense.Attention
        || primitive instanceof Dense.SelfAttention) {
      return 0;
    }
    return node.input(0).rank() - (primitive instanceof Reduction.Standardize ? 1 : 0);
  }

  /** A parameter is small. Any other constant may be written in a form of its own. */
  private static Value cheapestOperand(Node node) {
    IntStream parameters =
        IntStream.range(0, node.inputs().size()).filter(node.primitive()::isParameter);
    return Stream.concat(
            parameters.mapToObj(node::input),
            node.inputs().stream()
                .filter(input -> input.constant() == null)
                .sorted(Comparator.comparingLong(input -> input.shape().leastCount())))
        .findFirst()
        .orElse(node.input(0));
  }

  /** Picks a 1 from a table, by an index that is out of range unless the condition holds. */
  private String after(String condition, String reason, String x, ElementType carrier) {
    String table = w.constant(Constant.of(carrier, Shape.of(1), 1), carrier);
    String index = w.cast(w.op("Not", condition).emit(), Onnx.ElementType.INT64);
    String one = w.op("Gather", table, index).marked(REASON + reason).emit();
    return combine(carrier == ElementType.BOOL ? "And" : "Mul", x, one);
  }

  /** Returns a vector of doubles whose product is at least the result's size. */
  private @Nullable String sizes(Node node) {
    List<Value> inputs = node.inputs();
    Value x = node.input(0);
    int rank = node.output().rank();
    return switch (node.primitive()) {
      case Layout.Broadcast _ -> combine("Max", shape(x, rank), widened(inputs.get(1), rank));
      case Layout.Tile _ -> combine("Mul", shape(x, rank), real(inputs.get(1)));
      case Layout.Pad _ ->
          combine("Add", shape(x, rank), combine("Add", real(inputs.get(1)), real(inputs.get(2))));
      case Layout.Range _ -> {
        String steps =
            combine("Div", combine("Sub", real(inputs.get(1)), real(x)), real(inputs.get(2)));
        yield w.op("Unsqueeze", steps, w.int64(List.of(0))).emit();
      }
      case Resize _ -> join(dimensions(x, 0, 2), real(inputs.get(1)));
      case Noise _ -> real(x);
      case Indexing.Gather gather when inputs.get(1).rank() > 0 ->
          gathered(x, gather.axis(), gather.axis() + 1, inputs.get(1), inputs.get(1).rank());
      case Indexing.GatherNd gather -> {
        Value indices = inputs.get(1);
        yield gathered(
            x, 0, gather.batchAxes() + indices.shape().get(-1), indices, indices.rank() - 1);
      }
      // Without elements, any other dimensions will do.
      case Layout.Reshape _ when inputs.get(1).constant() == null -> real(inputs.get(1));
      case Layout.Concat _ ->
          inputs.stream()
              .map(part -> w.op("ReduceProd", combine("Max", shape(part, rank), number(1))).emit())
              .reduce((a, b) -> combine("Add", a, b))
              .orElseThrow();
      case Search.NonZero _ -> everythingFound(x);
      case Recurrence _ -> join(dimensions(x, 0, 2), dimensions(inputs.get(2), 0, 1));
      case Primitive _ when node.isOf(Search.class) -> everythingFound(inputs.get(1));
      case Primitive _ when node.isOf(Dense.class) -> denseSizes(node);
      case Primitive _ when node.isOf(Elementwise.class) && mayBeOuter(node) ->
          inputs.stream()
              .map(operand -> shape(operand, rank))
              .reduce((a, b) -> combine("Max", a, b))
              .orElseThrow();
      default -> null;
    };
  }

  private @Nullable String everythingFound(Value x) {
    boolean fits = x.shape().isKnown() && x.shape().count() * x.rank() <= Limits.ELEMENTS;
    return fits ? null : join(shape(x, x.rank()), numbers(List.of(x.rank())));
  }

  private @Nullable String denseSizes(Node node) {
    Primitive primitive = node.primitive();
    Value x = node.input(0);
    int rank = node.output().rank();
    if (primitive instanceof Dense.Pool pool) {
      return pads(pool.window()) ? join(dimensions(x, 0, 2), slide(x, pool.window())) : null;
    }
    Value y = node.input(1);
    if (primitive instanceof Dense.Convolution convolution) {
      return pads(convolution.window()) || widens(node, 1, 1)
          ? join(dimensions(x, 0, 1), dimensions(y, 0, 1), slide(x, convolution.window()))
          : null;
    }
    if (primitive instanceof Dense.TransposedConvolution convolution) {
      String channels = combine("Mul", dimensions(y, 1, 2), number(convolution.groups()));
      return join(dimensions(x, 0, 1), channels, spread(x, convolution.window()));
    }
    if (primitive instanceof Dense.MatMul product) {
      return y.rank() > 2 || widens(node, product.transposeLeft() ? -2 : -1, -1)
          ? combine(
              "Max",
              without(x, product.transposeLeft(), rank, -1),
              without(y, product.transposeRight(), rank, -2))
          : null;
    }
    // Attention's values, or the biases of its three projections.
    Value last = node.input(2);
    String row = dimensions(last, last.rank() - 1, last.rank());
    DenseEmitters.Scores scores = DenseEmitters.storedScores(node);
    if (scores != null) {
      String keys = dimensions(scores.keys(), 1, 2);
      row = combine("Max", row, combine("Mul", keys, number(scores.heads())));
    }
    return join(dimensions(x, 0, 2), row);
  }

  /** Returns whether an axis of the result may be longer than one of the first operand. */
  private static boolean widens(Node node, int axisOfOperand, int axisOfResult) {
    int size = node.output().shape().get(axisOfResult);
    return size == Shape.UNKNOWN || size > node.input(0).shape().get(axisOfOperand);
  }

  private static boolean pads(Window window) {
    return overhangs(window).stream().anyMatch(overhang -> overhang < 0);
  }

  /** Returns by how much each axis shrinks at a stride of 1. */
  private static List<Integer> overhangs(Window window) {
    return IntStream.range(0, window.rank())
        .mapToObj(i -> window.extent(i) - 1 - window.padBefore().get(i) - window.padAfter().get(i))
        .toList();
  }

  private String slide(Value x, Window window) {
    String starts = combine("Sub", dimensions(x, 2, x.rank()), numbers(overhangs(window)));
    return w.op("Ceil", combine("Div", starts, numbers(window.strides()))).emit();
  }

  private String spread(Value x, Window window) {
    String gaps = combine("Sub", dimensions(x, 2, x.rank()), number(1));
    String starts = combine("Add", combine("Mul", gaps, numbers(window.strides())), number(1));
    return combine("Add", starts, numbers(overhangs(window)));
  }

  /** Returns whether every operand of an elementwise node may be repeated along some axis. */
  private boolean mayBeOuter(Node node) {
    Value result = node.output();
    List<Set<Integer>> repeated =
        node.inputs().stream()
            .filter(x -> x.shape().count() != 1)
            .map(x -> repeatedAxes(x, result))
            .toList();
    // Where they differ along one axis only, the longest has the result's shape.
    return repeated.stream().noneMatch(Set::isEmpty)
        && repeated.stream().flatMap(Set::stream).distinct().count() > 1;
  }

  private Set<Integer> repeatedAxes(Value x, Value result) {
    int missing = result.rank() - x.rank();
    return IntStream.range(0, result.rank())
        .filter(axis -> result.shape().get(axis) != 1)
        .filter(axis -> axis < missing || !lineage.same(x, axis - missing, result, axis))
        .boxed()
        .collect(toSet());
  }

  private String gathered(Value x, int from, int to, Value indices, int indexAxes) {
    return join(
        dimensions(x, 0, from), dimensions(indices, 0, indexAxes), dimensions(x, to, x.rank()));
  }

  /** Returns a matrix's shape, with a 1 for the axis that the product sums over. */
  private String without(Value matrix, boolean transposed, int rank, int summed) {
    int last = matrix.rank() - 1;
    int kept = transposed == (summed == -1) ? last : last - 1;
    String size = dimensions(matrix, kept, kept + 1);
    String batch = join(ones(rank - matrix.rank()), dimensions(matrix, 0, last - 1));
    return summed == -1 ? join(batch, size, ones(1)) : join(batch, ones(1), size);
  }

  private String shape(Value x, int rank) {
    String own = dimensions(x, 0, x.rank());
    return x.rank() == rank ? own : join(ones(rank - x.rank()), own);
  }

  private String widened(Value vector, int length) {
    return join(ones(length - vector.shape().get(0)), real(vector));
  }

  private String dimensions(Value x, int from, int to) {
    return real(w.dimensions(x, from, to));
  }

  private String product(String vector) {
    return w.op("ReduceProd", vector).with("keepdims", false).emit();
  }

  private String ones(int count) {
    return numbers(Collections.nCopies(count, 1));
  }

  private String numbers(List<Integer> values) {
    return real(w.int64(values));
  }

  private String join(String... vectors) {
    return w.op("Concat", vectors).with("axis", 0).emit();
  }

  private String combine(String operator, String a, String b) {
    return w.op(operator, a, b).emit();
  }

  private String number(int value) {
    return w.scalar(value, ElementType.FLOAT64);
  }

  private String real(Value value) {
    return real(w.name(value));
  }

  private String real(String name) {
    return w.cast(name, Onnx.ElementType.DOUBLE);
  }
}
