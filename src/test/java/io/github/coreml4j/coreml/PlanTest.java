package io.github.coreml4j.coreml;

import static io.github.coreml4j.ComputePlan.Device.CPU;
import static io.github.coreml4j.ComputePlan.Device.GPU;
import static io.github.coreml4j.coreml.TestModels.load;
import static io.github.coreml4j.coreml.TestModels.options;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.coreml4j.ComputePlan;
import io.github.coreml4j.ComputeUnits;
import io.github.coreml4j.Model;
import io.github.coreml4j.testing.Fixtures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnStandIn.class)
class PlanTest {
  @Test
  void operationsHaveDevicesAndCostsButConstantsHaveNone() {
    try (Model model =
        Model.load(
            Fixtures.model("inline"), options().computeUnits(ComputeUnits.CPU_AND_GPU).build())) {
      List<ComputePlan.Step> steps = model.computePlan().steps();
      assertThat(steps)
          .endsWith(
              new ComputePlan.Step(
                  "main",
                  "add",
                  "y",
                  "Core ML",
                  Optional.of(GPU),
                  Set.of(CPU, GPU),
                  OptionalDouble.of(0.5)));
      assertThat(steps)
          .filteredOn(step -> step.type().equals("const"))
          .hasSize(2)
          .allMatch(step ->
              step.preferred().isEmpty() && step.supported().isEmpty() && step.cost().isEmpty());
    }
  }

  @Test
  void onlyTheLoadedFunctionIsPlanned() {
    assertThat(outline(load("functions"))).containsExactly("add_one add y");
    assertThat(
            outline(
                Model.load(Fixtures.model("functions"), options().function("times_two").build())))
        .containsExactly("times_two mul y");
  }

  @Test
  void nestedBlocksAreWalked() {
    assertThat(outline(load(TestModels.branches())))
        .containsExactly("main cond y", "main/y relu then", "main/y tanh else");
  }

  @Test
  void networksAndPipelinesArePlannedByLayer() {
    assertThat(outline(load(TestModels.network("only", "x", "y").toByteArray())))
        .containsExactly("main activation only");
    assertThat(outline(load(TestModels.pipeline())))
        .containsExactly("first activation lower", "second activation upper");
  }

  @Test
  void aModelWithoutLayersIsOneStepOnNoKnownDevice() {
    try (Model model = load(TestModels.echo())) {
      ComputePlan plan = model.computePlan();
      assertThat(plan.steps()).extracting(ComputePlan.Step::type).containsExactly("model");
      assertThat(plan.byDevice()).isEmpty();
    }
  }

  @Test
  void theSharesOfOneFunctionAddUp() {
    try (Model model = load("functions")) {
      assertThat(model.computePlan().byBackend())
          .isEqualTo(Map.of("Core ML", new ComputePlan.Total(1, OptionalDouble.of(1))));
    }
  }

  /** Closes the model. */
  private static List<String> outline(Model model) {
    try (model) {
      return model.computePlan().steps().stream()
          .filter(step -> step.preferred().isPresent())
          .map(step -> String.join(" ", step.function(), step.type(), step.output()))
          .toList();
    }
  }
}
