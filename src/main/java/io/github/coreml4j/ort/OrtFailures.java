package io.github.coreml4j.ort;

import ai.onnxruntime.OrtException;
import io.github.coreml4j.ModelException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns ONNX Runtime's errors into the library's. */
final class OrtFailures {
  /**
   * A node's name is its origin and a number, and the text often has a C++ source position first.
   */
  private static final Pattern IN_NODE =
      Pattern.compile(
          "(?s)Name:'(.*?) #\\d+' Status Message: (?:\\S+:\\d+ .*?\\)(?: const)?(?: \\[with .*?])? |\\S+:\\d+ \\w+ )?(.*)");

  private OrtFailures() {}

  /** Returns the C API's number, which the Java API hides. Its codes are in order. */
  @SuppressWarnings("EnumOrdinal")
  private static int code(OrtException cause) {
    return cause.getCode().ordinal() - OrtException.OrtErrorCode.ORT_OK.ordinal();
  }

  private static String inOperation(String node, String reason) {
    int guard = node.lastIndexOf(SizeGuards.REASON);
    return guard < 0
        ? "the operation " + node + " failed: " + reason
        : "the operation %s failed: %s."
            .formatted(
                node.substring(0, guard), node.substring(guard + SizeGuards.REASON.length()));
  }

  static ModelException of(ModelException.Stage stage, OrtException cause) {
    String text = String.valueOf(cause.getMessage()).strip();
    Matcher inNode = IN_NODE.matcher(text);
    String message =
        inNode.find()
            ? inOperation(inNode.group(1), inNode.group(2))
            : "ONNX Runtime failed: " + text;
    return new ModelException(
        stage, message, cause, new ModelException.NativeError("onnxruntime", code(cause), text));
  }
}
