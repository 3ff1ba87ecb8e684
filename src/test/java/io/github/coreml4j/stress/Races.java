package io.github.coreml4j.stress;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Binding;
import io.github.coreml4j.Model;
import io.github.coreml4j.Prediction;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.coreml.StandIn;
import io.github.coreml4j.fuzz.Programs;
import io.github.coreml4j.memory.NativeMemory;
import io.github.coreml4j.testing.Fixtures;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs every race on one target, and then looks for what they left behind. */
final class Races {
  /** Enough for the workers to share the batch. */
  private static final int LONG_BATCH = 130;

  /** More than the young generation holds. */
  private static final int GARBAGE_MEGABYTES = 2;

  /** Enough operations for a step to be queued. */
  private static final int DETOUR = 40;

  static final String YOUNG_GENERATION = "-Xmn2m";
  private static final Map<String, Tensor> ONES = Map.of("x", Tensor.of(new float[] {1, 1, 1, 1}));

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from leaving the allocation out.
  private static volatile byte @Nullable [] garbage;

  private final Specimen specimen;
  private final Track track;

  private Races(Specimen specimen, Track track) {
    this.specimen = specimen;
    this.track = track;
  }

  /** Takes the target, its case, whether threads are virtual, and the number of rounds. */
  public static void main(String[] arguments) throws Exception {
    try {
      run(arguments);
    } catch (AssertionError e) {
      // What did not end in time is still waiting, and its stack says for what.
      Track.printStacks(Thread.getAllStackTraces().keySet());
      throw e;
    }
  }

  private static void run(String[] arguments) throws Exception {
    Target target = Target.valueOf(arguments[0]);
    Specimen specimen = Specimen.of(target, Path.of(arguments[1]));
    try (Track track = new Track(Boolean.parseBoolean(arguments[2]))) {
      new Races(specimen, track).runAll(Integer.parseInt(arguments[3]));
    }
    // The reaper's thread lives while any model, state, binding or call of Core ML's is open.
    Fixtures.collectUntil(() -> libraryThreads().isEmpty());
    if (target == Target.CORE_ML) {
      StandIn.settle();
      assertThat(StandIn.takeViolation()).isNull();
    }
    System.out.println(target + " left " + NativeMemory.outstandingBytes() + " native bytes");
  }

