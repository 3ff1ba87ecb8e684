package io.github.coreml4j.onednn;

import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.threads.Team;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The threads, kernels and working memory that all parts of one model share. One caller at a time.
 */
final class Machine implements AutoCloseable {
  /**
   * Bounds on what inputs of ever new sizes leave behind: some 100 MB of code, and 10 MB of heap.
   */
  private static final int MAX_KERNELS = 2048;

  private static final int MAX_ACTIONS = 100_000;

  final double minTaskCost;
  final HugePages weights = new HugePages();
  private final Team team;
  private final List<Member> members = new ArrayList<>();
  private final Growing arena = new Growing();
  private final Map<Kernel.Spec, Kernel> kernels = new HashMap<>();
  // The one that was used longest ago comes first.
  private final Map<Object, Program> programs = new LinkedHashMap<>(16, 0.75f, true);
  private int actions;
  private int actionLimit = MAX_ACTIONS;
  private int kernelLimit = MAX_KERNELS;

  /** Takes the cost, in arithmetic operations, below which work is not cut into tasks. */
  Machine(int threads, double minTaskCost) {
    this.minTaskCost = minTaskCost;
    team = new Team("oneDNN", threads);
    for (int i = 0; i < threads; i++) {
      members.add(new Member(i));
    }
  }

  int threads() {
    return team.size();
  }

  /** The kernel is valid until the next {@link #program}. */
  Kernel kernel(Kernel.Spec spec) {
    return kernels.computeIfAbsent(spec, _ -> new Kernel(spec, threads()));
  }

  /** Returns a program that is valid until the next call, planning it if it is not at hand. */
  Program program(Object key, Supplier<Program> planner) {
    Program program = programs.get(key);
    if (program != null) {
      return program;
    }
    if (kernels.size() > kernelLimit) {
      forget();
    }
    Iterator<Program> oldest = programs.values().iterator();
    while (actions > actionLimit) {
      actions -= oldest.next().actions();
      oldest.remove();
    }
    program = planner.get();
    programs.put(key, program);
    actions += program.actions();
    return program;
  }

  /** Makes room for what loading made, so that a large model does not evict its own. */
  void loaded() {
    kernelLimit = kernels.size() + MAX_KERNELS;
    actionLimit = actions + MAX_ACTIONS;
  }

  /** Takes the addresses that regions count from, and fills in the arena's. */
  void run(Program program, long[] bases, Abort abort) {
    arena.reserve(program.arenaBytes());
    bases[Region.ARENA] = arena.address();
    for (Member member : members) {
      member.reserve(program.kernelScratchBytes(), program.taskScratchBytes());
    }
    for (Program.Step step : program.steps()) {
      abort.check();
      team.run(
          step.tasks().size(),
          (task, member) -> {
            for (Program.Action action : step.tasks().get(task)) {
              action.run(bases, members.get(member));
            }
          });
    }
  }

  void rest() {
    team.rest();
  }

  private void forget() {
    programs.clear();
    actions = 0;
    kernels.values().forEach(Kernel::close);
    kernels.clear();
  }

  @Override
  public void close() {
    team.close();
    forget();
    members.forEach(Member::close);
    arena.close();
    weights.close();
  }
}
