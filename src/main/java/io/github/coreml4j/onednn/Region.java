package io.github.coreml4j.onednn;

/** Memory that a program uses, whose address may be known only while it runs. */
final class Region {
  /**
   * What {@link #start} counts from. The inputs follow, then the outputs, and then each input's
   * {@link Planner#number}.
   */
  static final int NOWHERE = 0;

  static final int ARENA = 1;
  static final int TASK_SCRATCH = 2;
  static final int FIRST_EDGE = 3;

  final long bytes;
  int base;
  long start;
  // The steps that touch it, and how many uses of the values in it are yet to be planned.
  int firstStep = -1;
  int lastStep;
  int pendingUses;

  Region(int base, long start, long bytes) {
    this.base = base;
    this.start = start;
    this.bytes = bytes;
  }

  static Region at(long address) {
    return new Region(NOWHERE, address, 0);
  }

  long address(long[] bases, Member member) {
    return start + (base == TASK_SCRATCH ? member.taskScratch() : bases[base]);
  }
}
