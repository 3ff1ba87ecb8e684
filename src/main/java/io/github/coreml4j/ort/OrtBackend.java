package io.github.coreml4j.ort;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.Precision;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.graph.Control;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Recurrence;
import io.github.coreml4j.graph.Reduction;
import io.github.coreml4j.graph.Stateful;

/** ONNX Runtime, which takes whatever the other back ends decline. */
public final class OrtBackend implements Backend {
  /** Below this many arithmetic operations, waking a second thread costs more than it saves. */
  private static final double SMALL_COST = 500_000;

  /** The same for a part among others, whose threads are asleep whenever it starts. */
  private static final double SMALL_PART_COST = 20_000_000;

  private final int threads;
  private final Precision precision;

  public OrtBackend(int threads, Precision precision) {
    this.precision = precision;
    this.threads = threads;
  }

  @Override
  public String name() {
    return "onnxruntime";
  }

  @Override
  public ComputePlan.Device device() {
    return ComputePlan.Device.CPU;
  }

  @Override
  public boolean accepts(Node node) {
    return true;
  }

  /** Spends the threads on separate runs of a small graph, and on each run of a large one. */
  @Override
  public Executable compile(Graph part, boolean whole) {
    Graph graph = fuse(part, precision);
    boolean small =
        graph.isStatic()
            ? graph.cost() < (whole ? SMALL_COST : SMALL_PART_COST)
            : !whole && graph.nodes().stream().allMatch(OrtBackend::isLight);
    return OrtExecutable.compile(graph, precision, small ? 1 : threads, small ? threads : 1, whole);
  }

  /** Makes the nodes that only ONNX Runtime has kernels for. */
  public static Graph fuse(Graph graph, Precision precision) {
    Graph summed = Rewriting.apply(graph, Reduction.RmsNorm.class, SumNormFusion::new);
    Graph gated = Rewriting.apply(summed, Dense.MatMul.class, GateFusion::new);
    Graph projected =
        Rewriting.apply(
            gated, Dense.Attention.class, part -> new ProjectionFusion(part, precision));
    Graph normalized =
        Rewriting.apply(
            projected,
            Reduction.Standardize.class,
            part -> new ResidualNormFusion(part, precision));
    Graph attended =
        Rewriting.apply(normalized, Stateful.CachedAttention.class, part -> new CausalAttention());
    // A model's own branches stay, since a side that does not run may not suit the inputs.
    return attended.equals(normalized) ? attended : BranchHoisting.apply(attended);
  }

  /** Returns whether a node of any size spends its time on moving memory, not on arithmetic. */
  private static boolean isLight(Node node) {
    return !node.isOf(Dense.class)
        && !node.isOf(Control.class)
        && !(node.primitive() instanceof Recurrence);
  }
}
