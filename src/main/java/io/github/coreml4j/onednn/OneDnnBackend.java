package io.github.coreml4j.onednn;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Quantized;
import io.github.coreml4j.memory.JavaCpp;
import io.github.coreml4j.memory.LinkFailures;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.bytedeco.dnnl.global.dnnl;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** oneDNN for one model. The library is loaded only for a model that it would speed up. */
public final class OneDnnBackend implements Backend {
  static final String NAME = "onednn";

  /**
   * "never", or "always" for every node that it can run and on all threads, whether or not that is
   * quicker.
   */
  private static final String PROPERTY = "coreml4j.onednn";

  /**
   * In arithmetic operations. A smaller model is as quick without, and need not load 90 MB of code.
   */
  private static final double MIN_MODEL_COST = 4_000_000;

  private static final double MIN_PART_COST = 200_000;

  /** A task must be worth more than handing it over, which takes a few microseconds in all. */
  private static final double MIN_TASK_COST = 400_000;

  private static final Logger LOG = LoggerFactory.getLogger(OneDnnBackend.class);

  private final ModelOptions options;
  private final Supplier<Formats> formats;
  private final boolean forced;
  private @Nullable Machine machine;
  private @Nullable Weights weights;

  OneDnnBackend(ModelOptions options, Supplier<Formats> formats, boolean forced) {
    this.options = options;
    this.formats = formats;
    this.forced = forced;
  }

  /** Returns the back end, if it is on the class path and suits the processor and the model. */
  public static Optional<Backend> of(Graph graph, ModelOptions options) {
    String choice = System.getProperty(PROPERTY, "auto");
    if (!List.of("auto", "always", "never").contains(choice)) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the system property "
              + PROPERTY
              + " must be auto, always or never, but is \""
              + choice
              + "\".");
    }
    boolean forced = choice.equals("always");
    if (choice.equals("never") || (!forced && denseCost(graph.nodes()) < MIN_MODEL_COST)) {
      return Optional.empty();
    }
    if (Availability.OBSTACLE != null) {
      if (forced) {
        throw new ModelException(
            ModelException.Stage.LOAD, PROPERTY + " is \"always\", but " + Availability.OBSTACLE);
      }
      return Optional.empty();
    }
    return Optional.of(new OneDnnBackend(options, () -> Formats.of(options.precision()), forced));
  }

  private static double denseCost(List<Node> nodes) {
    return nodes.stream()
        .filter(node ->
            node.primitive() instanceof Dense.MatMul
                || node.primitive() instanceof Dense.Convolution
                || node.primitive() instanceof Dense.Attention)
        .mapToDouble(Node::cost)
        .sum();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ComputePlan.Device device() {
    return ComputePlan.Device.CPU;
  }

  @Override
  public boolean accepts(Node node) {
    return Families.accepts(node)
        && (forced || (!staysCompressed(node) && Families.of(node).isQuick(node)));
  }

  /** ONNX Runtime multiplies by such weights as they are stored. */
  private boolean staysCompressed(Node node) {
    Quantized stored =
        node.primitive() instanceof Dense.MatMul ? Quantized.of(node.input(1)) : null;
    return stored != null && stored.suitsProducts(options.precision());
  }

  @Override
  public boolean isWorthwhile(List<Node> nodes) {
    return forced || denseCost(nodes) >= MIN_PART_COST;
  }

  @Override
  public Executable compile(Graph part, boolean whole) {
    if (machine == null) {
      machine = new Machine(options.threads(), forced ? 1 : MIN_TASK_COST);
    }
    if (weights == null) {
      weights = new Weights(machine, formats.get());
    }
    Executable executable = new OneDnnExecutable(part, machine, weights);
    machine.loaded();
    return executable;
  }

  @Override
  public void close() {
    if (weights != null) {
      weights.close();
    }
    if (machine != null) {
      machine.close();
    }
  }

  /** Tries the library once for the process. */
  private static final class Availability {
    static final @Nullable String OBSTACLE = find();

    private static @Nullable String find() {
      // Elsewhere its kernels and its OpenMP have not been measured against ONNX Runtime.
      if (!System.getProperty("os.name").equals("Linux")
          || !System.getProperty("os.arch").equals("amd64")) {
        return "oneDNN is used only on Linux for x86-64.";
      }
      try {
        JavaCpp.load();
        return Library.has(dnnl.dnnl_cpu_isa_avx2) ? null : "oneDNN needs a processor with AVX2.";
      } catch (LinkageError e) {
        String obstacle = "oneDNN did not load: " + LinkFailures.explain(e);
        LOG.info("ONNX Runtime runs whole models, since {}", obstacle);
        return obstacle;
      }
    }
  }
}
