package io.github.coreml4j.portable;

import static java.util.Comparator.comparingDouble;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Feature;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.lowering.Lowered;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A lowered model on its back ends. It keeps nothing of the graph, whose constants are short-lived.
 *
 * @param owned the back ends to close with this; of a model's functions only the last has any
 */
record Compiled(
    Executable executable,
    List<StateView> views,
    List<Backend> keepers,
    ComputePlan plan,
    Backends owned)
    implements AutoCloseable {
  /**
   * Compiles a model's functions on the same back ends. They are to be closed in order.
   *
   * @param alone whether no other model takes turns with this one
   */
  static List<Compiled> of(List<Lowered> functions, ModelOptions options, boolean alone) {
    Graph dearest =
        functions.stream().map(Lowered::graph).max(comparingDouble(Graph::cost)).orElseThrow();
    Backends backends = Backends.of(dearest, options);
    List<Executable> executables = new ArrayList<>();
    try (Folding folding = new Folding()) {
      List<ViewedGraph> rewritten = rewrite(functions, backends);
      // ONNX Runtime folds constants for itself.
      List<Partition> partitions =
          rewritten.stream()
              .map(each ->
                  backends.all().size() > 1
                      ? Partition.of(folding.fold(each.graph(), backends.fallback()), backends)
                      : Partition.whole(each.graph(), backends.fallback()))
              .toList();
      if (JointGraph.suits(partitions, backends.fallback())) {
        executables.addAll(
            JointGraph.compile(partitions, backends.fallback(), options.precision()));
      } else {
        partitions.forEach(partition -> executables.add(Relay.compile(partition, alone)));
      }
      List<Compiled> all = new ArrayList<>();
      for (int i = 0; i < functions.size(); i++) {
        List<StateView> views = rewritten.get(i).views();
        List<Partition> sharers = sharers(functions, i).mapToObj(partitions::get).toList();
        all.add(
            new Compiled(
                executables.get(i),
                views,
                keepers(sharers, views.size(), backends),
                Plans.of(functions.get(i), partitions.get(i), backends),
                i == functions.size() - 1 ? backends : new Backends(List.of())));
      }
      return all;
    } catch (RuntimeException | Error e) {
      executables.forEach(Executable::close);
      backends.close();
      throw e;
    }
  }

  /** Functions that declare the same states must also view them in the same way. */
  private static List<ViewedGraph> rewrite(List<Lowered> functions, Backends backends) {
    // Only the CPU has a kernel for RMS normalisation.
    boolean onCpu =
        backends.all().stream().allMatch(backend -> backend.device() == ComputePlan.Device.CPU);
    List<ViewedGraph> fused = functions.stream().map(each -> rewrite(each, true, onCpu)).toList();
    boolean agree =
        IntStream.range(0, fused.size())
            .allMatch(i ->
                sharers(functions, i).mapToObj(j -> fused.get(j).views()).distinct().count() == 1);
    return agree ? fused : functions.stream().map(each -> rewrite(each, false, onCpu)).toList();
  }

  /** Returns the indices of the functions that declare the same states as one does. */
  private static IntStream sharers(List<Lowered> functions, int index) {
    List<Feature> states = functions.get(index).description().states();
    return IntStream.range(0, functions.size())
        .filter(other -> functions.get(other).description().states().equals(states));
  }

  /** Runs the passes that come before partitioning. */
  static ViewedGraph rewrite(Lowered lowered, boolean fusesCaches, boolean onCpu) {
    int states = lowered.description().states().size();
    ViewedGraph inPlace = ViewedGraph.whole(InPlaceStates.apply(lowered.graph(), states), states);
    ViewedGraph cached = fusesCaches ? CacheFusion.apply(inPlace) : inPlace;
    Graph attended =
        AttentionFusion.apply(
            Rewriting.apply(cached.graph(), Elementwise.HardSigmoid.class, HardSwishFusion::new));
    Graph fused =
        onCpu ? Rewriting.apply(attended, Reduction.Reduce.class, RmsNormFusion::new) : attended;
    return new ViewedGraph(InPlaceStates.ordered(fused), cached.views());
  }

  /** Returns the only back end that uses each view, or else one that works on the host. */
  private static List<Backend> keepers(List<Partition> sharers, int views, Backends backends) {
    return IntStream.range(-views, 0)
        .mapToObj(fromEnd ->
            sharers.stream()
                .flatMap(partition ->
                    partition.pieces().stream()
                        .filter(piece -> piece.reads().contains(partition.inputs() + fromEnd)))
                .map(Partition.Piece::backend)
                .reduce((a, b) -> a.equals(b) ? a : backends.fallback())
                .orElse(backends.fallback()))
        .toList();
  }

  @Override
  public void close() {
    try (owned) {
      executable.close();
    }
  }
}
