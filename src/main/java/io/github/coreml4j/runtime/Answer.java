package io.github.coreml4j.runtime;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The future of a {@link Job}. A thread that joins it before a worker has woken does the job
 * itself, which saves waking one thread and then the other.
 *
 * <p>A job gives up its turn before it completes this, and must know by then whether its result
 * counts: a state is lost if it does not. So it reserves the result first, and whoever comes later
 * to end the future delivers that result instead.
 */
final class Answer<R> extends Contested<R> {
  /** The scheduler's own stage. Any other may be {@code orTimeout}, which must free the thread. */
  private static final int OWN_STAGES = 1;

  // Null until the first comes, either to reserve a result or to end the future in another way.
  private final AtomicReference<@Nullable Runnable> delivery = new AtomicReference<>();
  private volatile @Nullable Runnable help;

  /** Sets what a joining thread tries first. It holds the inputs, so null follows at the end. */
  void offer(@Nullable Runnable help) {
    this.help = help;
  }

  /** Returns false if the future has been given up. After true, call {@link #decide}. */
  boolean reserve(R result) {
    return !isDone() && delivery.compareAndSet(null, () -> deliver(result));
  }

  @Override
  void decide() {
    Runnable reserved = delivery.compareAndExchange(null, () -> {});
    if (reserved != null) {
      reserved.run();
    }
  }

  @Override
  public R join() {
    Runnable offered = help;
    if (offered != null
        && getNumberOfDependents() == OWN_STAGES
        && !Thread.currentThread().isVirtual()) {
      offered.run();
    }
    return super.join();
  }
}
