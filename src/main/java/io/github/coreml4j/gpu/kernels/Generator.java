package io.github.coreml4j.gpu.kernels;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.backend.CacheSteps;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Resize;
import io.github.coreml4j.graph.Stateful;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the kernels of one static graph. */
public final class Generator {
  private final Tuning tuning;
  private final Links links;
  private final Fusion fusion;
  private final Precisions precisions;
  private final Map<Value, Region> regions = new HashMap<>();
  private final Map<Region, Constant> constants = new LinkedHashMap<>();
  private final List<Schedule.Check> checks = new ArrayList<>();
  private final Region faults;
  private final List<Launch> launches = new ArrayList<>();

  private Generator(Graph graph, Tuning tuning) {
    this.tuning = tuning;
    links = new Links(graph);
    fusion = new Fusion(graph);
    precisions = new Precisions(graph, tuning.reduced());
    long mostChecks = graph.nodes().stream().mapToLong(Lookups::checks).sum();
    faults = new Region(Storage.of(ElementType.INT32), 1 + mostChecks);
  }

  /** Returns whether there is a kernel for a node, whatever its sizes turn out to be. */
  public static boolean accepts(Node node) {
    Primitive primitive = node.primitive();
    boolean floats = node.output().element().isFloat();
    return (Families.ALL.has(node) || primitive instanceof Stateful.CachedAttention)
        && Stream.concat(node.inputs().stream(), node.outputs().stream())
            .noneMatch(value -> value.element() == ElementType.FLOAT64)
        && (floats || !(needsFloats(primitive) || Precisions.isFactor(node, 0)))
        // Whether a fractional step reaches the end is known only once it has run.
        && !(floats && primitive instanceof Layout.Range && !node.output().shape().isKnown());
  }

  private static boolean needsFloats(Primitive primitive) {
    return primitive == Elementwise.Binary.POWER
        || primitive instanceof Resize
        || primitive instanceof Dense.Pool;
  }

  /** Returns whether an operand may be stored as bfloat16 where precision is reduced. */
  public static boolean isFactor(Node node, int operand) {
    return Precisions.isFactor(node, operand);
  }

  /**
   * Returns the launches of a graph whose shapes are all known.
   *
   * @throws ModelException if an operation cannot take its operands' shapes
   */
  public static Schedule generate(Graph given, Tuning tuning) {
    CacheSteps cacheSteps = new CacheSteps(given);
    Graph graph =
        Preparation.apply(
            Rewriting.apply(given, Stateful.CachedAttention.class, whole -> new Caches()));
    graph.nodes().forEach(Generator::requireIndexable);
    return new Generator(graph, tuning).schedule(graph, cacheSteps);
  }

  private static void requireIndexable(Node node) {
    if (Stream.concat(node.inputs().stream(), node.outputs().stream())
        .anyMatch(value -> value.shape().count() > Integer.MAX_VALUE - Launch.THREADS)) {
      throw node.origin()
          .failure(
              "it makes %s from %s, but a tensor on a GPU must have under 2^31 elements"
                  .formatted(node.output(), node.inputs()));
    }
  }

  /** For what inference leaves to the run, where a kernel would stray outside its buffers. */
  static void require(Node node, boolean holds, String otherwise) {
    if (!holds) {
      throw node.origin().failure("its operands " + node.inputs() + " " + otherwise);
    }
  }

  private Schedule schedule(Graph graph, CacheSteps cacheSteps) {
    List<Region> inputs = graph.inputs().stream().map(Generator::declared).toList();
    List<Region> outputs = graph.outputs().stream().map(Generator::declared).toList();
    for (int i = 0; i < inputs.size(); i++) {
      regions.put(graph.inputs().get(i), inputs.get(i));
    }
    for (int i = 0; i < outputs.size(); i++) {
      if (graph.outputs().get(i).constant() == null) {
        regions.putIfAbsent(graph.outputs().get(i), outputs.get(i));
      }
    }
    for (Node node : graph.nodes()) {
      Fusion.Group fused = fusion.storing(node.output());
      if (fused != null && node.output().shape().count() > 0) {
        compute(new Stage(this, fused));
      }
    }
    for (int i = 0; i < outputs.size(); i++) {
      copy(region(graph.outputs().get(i)), graph.outputs().get(i), outputs.get(i));
    }
    return new Schedule(
        List.copyOf(launches), inputs, outputs, constants, faults, List.copyOf(checks), cacheSteps);
  }

  private static Region declared(Value value) {
    return new Region(Storage.of(value.element()), value.shape().count());
  }

  private static void compute(Stage stage) {
    Node anchor = stage.fused().anchor();
    if (anchor != null) {
      Families.ALL.launch(anchor, stage);
    } else {
      stage.forEach("map", stage.target().count(), Writer::storeRoot);
    }
  }

  /** For an output that is also an input, a constant or an earlier output. */
  private void copy(Region source, Value value, Region target) {
    if (!source.equals(target)) {
      new Stage(this, new Fusion.Group(value))
          .forEach("copy", target.count(), (w, at) -> w.store(target, at, w.load(source, at)));
    }
  }

  Tuning tuning() {
    return tuning;
  }

  void add(Launch launch) {
    launches.add(launch);
  }

  /** Returns the node that a group computes a value with, or null if it loads the value. */
  @Nullable Node inlined(Value value, Fusion.Group reader) {
    return fusion.storing(value) == null || value.equals(reader.root())
        ? links.producer(value)
        : null;
  }

  Region region(Value value) {
    return regions.computeIfAbsent(value, this::newRegion);
  }

  private Region newRegion(Value value) {
    Constant constant = value.constant();
    if (constant == null) {
      return new Region(precisions.of(value), value.shape().count());
    }
    Region region =
        constant.bytes() instanceof Resident resident
            ? new Region(resident.storage(), constant.count())
            : declared(value);
    constants.put(region, constant);
    return region;
  }

  Region faults() {
    return faults;
  }

  /** Returns the place in {@link #faults} for an index that is out of range. */
  int check(Node node, int size) {
    Schedule.Check check = new Schedule.Check(node.origin(), size);
    if (size == 0) {
      throw check.failure("every index");
    }
    if (!checks.contains(check)) {
      checks.add(check);
    }
    return 1 + checks.indexOf(check);
  }
}
