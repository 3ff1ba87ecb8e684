package io.github.coreml4j.backend;

import java.util.ArrayList;
import java.util.List;

/** Owns slots that each serve one value, and frees them together. Not thread-safe. */
public final class Slots implements AutoCloseable {
  private final List<Slot> all = new ArrayList<>();

  public Slot.Tenant newTenant() {
    Slot slot = new Slot();
    all.add(slot);
    return new Slot.Tenant(slot);
  }

  @Override
  public void close() {
    all.forEach(Slot::close);
  }
}
