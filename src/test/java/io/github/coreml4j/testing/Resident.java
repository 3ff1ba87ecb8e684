package io.github.coreml4j.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** This process's resident memory, as Linux counts it. */
public final class Resident {
  private Resident() {}

  public static long bytes() throws IOException {
    return read("VmRSS");
  }

  public static long peakBytes() throws IOException {
    return read("VmHWM");
  }

  /** Lowers the peak to what is resident now, and returns that. */
  public static long resetPeak() throws IOException {
    Files.writeString(Path.of("/proc/self/clear_refs"), "5");
    return bytes();
  }

  private static long read(String field) throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return 1024 * Long.parseLong(status.replaceFirst("(?s).*" + field + ":\\s*(\\d+).*", "$1"));
  }
}
