package io.github.coreml4j.ort;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.Engine;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.State;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.fuzz.Programs;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManyStatesTest {
  @Test
  void accessesThatWaitInGroupsGiveTheSameResults() {
    int states = 150;
    Map<String, Tensor> x = Map.of("x", Tensor.of(new float[] {1, 2, 3, 4}));
    ModelOptions options = ModelOptions.builder().engine(Engine.PORTABLE).build();
    try (Model model = Model.load(Programs.cascade(states), options);
        State state = model.newState()) {
      model.predictBlocking(x, state);

      assertThat(model.predictBlocking(x, state).tensor("y").toFloatArray())
          .containsExactly(151, 302, 453, 604);
      for (int i = 0; i < states; i++) {
        assertThat(state.read("state" + i).toFloatArray())
            .containsExactly(i + 2, 2 * (i + 2), 3 * (i + 2), 4 * (i + 2));
      }
    }
  }
}
