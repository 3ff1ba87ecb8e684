package io.github.coreml4j.onednn;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.memory.CFunctions;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.function.IntSupplier;
import org.bytedeco.dnnl.dnnl_engine;
import org.bytedeco.dnnl.global.dnnl;
import org.bytedeco.javacpp.Loader;

/** The process's oneDNN, which is loaded with this class. */
final class Library {
  static final dnnl_engine ENGINE = new dnnl_engine();
  static final int ISA;

  /** Looking from oneDNN's own library finds the OpenMP that it is linked to. */
  @SuppressWarnings("restricted")
  private static final SymbolLookup OPENMP =
      SymbolLookup.libraryLookup(Loader.load(dnnl.class), Arena.global());

  private static final MethodHandle GET_THREADS =
      CFunctions.find(OPENMP, "omp_get_max_threads", FunctionDescriptor.of(JAVA_INT));
  private static final MethodHandle SET_THREADS =
      CFunctions.find(OPENMP, "omp_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT));
  private static final MethodHandle MADVISE =
      CFunctions.find(
          CFunctions.LIBC,
          "madvise",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));
  private static final int MADV_HUGEPAGE = 14;

  static {
    check(dnnl.dnnl_engine_create(ENGINE, dnnl.dnnl_cpu, 0), "starting");
    ISA = dnnl.dnnl_get_effective_cpu_isa();
  }

  private Library() {}

  /** A system that has no such pages refuses this, harmlessly. */
  static void preferHugePages(long address, long bytes) {
    try {
      int _ = (int) MADVISE.invokeExact(address, bytes, MADV_HUGEPAGE);
    } catch (Throwable e) {
      throw CFunctions.unchecked(e);
    }
  }

  /** Returns whether oneDNN may use an instruction set here. */
  static boolean has(int isa) {
    return (ISA & isa) == isa;
  }

  /**
   * Makes a call in which oneDNN starts no thread, and returns its status. The call must not block:
   * the setting belongs to the system's thread, which a virtual thread could leave.
   */
  static int alone(IntSupplier call) {
    int before = swapThreads(1);
    try {
      return call.getAsInt();
    } finally {
      // The thread may be the application's.
      swapThreads(before);
    }
  }

  /** Sets how many threads OpenMP may use for the calling one, and returns how many it could. */
  static int swapThreads(int threads) {
    try {
      int before = (int) GET_THREADS.invokeExact();
      SET_THREADS.invokeExact(threads);
      return before;
    } catch (Throwable e) {
      throw CFunctions.unchecked(e);
    }
  }

  static void check(int status, Object doing) {
    if (status == dnnl.dnnl_out_of_memory) {
      throw new OutOfMemoryError("oneDNN ran out of memory at " + doing);
    }
    if (status != dnnl.dnnl_success) {
      String text = "oneDNN gave the status " + status + " at " + doing;
      throw new ModelException(
          ModelException.Stage.PREDICT,
          text + ". Run with -Dcoreml4j.onednn=never, and report this.",
          null,
          new ModelException.NativeError(OneDnnBackend.NAME, status, text));
    }
  }
}
