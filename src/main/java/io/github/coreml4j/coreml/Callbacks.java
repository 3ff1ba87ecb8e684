package io.github.coreml4j.coreml;

import static io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_callback_set;
import static java.util.Objects.requireNonNull;

import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_callback;
import io.github.coreml4j.coreml.bridge.CoreMlBridge.cml_error;
import io.github.coreml4j.threads.Reaper;
import java.lang.ref.Cleaner;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes the bridge's answers by token. There is one callback for all of them, because JavaCPP has
 * only ten slots for a callback type and holds each weakly.
 */
final class Callbacks {
  /** Runs on whichever thread answers, and frees the error. */
  interface Receiver {
    void receive(@Nullable cml_error error);
  }

  private record Expected(Receiver receiver, Cleaner.Cleanable pin) {}

  private static final Logger LOG = LoggerFactory.getLogger(Callbacks.class);
  private static final Map<Long, Expected> EXPECTED = new ConcurrentHashMap<>();
  private static final AtomicLong TOKENS = new AtomicLong();
  private static final cml_callback CALLBACK = new Router();

  private Callbacks() {}

  static void install() {
    cml_callback_set(CALLBACK);
  }

  /** Returns a token. The receiver, and all that it refers to, stays reachable until the answer. */
  static long expect(Receiver receiver) {
    long token = TOKENS.incrementAndGet();
    // The reaper's thread keeps even an abandoned class loader, with its native library and lent
    // buffers, alive for as long as Core ML can call back.
    Cleaner.Cleanable pin = Reaper.register(receiver, () -> {});
    EXPECTED.put(token, new Expected(receiver, pin));
    return token;
  }

  /** Gives up a token that the bridge never took. */
  static void forget(long token) {
    requireNonNull(EXPECTED.remove(token)).pin().clean();
  }

  /**
   * Makes a call that takes a token, and returns its error. The wait ignores interrupts, since the
   * bridge writes to the caller's handles until it answers.
   */
  static @Nullable cml_error await(LongConsumer call) {
    CompletableFuture<@Nullable cml_error> answer = new CompletableFuture<>();
    call.accept(expect(answer::complete));
    return answer.join();
  }

  private static final class Router extends cml_callback {
    /**
     * The callback is never freed. With a deallocator, an application's PointerScope could free it,
     * and JavaCPP would refuse to make it in a process that is several times larger than its heap.
     */
    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    protected <P extends Pointer> P deallocator(Deallocator deallocator) {
      return (P) this;
    }

    @Override
    public void call(long token, @Nullable cml_error error) {
      try {
        Expected expected = requireNonNull(EXPECTED.remove(token));
        try {
          expected.receiver().receive(error);
        } finally {
          expected.pin().clean();
        }
      } catch (RuntimeException | Error e) {
        // An exception that escapes a callback aborts the process.
        LOG.error("Could not take an answer from Core ML", e);
      }
    }
  }
}
