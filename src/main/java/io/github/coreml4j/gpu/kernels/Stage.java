package io.github.coreml4j.gpu.kernels;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The launches that compute one stored value. There is usually one. */
record Stage(Generator generator, Fusion.Group fused) {
  void launch(String name, long groups, Consumer<Writer> body) {
    if (groups > 0) {
      Writer w = new Writer(generator, fused, groups);
      body.accept(w);
      generator.add(w.finish(name));
    }
  }

  /** Launches a thread for each position. Neighbouring threads get neighbouring positions. */
  void forEach(String name, long count, BiConsumer<Writer, Index> body) {
    launch(
        name,
        Math.ceilDiv(count, Launch.THREADS),
        w -> {
          String at = w.declare("uint", "(uint)GLOBAL_ID(0)");
          w.block(
              "if (%s < %s)".formatted(at, w.number(count)),
              () -> body.accept(w, Index.of(count - 1, () -> at)));
        });
  }

  /** Returns about how many groups keep the device busy. */
  int busyGroups() {
    return generator.tuning().busyGroups();
  }

  /** Returns where the stored value goes. */
  Region target() {
    return generator.region(fused.root());
  }
}
