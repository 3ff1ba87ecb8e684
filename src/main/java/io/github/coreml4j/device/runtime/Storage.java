package io.github.coreml4j.device.runtime;

import io.github.coreml4j.device.Memory;
import org.jspecify.annotations.Nullable;

/** The memory behind a buffer. A queued allocation has none until its submission starts. */
final class Storage {
  final Memory memory;
  final long size;
  final Resource resource;
  private final Allocator allocator;
  private volatile Allocator.@Nullable Block block;

  Storage(Ledger ledger, Allocator allocator, Memory memory, long size) {
    allocator.requirePossible(memory, size);
    this.allocator = allocator;
    this.memory = memory;
    this.size = size;
    this.resource = new Resource(ledger, "buffer of " + size + " bytes", this::free);
  }

  void commit() {
    block = allocator.take(memory, size);
  }

  void commitStaging() {
    block = allocator.takeStaging(size);
  }

  Allocator.Block block() {
    Allocator.Block committed = block;
    if (committed == null) {
      throw Refusals.invalid(
          "The %s has no memory: the submission that allocates it has not run. Wait for its signal."
              .formatted(resource.noun));
    }
    return committed;
  }

  private void free() {
    Allocator.Block committed = block;
    if (committed != null) {
      allocator.give(committed);
    }
  }
}
