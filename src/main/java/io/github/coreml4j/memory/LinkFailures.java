package io.github.coreml4j.memory;

/** Explains why a native library that comes in a jar did not load. */
public final class LinkFailures {
  private LinkFailures() {}

  /** Returns the system's own reason, which loaders bury under their later attempts, and advice. */
  public static String explain(LinkageError failure) {
    Throwable reason = failure;
    while (reason.getCause() != null) {
      reason = reason.getCause();
    }
    return reason
        + ".\nNative libraries are unpacked under the home folder and java.io.tmpdir. Each must be"
        + " writable, have room, and not be mounted noexec. The system properties"
        + " org.bytedeco.javacpp.cachedir and java.io.tmpdir choose other folders.";
  }
}
