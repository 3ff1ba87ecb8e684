package io.github.coreml4j.graph;

import io.github.coreml4j.ModelException;
import org.jspecify.annotations.Nullable;

/** The operation or layer of the model that a node came from, by its type and its first output. */
public record Origin(String type, String output) {
  /** Returns what fails a prediction in this operation, for a reason without a full stop. */
  public ModelException failure(@Nullable String reason, @Nullable Exception cause) {
    return new ModelException(
        ModelException.Stage.PREDICT, "the operation " + this + " failed: " + reason + ".", cause);
  }

  public ModelException failure(String reason) {
    return failure(reason, null);
  }

  @Override
  public String toString() {
    return type + " \"" + output + "\"";
  }
}
