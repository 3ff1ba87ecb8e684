package io.github.coreml4j.portable;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.gpu.GpuBackend;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.onednn.OneDnnBackend;
import io.github.coreml4j.ort.OrtBackend;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The back ends of one model, in order of preference. The last one accepts every node. */
record Backends(List<Backend> all) implements AutoCloseable {
  static Backends of(Graph graph, ModelOptions options) {
    List<Backend> backends = new ArrayList<>();
    // This may fail, and holds nothing yet, so it comes before the GPU is opened.
    Optional<Backend> oneDnn = OneDnnBackend.of(graph, options);
    GpuBackend.open(options).ifPresent(backends::add);
    oneDnn.ifPresent(backends::add);
    backends.add(new OrtBackend(options.threads(), options.precision()));
    return new Backends(List.copyOf(backends));
  }

  Backend fallback() {
    return all.getLast();
  }

  @Override
  public void close() {
    all.forEach(Backend::close);
  }
}
