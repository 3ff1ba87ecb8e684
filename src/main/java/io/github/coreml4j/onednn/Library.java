package io.github.coreml4j.onednn;

import static com.sun.jna.Library.OPTION_OPEN_FLAGS;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import io.github.coreml4j.ModelException;
import java.util.Map;
import java.util.function.IntSupplier;
import org.bytedeco.dnnl.dnnl_engine;
import org.bytedeco.dnnl.global.dnnl;
import org.bytedeco.javacpp.Loader;

/** The process's oneDNN, which is loaded with this class. */
final class Library {
  /** JNA would add RTLD_GLOBAL, which binds libraries that load later to this oneDNN and OpenMP. */
  private static final int RTLD_LAZY = 1;

  static final dnnl_engine ENGINE = new dnnl_engine();
  static final int ISA;

  static {
    // Looking from oneDNN's own library finds the OpenMP and the C library that it is linked to.
    Native.register(
        Library.class,
        NativeLibrary.getInstance(Loader.load(dnnl.class), Map.of(OPTION_OPEN_FLAGS, RTLD_LAZY)));
    check(dnnl.dnnl_engine_create(ENGINE, dnnl.dnnl_cpu, 0), "starting");
    ISA = dnnl.dnnl_get_effective_cpu_isa();
  }

  private static final int MADV_HUGEPAGE = 14;

  private Library() {}

  private static native int omp_get_max_threads();

  private static native void omp_set_num_threads(int threads);

  private static native int madvise(long address, long bytes, int advice);

  /** A system that has no such pages refuses this, harmlessly. */
  static void preferHugePages(long address, long bytes) {
    madvise(address, bytes, MADV_HUGEPAGE);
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
      omp_set_num_threads(before);
    }
  }

  /** Sets how many threads OpenMP may use for the calling one, and returns how many it could. */
  static int swapThreads(int threads) {
    int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    return before;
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
