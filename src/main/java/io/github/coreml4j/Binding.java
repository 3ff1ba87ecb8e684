package io.github.coreml4j;

import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.Timeline;
import io.github.coreml4j.device.runtime.Gate;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * Fixed input and output buffers that the engine uses in place, for calls that repeat. Fill the
 * inputs, predict, read the outputs, and leave the buffers alone while a prediction is pending.
 *
 * <p>A binding is thread-safe, and its predictions run one at a time, in order. Its buffers are not
 * guarded, so use one binding per thread.
 */
public interface Binding extends AutoCloseable {
  TensorBuffer input(String name);

  TensorBuffer output(String name);

  /**
   * Predicts as {@link Model#predict(Map)} does. The outputs are ready when the future completes.
   */
  CompletableFuture<Void> predict();

  /**
   * Predicts once one timeline value is reached, and then signals another, with no thread waiting.
   * If the wait fails, the prediction is skipped. Whatever fails or cancels the future fails the
   * signal too, as does closing the binding before the wait is met.
   */
  default CompletableFuture<Void> predict(Timeline.Point after, Timeline.Point then) {
    return Gate.between(after, then, this::predict);
  }

  /** Predicts as {@link Model#predictBlocking(Map)} does. */
  void predictBlocking();

  /** Releases the engine's side. Idempotent, and never waits. The buffers stay valid. */
  @Override
  void close();

  /** Chooses shapes and buffers. Not thread-safe. {@link #bind} reports what does not fit. */
  interface Builder {
    /** Predicts with a state, which the binding does not own. */
    Builder state(State state);

    /** Gives a flexible input another shape than its preferred one. */
    Builder inputShape(String name, int... shape);

    /**
     * States the shape of an output. Where an output's shape depends on the inputs and is not
     * stated, {@link #bind} learns it from one prediction on zeros.
     */
    Builder outputShape(String name, int... shape);

    /**
     * Uses the caller's own memory, which must suit {@link TensorBuffer#wrap}. That of an arena
     * which can be closed is refused.
     */
    Builder inputBuffer(String name, ByteBuffer buffer);

    /** Uses the caller's own memory for an output. It may be an input's buffer too. */
    Builder outputBuffer(String name, ByteBuffer buffer);

    /** Uses a device's host-visible memory for an input, without a copy. */
    default Builder inputBuffer(String name, BufferView buffer) {
      return inputBuffer(name, buffer.bytes());
    }

    /** Uses a device's host-visible memory for an output, without a copy. */
    default Builder outputBuffer(String name, BufferView buffer) {
      return outputBuffer(name, buffer.bytes());
    }

    Binding bind();
  }
}
