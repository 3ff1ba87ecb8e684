package io.github.coreml4j.coreml.bridge;

import org.bytedeco.javacpp.annotation.NoException;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.tools.Info;
import org.bytedeco.javacpp.tools.InfoMap;
import org.bytedeco.javacpp.tools.InfoMapper;

/**
 * Tells JavaCPP how to make {@code CoreMlBridge} from the bridge's C headers. The build compiles
 * this class first and alone, so it uses nothing but JavaCPP.
 */
@Properties(
    target = "io.github.coreml4j.coreml.bridge.CoreMlBridge",
    value =
        @Platform(
            // A header comes after those whose types it uses.
            cinclude = {
              "cml_error.h",
              "cml_callback.h",
              "cml_text.h",
              "cml_value.h",
              "cml_features.h",
              "cml_batch.h",
              "cml_device.h",
              "cml_compiler.h",
              "cml_model.h",
              "cml_description.h",
              "cml_plan.h",
              "cml_state.h",
              "cml_prediction.h",
              "cml_binding.h"
            },
            // An application can change the default charset with file.encoding.
            define = "STRING_BYTES_CHARSET \"UTF-8\""))
@NoException
public class CoreMlPreset implements InfoMapper {
  public CoreMlPreset() {}

  @Override
  public void map(InfoMap infoMap) {
    // One Java type for each C type, where JavaCPP would make three overloads.
    infoMap
        .put(new Info("const char").pointerTypes("String"))
        .put(new Info("uint8_t").cast().valueTypes("byte").pointerTypes("byte[]"))
        .put(new Info("int64_t").cast().valueTypes("long").pointerTypes("long[]"));
  }
}
