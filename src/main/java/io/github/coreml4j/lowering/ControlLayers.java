package io.github.coreml4j.lowering;

import static io.github.coreml4j.lowering.NetworkLayer.narrow;
import static io.github.coreml4j.lowering.NetworkLayer.number;
import static io.github.coreml4j.lowering.NetworkLowering.blob;

import io.github.coreml4j.format.proto.NetworkSpec;
import io.github.coreml4j.graph.Constant;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise.Unary;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Branches and loops. Their networks share the blobs around them and overwrite some, so each
 * becomes a primitive whose results are the blobs that it may have changed.
 */
final class ControlLayers {
  static final Set<String> NAMES = Set.of("branch", "loop", "loopBreak", "loopContinue");

  // Within a loop these two blobs say whether the round, and the loop, have been left.
  private static final String ROUND_LEFT = "\0round left";
  private static final String LOOP_LEFT = "\0loop left";

  /** A condition holds if it is further than this from 0. */
  private static final double TRUTH = 1e-6;

  /** Lowers layers in order, changing the blobs. */
  interface Runner {
    void run(List<NetworkSpec.Layer> layers, Map<String, Value> blobs);
  }

  private final GraphBuilder g;
  private final Runner runner;
  private final Map<String, Long> reads;

  /** The results are the blobs that the network's outputs come from. */
  ControlLayers(
      GraphBuilder g, Runner runner, List<NetworkSpec.Layer> layers, List<String> results) {
    this.g = g;
    this.runner = runner;
    this.reads = count(Stream.concat(namesRead(layers), results.stream()));
  }

  /** Returns layers, each followed by those inside it. */
  static Stream<NetworkSpec.Layer> withNested(List<NetworkSpec.Layer> layers) {
    Stream.Builder<NetworkSpec.Layer> all = Stream.builder();
    visit(layers, all);
    return all.build();
  }

  private static void visit(List<NetworkSpec.Layer> layers, Consumer<NetworkSpec.Layer> visitor) {
    for (NetworkSpec.Layer layer : layers) {
      visitor.accept(layer);
      visit(layer.getBranch().getIfBranch().getLayersList(), visitor);
      visit(layer.getBranch().getElseBranch().getLayersList(), visitor);
      visit(layer.getLoop().getConditionNetwork().getLayersList(), visitor);
      visit(layer.getLoop().getBodyNetwork().getLayersList(), visitor);
    }
  }

  /** Returns whether a layer may end a round of the loop around it. */
  static boolean mayLeave(NetworkSpec.Layer layer) {
    NetworkSpec.Branch branch = layer.getBranch();
    return layer.hasLoopBreak()
        || layer.hasLoopContinue()
        || Stream.of(branch.getIfBranch(), branch.getElseBranch())
            .flatMap(side -> side.getLayersList().stream())
            .anyMatch(ControlLayers::mayLeave);
  }

  /** Returns whether it is settled, while loading, that the round has not been left. */
  static boolean staysInRound(Map<String, Value> blobs) {
    Value left = blobs.get(ROUND_LEFT);
    Constant fixed = left == null ? null : left.constant();
    return fixed != null && fixed.toDoubles()[0] == 0;
  }

  void lower(NetworkSpec.Layer layer, Map<String, Value> blobs) {
    if (layer.hasLoop()) {
      loop(layer, blobs);
    } else if (layer.hasBranch()) {
      NetworkSpec.Branch sides = layer.getBranch();
      branch(
          blob(blobs, layer.getInput(0)),
          sides.getIfBranch().getLayersList(),
          sides.getElseBranch().getLayersList(),
          blobs);
    } else if (!blobs.containsKey(ROUND_LEFT)) {
      throw new IllegalArgumentException("it is outside any loop");
    } else {
      blobs.put(ROUND_LEFT, number(g, 1));
      if (layer.hasLoopBreak()) {
        blobs.put(LOOP_LEFT, number(g, 1));
      }
    }
  }

  /** Lowers the layers after one that {@link #mayLeave}. */
  void unlessLeft(List<NetworkSpec.Layer> layers, Map<String, Value> blobs) {
    branch(blob(blobs, ROUND_LEFT), List.of(), layers, blobs);
  }

  private void branch(
      Value condition,
      List<NetworkSpec.Layer> first,
      List<NetworkSpec.Layer> second,
      Map<String, Value> blobs) {
    Constant fixed = condition.constant();
    if (fixed != null && fixed.count() == 1) {
      runner.run(Math.abs(fixed.toDoubles()[0]) > TRUTH ? first : second, blobs);
      return;
    }
    List<NetworkSpec.Layer> both = Stream.concat(first.stream(), second.stream()).toList();
    List<String> names = changed(both, blobs);
    Set<String> inFirst = namesWritten(first);
    Set<String> inSecond = namesWritten(second);
    declare(names.stream().filter(name -> !inSecond.contains(name)), first, blobs);
    declare(names.stream().filter(name -> !inFirst.contains(name)), second, blobs);
    store(
        names,
        ControlFlow.branch(
            g,
            holds(condition),
            () -> after(first, blobs, names),
            () -> after(second, blobs, names)),
        blobs);
  }

