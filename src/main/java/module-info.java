/** Runs Core ML models from Java. */
@SuppressWarnings(
    "module") // The modules of the classifier and platform jars are built after this one.
module io.github.coreml4j {
  requires com.google.gson;
  requires com.google.protobuf;
  requires org.bytedeco.javacpp;
  requires org.slf4j;
  requires static transitive org.jspecify;

  // An automatic module cannot go into a jlink image, and a Mac-only service leaves it out.
  requires static com.microsoft.onnxruntime;
  requires static info.picocli;
  requires static java.management;
  requires static de.siegmar.fastcsv;

  // Only the oneDNN back end and the OpenCL driver need them.
  requires static org.bytedeco.dnnl;
  requires static org.bytedeco.opencl;

  // Only the package "spring" needs these. Were they transitive, every user would.
  requires static com.fasterxml.jackson.annotation;
  requires static micrometer.core;
  requires static spring.beans;
  requires static spring.boot;
  requires static spring.boot.autoconfigure;
  requires static spring.boot.health;
  requires static spring.context;
  requires static spring.core;

  // Only image files and BufferedImage need it.
  requires static transitive java.desktop;

  // Zipped packages are read through its file system.
  requires jdk.zipfs;

  exports io.github.coreml4j;
  exports io.github.coreml4j.device;
  exports io.github.coreml4j.spring;
  exports io.github.coreml4j.coreml.bridge to
      io.github.coreml4j.linux.arm64,
      io.github.coreml4j.linux.x86_64,
      io.github.coreml4j.macosx.arm64,
      io.github.coreml4j.macosx.x86_64,
      io.github.coreml4j.platform;

  uses io.github.coreml4j.coreml.bridge.ClassifierJar;

  opens io.github.coreml4j.spring;
  opens io.github.coreml4j.cli to
      info.picocli;
}
