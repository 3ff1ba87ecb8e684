package io.github.coreml4j.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.conformance.TestDevices;
import io.github.coreml4j.gpu.kernels.Launch;
import io.github.coreml4j.graph.Dense;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Elementwise;
import io.github.coreml4j.graph.Indexing;
import io.github.coreml4j.graph.Origin;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every family of kernels against the CPU, between guards. */
class KernelFamiliesTest {
  private static Device device;

  @BeforeAll
  static void open() {
    device = Device.open(TestDevices.first());
  }

  @AfterAll
  static void close() {
    if (device != null) {
      device.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void agreesWithTheCpuAndKeepsToItsBuffers(Family family) {
    for (int seed = 0; seed < Family.ROUNDS; seed++) {
      family.check(device, seed);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, -4, Integer.MAX_VALUE, Integer.MIN_VALUE})
  void anIndexOutOfRangeIsReportedAndReachesNoMemory(int index) {
    List<Primitive.Single> lookups =
        List.of(
            new Indexing.Gather(0),
            new Indexing.GatherElements(0),
            new Indexing.GatherNd(0),
            new Indexing.ScatterElements(0, Indexing.Combine.ADD));
    for (Primitive.Single lookup : lookups) {
      Trial t = new Trial(0, ElementType.FLOAT32);
      List<Value> operands = new ArrayList<>();
      operands.add(t.floats(3, 5));
      operands.add(t.input(Tensor.of(new int[] {0, index}, 2, 1)));
      if (lookup instanceof Indexing.ScatterElements) {
        operands.add(t.floats(2, 1));
      }
      t.g.from(new Origin("lookup", "y"));
      // Nothing reads the row of the bad index, and it must fail all the same.
      t.output(t.g.slice(t.g.applyAll(lookup, operands).get(0), 0, 0, 1));

      assertThatThrownBy(() -> Guarded.run(device, Family.CHAINS.schedule(t, 0), t))
          .isInstanceOf(ModelException.class)
          .hasMessageContainingAll("lookup \"y\"", "index " + index + " ", "size 3");
    }
  }

  @Test
  void operandsThatDoNotMatchAreRefusedBeforeAnyLaunch() {
    List<Function<Trial, Value>> mistakes =
        List.of(
            t -> t.g.apply(new Indexing.GatherElements(0), t.floats(3, 5), t.indices(3, 3, 6)),
            t -> t.g.linear(t.floats(3, 5), t.floats(6, 5), t.floats(4)));
    for (Function<Trial, Value> mistake : mistakes) {
      Trial t = new Trial(0, ElementType.FLOAT32);
      t.output(mistake.apply(t));

      assertThatThrownBy(() -> Family.CHAINS.schedule(t, 0))
          .isInstanceOf(ModelException.class)
          .hasMessageContaining("its operands [float32[");
    }
    Trial t = new Trial(0, ElementType.FLOAT32);
    Value nine = t.floats(1, 9, 4);
    assertThatThrownBy(() -> t.g.apply(new Dense.Attention(1, 1), nine, nine, t.floats(1, 8, 4)))
        .hasMessageContaining("do not match");
  }

  @Test
  void aLayerWithItsBiasResidualAndActivationIsOneKernelForManySizes() {
    Set<KernelSource> kernels = new HashSet<>();
    for (int rows : new int[] {67, 71, 203, 331}) {
      Trial t = new Trial(0, ElementType.FLOAT16);
      Value x = t.g.reshape(t.g.transpose(t.floats(7, rows, 11), 1, 0, 2), rows, 77);
      Value y = t.g.add(t.g.linear(x, t.floats(93, 77), t.floats(93)), t.floats(rows, 93));
      t.output(t.g.mul(y, t.g.apply(Elementwise.Unary.SIGMOID, y)));
      List<Launch> launches = Family.PRODUCTS.schedule(t, 0).launches();

      assertThat(launches).hasSize(1);
      kernels.add(launches.get(0).source());
    }
    assertThat(kernels).hasSize(1);
  }
}
