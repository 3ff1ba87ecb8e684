package io.github.coreml4j.memory;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Reaches the few C functions that no JavaCPP preset declares. */
public final class CFunctions {
  /** The system's C library. */
  public static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();

  private CFunctions() {}

  @SuppressWarnings("restricted")
  public static MethodHandle find(SymbolLookup library, String name, FunctionDescriptor type) {
    return Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type);
  }

  /** A handle is declared to throw anything, but a call to C throws nothing checked. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
