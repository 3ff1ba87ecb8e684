package io.github.coreml4j.threads;

/** Makes the library's threads. */
public final class Threads {
  private Threads() {}

  /**
   * A daemon never holds up exit, and one that inherits no thread-locals keeps no request alive.
   */
  public static Thread daemon(String purpose, Runnable task) {
    return daemon(purpose, 0, task);
  }

  /** Takes the size of its stack, or 0 for the usual one. */
  public static Thread daemon(String purpose, long stackBytes, Runnable task) {
    Thread thread = new Thread(null, task, "coreml4j " + purpose, stackBytes, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Makes a daemon that outlives its starter, and so must not hold that one's class loader. */
  public static Thread shared(String purpose, Runnable task) {
    Thread thread = daemon(purpose, task);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }
}
