package io.github.coreml4j.portable;

import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.engine.Call;
import io.github.coreml4j.engine.EngineModel;
import io.github.coreml4j.engine.EngineState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A model that computes on the thread that it is given. */
interface PortableModel extends EngineModel {
  /** Does the work of {@link #prepare}. */
  Map<String, Object> predict(Map<String, Object> inputs, @Nullable EngineState state, Abort abort);

  /** Estimates the arithmetic operations of a prediction, to weigh the parts of a pipeline. */
  double cost();

  /** Returns whether every prediction takes about as little time as waking another thread would. */
  default boolean isQuick() {
    return false;
  }

  @Override
  default Call<Map<String, Object>> prepare(
      Map<String, Object> inputs, @Nullable EngineState state) {
    if (!isQuick()) {
      return Abort.call(abort -> predict(inputs, state, abort));
    }
    return new Call<>() {
      @Override
      public Map<String, Object> run() {
        return predict(inputs, state, Abort.NEVER);
      }

      @Override
      public boolean isQuick() {
        return true;
      }
    };
  }

  @Override
  default Call<List<Map<String, Object>>> prepareBatch(List<Map<String, Object>> rows) {
    return Abort.call(abort -> {
      List<Map<String, Object>> results = new ArrayList<>(rows.size());
      for (Map<String, Object> row : rows) {
        abort.check();
        results.add(predict(row, null, abort));
      }
      return results;
    });
  }
}
