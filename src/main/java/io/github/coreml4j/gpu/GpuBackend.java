package io.github.coreml4j.gpu;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.ModelException;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.Precision;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Links;
import io.github.coreml4j.backend.Residence;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.gpu.kernels.Generator;
import io.github.coreml4j.gpu.kernels.Tuning;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.Layout;
import io.github.coreml4j.graph.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Runs a model's parts on one device, which it owns. */
public final class GpuBackend implements Backend {
  /** Two groups for each multiprocessor of a large GPU. */
  private static final int BUSY_GROUPS = 256;

  private final Gpu gpu;
  private final Tuning tuning;
  private final PlanPool plans = new PlanPool();
  private final States states;
  private final Weights weights;

  GpuBackend(Device device, Precision precision) {
    gpu = new Gpu(device);
    states = new States(gpu, plans);
    weights = new Weights(gpu);
    tuning = new Tuning(precision == Precision.REDUCED, BUSY_GROUPS);
  }

  /** Opens the GPU that the options name, if they allow one. None is chosen unnamed. */
  public static Optional<Backend> open(ModelOptions options) {
    ComputeUnits units = options.computeUnits();
    return named(options)
        .filter(name -> units == ComputeUnits.ALL || units == ComputeUnits.CPU_AND_GPU)
        .map(name -> {
          try {
            return new GpuBackend(Device.open(name), options.precision());
          } catch (DeviceException e) {
            throw Gpu.failure(ModelException.Stage.LOAD, name, e);
          }
        });
  }

  /** Refuses a wrong choice before any driver starts, and even for a model without a graph. */
  public static void requireKnownDevice(ModelOptions options) {
    String name = named(options).orElse(null);
    if (name != null && !Device.drivers().contains(name.replaceFirst(":\\d+$", ""))) {
      throw new ModelException(
          ModelException.Stage.LOAD,
          "the portable engine has no device \"%s\". Choose cpu, or one of %s with perhaps an index, as in cuda:1."
              .formatted(name, Device.drivers()));
    }
  }

  private static Optional<String> named(ModelOptions options) {
    return options
        .device()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .filter(name -> !name.equals("cpu"));
  }

  @Override
  public String name() {
    return "gpu";
  }

  @Override
  public ComputePlan.Device device() {
    return ComputePlan.Device.GPU;
  }

  @Override
  public boolean accepts(Node node) {
    return Generator.accepts(node);
  }

  /** Nodes that change no element are not worth a journey to the device. */
  @Override
  public boolean isWorthwhile(List<Node> nodes) {
    return !nodes.stream()
        .allMatch(node -> Links.isFloatCast(node) || node.primitive() instanceof Layout.View);
  }

  @Override
  public Executable compile(Graph part, boolean whole) {
    return gpu.attempt(
        ModelException.Stage.LOAD,
        () -> new GpuExecutable(gpu, plans, states, weights, Unpacking.apply(part), tuning));
  }

  @Override
  public Residence keep(TensorBuffer state) {
    return gpu.attempt(ModelException.Stage.PREDICT, () -> states.keep(state));
  }

  @Override
  public void close() {
    try (gpu) {
      weights.close();
    }
  }
}
