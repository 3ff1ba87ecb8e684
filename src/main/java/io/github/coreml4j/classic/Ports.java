package io.github.coreml4j.classic;

import java.util.List;
import java.util.Optional;

/** The inputs and outputs of one part, in the order of its description. */
public record Ports(List<Port> inputs, List<Port> outputs) {
  public Ports {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
  }

  /** Returns the only input. */
  Port input() {
    Checks.requireCount("inputs", inputs.size(), 1);
    return inputs.get(0);
  }

  /** Returns the only output. */
  Port output() {
    Checks.requireCount("outputs", outputs.size(), 1);
    return outputs.get(0);
  }

  Port input(String name) {
    return named(findInput(name), "input", name);
  }

  public Port output(String name) {
    return named(find(outputs, name), "output", name);
  }

  Optional<Port> findInput(String name) {
    return find(inputs, name);
  }

  private static Optional<Port> find(List<Port> ports, String name) {
    return ports.stream().filter(port -> port.name().equals(name)).findFirst();
  }

  private static Port named(Optional<Port> port, String role, String name) {
    return port.orElseThrow(() ->
        new IllegalArgumentException(
            "it uses the " + role + " \"" + name + "\" but does not declare it"));
  }
}
