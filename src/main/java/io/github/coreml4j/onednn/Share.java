package io.github.coreml4j.onednn;

import java.util.ArrayList;
import java.util.List;

/** The indices of an axis that one task takes. */
record Share(int from, int length) {
  /**
   * Cuts an axis into at most so many shares, as even as can be, that start at multiples of a
   * grain.
   */
  static List<Share> cut(int length, int parts, int grain) {
    long grains = Math.ceilDiv(length, grain);
    int count = (int) Math.min(parts, grains);
    List<Share> shares = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int from = (int) (grains * i / count * grain);
      int to = (int) Math.min(grains * (i + 1) / count * grain, length);
      shares.add(new Share(from, to - from));
    }
    return shares;
  }

  int end() {
    return from + length;
  }
}
