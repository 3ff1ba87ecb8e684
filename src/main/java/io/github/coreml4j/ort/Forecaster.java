package io.github.coreml4j.ort;

import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Lineage;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Search;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.ort.SizeForecast.Slots;
import io.github.coreml4j.ort.SizeForecast.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a graph's {@link SizeForecast}. Equal dimensions share a slot and equal steps are taken
 * once, so that many layers cost about as much as one. What it cannot foresee is left to {@link
 * SizeGuards}.
 */
final class Forecaster {
  private final List<Integer> table = new ArrayList<>();
  private final Map<Long, Integer> numbers = new HashMap<>();
  private final Set<Value> foreseen = new HashSet<>();
  private final SizeForecast forecast;

  Forecaster(Graph graph) {
    forecast = graph.isStatic() ? SizeForecast.NONE : forecast(graph);
  }

  SizeForecast forecast() {
    return forecast;
  }

  /** Returns whether the forecast checks a node's results. */
  boolean covers(Node node) {
    return foreseen.contains(node.output());
  }

  private SizeForecast forecast(Graph graph) {
    Scope scope = new Scope(graph);
    List<Slots> inputs = new ArrayList<>();
    for (Value input : graph.inputs()) {
      Slots slots =
          newSlots(input, input.element() == ElementType.INT32 && Value.isTracked(input.type()));
      scope.bind(input, slots);
      inputs.add(input.shape().isKnown() ? withoutDimensions(slots) : slots);
    }
    List<Step> steps = scope.steps();
    return steps.isEmpty()
        ? SizeForecast.NONE
        : new SizeForecast(List.copyOf(table), inputs, steps);
  }

  private static Slots withoutDimensions(Slots slots) {
    return new Slots(slots.element(), List.of(), slots.elements());
  }

  private Slots newSlots(Value value, boolean withElements) {
    return new Slots(
        value.element(),
        newSlots(value.rank()),
        withElements ? newSlots((int) value.shape().count()) : null);
  }

  private List<Integer> newSlots(int count) {
    return IntStream.range(0, count).mapToObj(i -> newSlot(0)).toList();
  }

  private int newSlot(int number) {
    table.add(number);
    return table.size() - 1;
  }

  private int slotOf(long number) {
    return numbers.computeIfAbsent(number, _ -> newSlot((int) number));
  }

  /** The graph, or one side of a branch. */
  private final class Scope {
    private final Graph graph;
    private final Lineage lineage;
    // By the lineage's identities.
    private final Map<Object, Integer> slots = new HashMap<>();
    private final Map<List<Object>, List<Slots>> inferred = new HashMap<>();
    private final Set<List<Integer>> bounded = new HashSet<>();
    private final List<Step> steps = new ArrayList<>();

    Scope(Graph graph) {
      this.graph = graph;
      this.lineage = Lineage.of(graph);
    }

    void bind(Value value, Slots own) {
      for (int axis = 0; axis < value.rank(); axis++) {
        slots.putIfAbsent(lineage.dimension(value, axis), own.dimensions().get(axis));
      }
      List<Integer> elements = own.elements();
      for (int i = 0; elements != null && i < elements.size(); i++) {
        slots.putIfAbsent(lineage.identity(value, i), elements.get(i));
      }
    }

    List<Step> steps() {
      for (Node node : graph.nodes()) {
        if (node.primitive() instanceof Control.Branch branch) {
          enter(branch, node);
        } else {
          infer(node);
        }
        boolean covered = true;
        for (Value value :
            Stream.concat(node.inputs().stream(), node.outputs().stream()).toList()) {
          covered &= value.shape().isKnown() || bound(node, dimensions(value));
        }
        if (covered) {
          foreseen.add(node.output());
          boundScores(node);
        }
      }
      return steps;
    }

    private void add(Step step, List<Integer> reads) {
      steps.add(new SizeForecast.Remembered(step, reads, newSlots(reads.size()), newSlot(0)));
    }

