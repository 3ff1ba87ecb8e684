package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_copies;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_new;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_release;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_run;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_seal;
import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding_start;

import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.coreml.bridge.CoreMlBridge;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_binding;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_error;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineBinding;
import io.github.coreml4j.engine.EngineState;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/** Buffers that are lent to Core ML. Its predictions never overlap, so they share one exchange. */
final class CoreMlBinding implements EngineBinding, Exchange<Boolean> {
  /** One of the bridge's two functions for adding an array. */
  private interface Adder {
    @Nullable cml_error add(
        cml_binding binding,
        String name,
        int element,
        long[] shape,
        int rank,
        Pointer bytes,
        long size);
  }

  private final cml_binding handle;
  private final Call<Boolean> call;
  private final LongAdder copies;

  CoreMlBinding(
      CoreMlModel model,
      Map<String, TensorBuffer> inputs,
      Map<String, TensorBuffer> outputs,
      @Nullable EngineState state) {
    handle = newHandleHolding(List.of(List.copyOf(inputs.values()), List.copyOf(outputs.values())));
    call = new CoreMlCall<>(model.blockingTurn, () -> this);
    copies = model.copies;
    try {
      addAll(inputs, CoreMlBridge::cml_binding_add_input);
      addAll(outputs, CoreMlBridge::cml_binding_add_output);
      NativeErrors.check(
          cml_binding_seal(handle, model.handle, CoreMlState.handleOf(state)),
          NativeErrors.Task.BIND);
    } catch (RuntimeException | Error e) {
      cml_binding_release(handle);
      throw e;
    }
  }

  /** Keeps the buffers reachable until Core ML lets go of them, which can be well after closing. */
  @SuppressWarnings("ReachabilityFenceUsage")
  private static cml_binding newHandleHolding(Object buffers) {
    long token = Callbacks.expect(error -> Reference.reachabilityFence(buffers));
    cml_binding handle = cml_binding_new(token);
    if (handle == null) {
      Callbacks.forget(token);
    }
    return NativeErrors.allocated(handle);
  }

  private void addAll(Map<String, TensorBuffer> buffers, Adder adder) {
    buffers.forEach((name, buffer) -> {
      long[] shape = Codes.shape(buffer.shape());
      ByteBuffer bytes = buffer.bytes();
      NativeErrors.check(
          adder.add(
              handle,
              name,
              Codes.of(buffer.dataType()),
              shape,
              shape.length,
              new Pointer(bytes),
              bytes.capacity()),
          NativeErrors.Task.BIND);
    });
  }

  @Override
  public Call<?> prepare() {
    return call;
  }

  @Override
  public @Nullable cml_error run() {
    return cml_binding_run(handle);
  }

  @Override
  public void start(long token) {
    cml_binding_start(handle, token);
  }

  @Override
  public Boolean finish(@Nullable cml_error error) {
    NativeErrors.check(error, NativeErrors.Task.PREDICT);
    int copied = cml_binding_copies(handle);
    if (copied > 0) {
      copies.add(copied);
    }
    return true;
  }

  @Override
  public void close() {
    cml_binding_release(handle);
  }
}