  private static List<Thread> libraryThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("coreml4j"))
        .toList();
  }

  private void runAll(int rounds) {
    try (Model model = specimen.load()) {
      track.repeat("cancelling", rounds, round -> cancelling(model, round));
      assertComesToRest(model);
    }
    if (specimen.target() != Target.CLASSIC) {
      raceOnStates("", Model.load(Fixtures.model("accumulator"), specimen.options()), rounds);
    }
    // On a CPU, so small a model answers before predict returns, which leaves nothing to cancel.
    if (specimen.target() == Target.ONNX_RUNTIME || specimen.target() == Target.ONEDNN) {
      raceOnStates(", queued", Model.load(Programs.counter(DETOUR), specimen.options()), rounds);
    }
    track.repeat("closing", rounds, round -> closing());
    track.repeat("collecting", rounds, this::collecting);
  }

  private void raceOnStates(String kind, Model model, int rounds) {
    try (model) {
      track.repeat("sharing a state" + kind, rounds, round -> sharingAState(model));
      track.repeat("resetting" + kind, rounds, round -> resetting(model));
      track.repeat("losing a state" + kind, rounds, round -> losingAState(model, round));
      assertComesToRest(model);
    }
  }

  private static void assertComesToRest(Model model) {
    Fixtures.collectUntil(() -> model.metrics().running() == 0);
    assertThat(model.metrics().queued()).isZero();
    assertThat(model.metrics().queuedBytes()).isZero();
  }

  /** A call that is given up must take no other call's answer with it. */
  private void cancelling(Model model, int round) {
    CompletableFuture<Thread> blocked = new CompletableFuture<>();
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    track.race(
        () -> track.enter(specimen.predict(model, 0)).settle(),
        () -> track.enter(specimen.predictAll(model, round % 50 == 0 ? LONG_BATCH : 2)).settle(),
        () -> assertThat(specimen.predict(model, 1).settle()).isTrue(),
        () -> {
          Pending<?> doomed = track.enter(specimen.predict(model, 0));
          track.dawdle();
          doomed.future().cancel(false);
        },
        () -> {
          blocked.complete(Thread.currentThread());
          try {
            specimen.predictBlocking(model, 1);
          } finally {
            interrupted.join();
            assertThat(Thread.interrupted()).isTrue();
          }
        },
        () -> {
          blocked.join().interrupt();
          interrupted.complete(true);
          track.cancelSome();
        });
  }

  private void closing() {
    Model model = specimen.load();
    track.race(
        () -> track.enter(specimen.predict(model, 0)).settle(),
        () -> track.enter(specimen.predictBound(model)),
        () -> specimen.predictBlocking(model, 1),
        () -> track.enter(specimen.predict(model, 1)).future().thenRun(model::close).isDone(),
        () -> {
          track.cancelSome();
          model.close();
        });
    try {
      assertThat(model.awaitTermination(Fixtures.PATIENCE)).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Nobody closes the model, and only its calls in progress lead to it. */
  private void collecting(int round) {
    AtomicReference<@Nullable Model> only = new AtomicReference<>(specimen.load());
    track.race(
        () -> {
          Pending<?> bound = specimen.predictBound(requireNonNull(only.get()));
          Pending<?> last = specimen.predict(requireNonNull(only.getAndSet(null)), 1);
          assertThat(track.enter(last).settle()).isTrue();
          assertThat(track.enter(bound).settle()).isTrue();
        },
        () -> collect(round));
  }

  /** A young collection finds most of what a round drops, and costs far less than a full one. */
  private static void collect(int round) {
    for (int i = 0; i < GARBAGE_MEGABYTES * 16; i++) {
      garbage = new byte[64 << 10];
    }
    if (round % 100 == 0) {
      System.gc();
    }
  }

  /**
   * The state counts its steps: it holds just those that were answered, or says that it is lost.
   */
  private void sharingAState(Model model) {
    AtomicInteger answered = new AtomicInteger();
    Set<Double> totals = ConcurrentHashMap.newKeySet();
    try (State state = model.newState()) {
      Runnable step =
          () -> {
            Consumer<Prediction> isNew = got -> assertThat(totals.add(count(got))).isTrue();
            CompletableFuture<Prediction> future = model.predict(ONES, state);
            track.enter(new Pending<>(future, got -> answered.incrementAndGet()));
            new Pending<>(future, isNew).settle();
          };
      track.race(
          step,
          step,
          step,
          track::cancelSome,
          () -> {
            try (State copy = state.copy()) {
              assertThat(count(copy.read("total"))).isBetween(0.0, 3.0);
            }
          });
      track.race(() -> assertThat(count(state.read("total"))).isEqualTo(answered.get()));
    }
  }

  /** Whenever the cancellation comes, a reset after it makes the state good. */
  private void resetting(Model model) {
    try (State state = model.newState()) {
      AtomicReference<@Nullable Prediction> after = new AtomicReference<>();
      track.race(() -> {
        CompletableFuture<Prediction> step = model.predict(ONES, state);
        track.enter(new Pending<>(step, got -> assertThat(count(got)).isOne()));
        track.dawdle();
        step.cancel(false);
        state.reset();
        after.set(model.predictBlocking(ONES, state));
      });
      assertThat(count(requireNonNull(after.get(), "the reset state was refused"))).isEqualTo(1);
    }
  }

  /** The state is closed in one round, and left to the collector in the next. */
  private void losingAState(Model model, int round) {
    AtomicReference<@Nullable State> only = new AtomicReference<>(model.newState());
    Runnable loser = round % 2 == 0 ? requireNonNull(only.get())::close : () -> collect(round - 1);
    track.race(
        () -> {
          State state = requireNonNull(only.getAndSet(null));
          track.enter(
              new Pending<>(model.predict(ONES, state), got -> assertThat(count(got)).isOne()));
          Binding binding = model.bind(state);
          binding.input("x").put(requireNonNull(ONES.get("x")));
          TensorBuffer total = binding.output("y");
          track.enter(
              new Pending<>(
                  binding.predict(), none -> assertThat(count(total.toTensor())).isEqualTo(2)));
          assertThat(count(state.read("total"))).isEqualTo(2);
        },
        loser);
  }

  private static double count(Prediction step) {
    return count(step.tensor("y"));
  }

  /** Elements that differ would show half of a step. */
  private static double count(Tensor total) {
    assertThat(total.toFloatArray()).containsOnly((float) total.get(0));
    return total.get(0);
  }
}