    private boolean bound(Node node, @Nullable List<Integer> dimensions) {
      if (dimensions != null && bounded.add(dimensions)) {
        add(new SizeForecast.Bound(node.origin(), dimensions), dimensions);
      }
      return dimensions != null;
    }

    private void boundScores(Node node) {
      DenseEmitters.Scores scores = DenseEmitters.storedScores(node);
      List<Integer> queries = dimensions(node.input(0));
      List<Integer> keys = scores == null ? null : dimensions(scores.keys());
      if (scores != null && queries != null && keys != null) {
        bound(node, List.of(queries.get(0), slotOf(scores.heads()), queries.get(1), keys.get(1)));
      }
    }

    /** A side that does not run must not fail the prediction, whatever its shapes. */
    private void enter(Control.Branch branch, Node node) {
      List<Integer> condition = elements(node.input(0));
      if (condition != null) {
        steps.add(
            new SizeForecast.Choice(
                condition.get(0), side(branch.whenTrue(), node), side(branch.whenFalse(), node)));
      } else if (node.origin().equals(BranchHoisting.ORIGIN)) {
        steps.addAll(side(branch.whenTrue(), node));
        steps.addAll(side(branch.whenFalse(), node));
      }
    }

    private List<Step> side(Graph side, Node branch) {
      Scope inner = new Scope(side);
      for (int i = 0; i < side.inputs().size(); i++) {
        Value operand = branch.input(1 + i);
        Value input = side.inputs().get(i);
        List<Integer> dimensions = dimensions(operand);
        if (dimensions != null) {
          boolean tracked = Value.isTracked(input.type());
          inner.bind(
              input, new Slots(input.element(), dimensions, tracked ? elements(operand) : null));
        }
      }
      return inner.steps();
    }

    /** Adds a step if a node makes new numbers, from others that all have slots. */
    private void infer(Node node) {
      Primitive primitive = node.primitive();
      boolean folds = node.output().isFoldable();
      boolean traced =
          folds
              ? elements(node.output()) != null
              : node.outputs().stream().allMatch(output -> dimensions(output) != null);
      if (traced || node.isOf(Search.class) || node.isOf(Control.class)) {
        return;
      }
      List<Slots> operands = new ArrayList<>();
      List<Integer> reads = new ArrayList<>();
      for (int i = 0; i < node.inputs().size(); i++) {
        Value operand = node.input(i);
        boolean read = folds || primitive.isParameter(i);
        List<Integer> dimensions = dimensions(operand);
        List<Integer> elements = read ? elements(operand) : null;
        if (dimensions == null || (read && elements == null)) {
          return;
        }
        operands.add(new Slots(operand.element(), dimensions, elements));
        reads.addAll(dimensions);
        reads.addAll(elements == null ? List.of() : elements);
      }
      List<Slots> results =
          inferred.computeIfAbsent(
              List.of(primitive, operands),
              _ -> {
                List<Slots> own = node.outputs().stream().map(x -> newSlots(x, folds)).toList();
                add(new SizeForecast.Inference(node.origin(), primitive, operands, own), reads);
                return own;
              });
      for (int i = 0; i < results.size(); i++) {
        bind(node.outputs().get(i), results.get(i));
      }
    }

    private @Nullable List<Integer> dimensions(Value value) {
      return find(value.rank(), axis -> lineage.dimension(value, axis));
    }

    private @Nullable List<Integer> elements(Value value) {
      return Value.isTracked(value.type())
          ? find((int) value.shape().count(), i -> lineage.identity(value, i))
          : null;
    }

    /** Returns null unless each has a slot. */
    private @Nullable List<Integer> find(int count, IntFunction<Object> identities) {
      List<Integer> found = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Object identity = identities.apply(i);
        Integer slot =
            identity instanceof Long known ? (Integer) slotOf(known) : slots.get(identity);
        if (slot == null) {
          return null;
        }
        found.add(slot);
      }
      return found;
    }
  }
}
