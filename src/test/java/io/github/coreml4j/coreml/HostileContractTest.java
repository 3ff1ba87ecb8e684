package io.github.coreml4j.coreml;

import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.coreml.StandIn.Fault;
import io.github.coreml4j.engine.EngineContract;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** The contract on a stand-in that does everything that Core ML may do short of failing. */
@ExtendWith(OnStandIn.class)
class HostileContractTest {
  abstract static class Under extends EngineContract {
    private final Fault[] faults;

    Under(Fault... faults) {
      this.faults = faults;
    }

    @BeforeEach
    void misbehave() {
      StandIn.misbehave(faults);
    }

    @Override
    protected ModelOptions.Builder options() {
      return TestModels.options();
    }
  }

  @Nested
  class PaddedLateAndSerial extends Under {
    PaddedLateAndSerial() {
      super(
          Fault.SERIAL_HANDLERS,
          Fault.PADDED_ROWS,
          Fault.IGNORES_BACKINGS,
          Fault.OTHER_TYPE,
          Fault.RELEASES_INPUTS_LATE,
          Fault.DIRTY_STATE);
    }
  }

  @Nested
  class TransposedAndOvereager extends Under {
    TransposedAndOvereager() {
      super(Fault.COLUMN_MAJOR, Fault.KEEPS_INPUTS, Fault.ANSWERS_AT_ONCE, Fault.ANSWERS_TWICE);
    }
  }
}