  /** The condition's network runs once before the loop, and again at the end of each round. */
  private void loop(NetworkSpec.Layer layer, Map<String, Value> blobs) {
    NetworkSpec.Loop p = layer.getLoop();
    List<NetworkSpec.Layer> test = p.getConditionNetwork().getLayersList();
    List<NetworkSpec.Layer> body = p.getBodyNetwork().getLayersList();
    Value limit = limit(layer, blobs);
    runner.run(test, blobs);

    Map<String, Value> before = new HashMap<>(blobs);
    before.put(ROUND_LEFT, number(g, 0));
    before.put(LOOP_LEFT, number(g, 0));
    List<String> names = changed(List.of(layer), before);
    declare(names.stream(), body, before);

    Function<Map<String, Value>, Value> goesOn =
        now -> {
          Value stays = g.apply(Unary.NOT, holds(blob(now, LOOP_LEFT)));
          return p.getConditionVar().isEmpty()
              ? stays
              : g.and(stays, holds(blob(now, p.getConditionVar())));
        };
    // After the blobs, a round hands on its number and whether another follows.
    int count = names.size();
    List<Value> start = load(names, before);
    start.addAll(List.of(g.integer(0), goesOn.apply(before)));
    List<Value> end =
        ControlFlow.loop(
            g,
            start,
            values -> g.and(g.less(values.get(count), limit), values.get(count + 1)),
            values -> {
              Map<String, Value> now = new HashMap<>(before);
              store(names, values, now);
              runner.run(body, now);
              branch(blob(now, LOOP_LEFT), List.of(), test, now);
              List<Value> next = load(names, now);
              next.addAll(List.of(g.add(values.get(count), 1), goesOn.apply(now)));
              return next;
            });
    store(names, end, blobs);
  }

  private Value limit(NetworkSpec.Layer layer, Map<String, Value> blobs) {
    if (layer.getInputCount() > 0) {
      return g.reshape(g.cast(blob(blobs, layer.getInput(0)), ElementType.INT32));
    }
    long most = layer.getLoop().getMaxLoopIterations();
    boolean unlimited = most < 0 || (most == 0 && layer.getLoop().hasConditionNetwork());
    return g.integer(unlimited ? Integer.MAX_VALUE : narrow(most));
  }

  /** Returns the blobs that layers write and that exist before them or are read elsewhere. */
  private List<String> changed(List<NetworkSpec.Layer> layers, Map<String, Value> blobs) {
    Map<String, Long> inside = count(namesRead(layers));
    return namesWritten(layers).stream()
        .filter(name ->
            blobs.containsKey(name) || reads.getOrDefault(name, 0L) > inside.getOrDefault(name, 0L))
        .toList();
  }

  /**
   * Gives zeros to those of some blobs that only layers which may never run would make. A trial,
   * whose nodes are dropped, tells their shapes.
   */
  private void declare(
      Stream<String> names, List<NetworkSpec.Layer> layers, Map<String, Value> blobs) {
    List<String> missing = names.filter(name -> !blobs.containsKey(name)).toList();
    if (missing.isEmpty()) {
      return;
    }
    List<Value> trial = g.nested(List.of(), none -> after(layers, blobs, missing)).outputs();
    for (int i = 0; i < missing.size(); i++) {
      int[] shape = Arrays.stream(trial.get(i).shape().toArray()).map(Math::abs).toArray();
      blobs.put(missing.get(i), g.fill(g.ints(shape), number(g, 0)));
    }
  }

  private List<Value> after(
      List<NetworkSpec.Layer> layers, Map<String, Value> blobs, List<String> names) {
    Map<String, Value> inside = new HashMap<>(blobs);
    runner.run(layers, inside);
    return load(names, inside);
  }

  private List<Value> load(List<String> names, Map<String, Value> blobs) {
    return names.stream()
        .map(name -> g.cast(blob(blobs, name), ElementType.FLOAT32))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static void store(List<String> names, List<Value> values, Map<String, Value> blobs) {
    for (int i = 0; i < names.size(); i++) {
      blobs.put(names.get(i), values.get(i));
    }
  }

  private Value holds(Value condition) {
    return g.less(number(g, TRUTH), g.abs(g.reshape(condition)));
  }

  private static Set<String> namesWritten(List<NetworkSpec.Layer> layers) {
    Set<String> names = new LinkedHashSet<>();
    withNested(layers).forEach(layer -> names.addAll(layer.getOutputList()));
    if (layers.stream().anyMatch(ControlLayers::mayLeave)) {
      names.addAll(List.of(ROUND_LEFT, LOOP_LEFT));
    }
    return names;
  }

  private static Stream<String> namesRead(List<NetworkSpec.Layer> layers) {
    return withNested(layers)
        .flatMap(layer ->
            Stream.concat(
                layer.getInputList().stream(), Stream.of(layer.getLoop().getConditionVar())));
  }

  private static Map<String, Long> count(Stream<String> names) {
    return names.collect(Collectors.groupingBy(name -> name, Collectors.counting()));
  }
}
