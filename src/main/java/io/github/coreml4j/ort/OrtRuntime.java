package io.github.coreml4j.ort;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import io.github.coreml4j.ModelException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The process's ONNX Runtime environment, which the application may be using too. */
final class OrtRuntime {
  private static final String POM = "/META-INF/maven/com.microsoft.onnxruntime/onnxruntime/pom.xml";
  private static final Pattern VERSION = Pattern.compile("<version>(.*?)</version>");

  static final OrtEnvironment ENVIRONMENT = start();

  private OrtRuntime() {}

  private static OrtEnvironment start() {
    String disabled = System.getenv("ORT_DISABLE_TELEMETRY");
    packagedVersion().ifPresent(version -> requireSilence(version, disabled));
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    // The native library may come from elsewhere than the jar.
    requireSilence(environment.getVersion(), disabled);
    try {
      environment.setTelemetry(false);
    } catch (OrtException e) {
      throw OrtFailures.of(ModelException.Stage.LOAD, e);
    }
    keepThroughShutdown();
    return environment;
  }

  /** Starts nothing. Unlike the jar's manifest, its pom outlasts shading. */
  static Optional<String> packagedVersion() {
    try (InputStream pom = OrtEnvironment.class.getResourceAsStream(POM)) {
      String text = pom == null ? "" : new String(pom.readAllBytes(), StandardCharsets.UTF_8);
      return VERSION.matcher(text).results().map(found -> found.group(1)).findFirst();
    } catch (IOException e) {
      throw new LinkageError("ONNX Runtime's jar cannot be read", e);
    }
  }

  /** An application's build may bring a later version, which only that variable silences. */
  static void requireSilence(String version, @Nullable String disabled) {
    if (!version.startsWith("1.28.") && !"1".equals(disabled)) {
      throw new LinkageError(
          "ONNX Runtime is version %s, and sends telemetry from 1.29. Depend on 1.28, or set the environment variable ORT_DISABLE_TELEMETRY=1"
              .formatted(version));
    }
  }

  /**
   * ONNX Runtime releases its environment in a shutdown hook, while a service's own hook may still
   * be draining predictions, which then fail or crash. The native environment counts its
   * references, so one more keeps it. Only a private method takes one.
   */
  private static void keepThroughShutdown() {
    try {
      Field api = Class.forName("ai.onnxruntime.OnnxRuntime").getDeclaredField("ortApiHandle");
      Method create =
          OrtEnvironment.class.getDeclaredMethod(
              "createHandle", long.class, int.class, String.class);
      api.setAccessible(true);
      create.setAccessible(true);
      create.invoke(
          null,
          api.getLong(null),
          OrtLoggingLevel.ORT_LOGGING_LEVEL_WARNING.getValue(),
          "coreml4j");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this is not the version of ONNX Runtime that coreml4j depends on", e);
    }
  }
}
