package io.github.coreml4j.fuzz;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.Map;

/**
 * Writes ML Programs on vectors of one length: float32, but float16 in states, as Core ML wants.
 */
public final class Programs {
  static final int LENGTH = 4;

  private static final String OPSET = "CoreML8";
  private static final MilSpec.ValueType VECTOR = vector(MilSpec.DataType.FLOAT32);
  private static final MilSpec.ValueType HALVES = vector(MilSpec.DataType.FLOAT16);

  private final ModelSpec.ModelDescription.Builder description =
      ModelSpec.ModelDescription.newBuilder();
  private final MilSpec.Function.Builder function = MilSpec.Function.newBuilder().setOpset(OPSET);
  private final MilSpec.Block.Builder block = MilSpec.Block.newBuilder();

  private Programs() {
    description.addInputBuilder().setName("x").getTypeBuilder().setMultiArrayType(array());
    function.addInputsBuilder().setName("x").setType(VECTOR);
  }

  /** Gives y from x through a chain of operations, every other one of which takes x again. */
  static byte[] chain(int operations) {
    Programs program = new Programs();
    String last = "x";
    for (int i = 0; i < operations; i += 2) {
      last = program.add("sin", Map.of("x", program.add("add", Map.of("x", last, "y", "x"))));
    }
    return program.giving(last);
  }

  /** Adds x to the first state, that to the next, and so on. Gives the last as y. */
  public static byte[] cascade(int states) {
    Programs program = new Programs();
    String last = "x";
    for (int i = 0; i < states; i++) {
      last = program.accumulate("state" + i, last);
    }
    return program.giving(last);
  }

  /**
   * Adds x to the state "total", after so many operations that leave ones as they are. Gives the
   * total as y.
   */
  public static byte[] counter(int detour) {
    Programs program = new Programs();
    String last = "x";
    for (int i = 0; i < detour; i++) {
      last = program.add("mul", Map.of("x", last, "y", "x"));
    }
    return program.giving(program.accumulate("total", last));
  }

  private String accumulate(String state, String value) {
    description
        .addStateBuilder()
        .setName(state)
        .getTypeBuilder()
        .getStateTypeBuilder()
        .setArrayType(
            array().toBuilder().setDataType(ModelSpec.ArrayFeatureType.ArrayDataType.FLOAT16));
    function
        .addInputsBuilder()
        .setName(state)
        .getTypeBuilder()
        .getStateTypeBuilder()
        .setWrappedType(HALVES);
    String before = add("read_state", Map.of("input", state), HALVES);
    String sum = add("add", Map.of("x", cast(before, "fp32", VECTOR), "y", value));
    operation("write_state", Map.of("input", state, "data", cast(sum, "fp16", HALVES)));
    return sum;
  }

  private String cast(String x, String dtype, MilSpec.ValueType type) {
    String name = add("cast", Map.of("x", x), type);
    MilSpec.Argument.Builder argument = MilSpec.Argument.newBuilder();
    MilSpec.Value.Builder text = argument.addArgumentsBuilder().getValueBuilder();
    text.getTypeBuilder().getTensorTypeBuilder().setDataType(MilSpec.DataType.STRING);
    text.getImmediateValueBuilder().getTensorBuilder().getStringsBuilder().addValues(dtype);
    block.getOperationsBuilder(block.getOperationsCount() - 1).putInputs("dtype", argument.build());
    return name;
  }

  private MilSpec.Operation.Builder operation(String type, Map<String, String> inputs) {
    MilSpec.Operation.Builder op = block.addOperationsBuilder().setType(type);
    inputs.forEach((parameter, name) -> {
      MilSpec.Argument.Builder argument = MilSpec.Argument.newBuilder();
      argument.addArgumentsBuilder().setName(name);
      op.putInputs(parameter, argument.build());
    });
    return op;
  }

  private String add(String type, Map<String, String> inputs) {
    return add(type, inputs, VECTOR);
  }

  private String add(String type, Map<String, String> inputs, MilSpec.ValueType result) {
    String name = "v" + block.getOperationsCount();
    operation(type, inputs).addOutputsBuilder().setName(name).setType(result);
    return name;
  }

  private byte[] giving(String result) {
    operation("identity", Map.of("x", result)).addOutputsBuilder().setName("y").setType(VECTOR);
    description.addOutputBuilder().setName("y").getTypeBuilder().setMultiArrayType(array());
    function.putBlockSpecializations(OPSET, block.addOutputs("y").build());
    return ModelSpec.Model.newBuilder()
        .setSpecificationVersion(9)
        .setDescription(description)
        .setMlProgram(MilSpec.Program.newBuilder().putFunctions("main", function.build()))
        .build()
        .toByteArray();
  }

  private static ModelSpec.ArrayFeatureType array() {
    return ModelSpec.ArrayFeatureType.newBuilder()
        .setDataType(ModelSpec.ArrayFeatureType.ArrayDataType.FLOAT32)
        .addShape(LENGTH)
        .build();
  }

  private static MilSpec.ValueType vector(MilSpec.DataType element) {
    MilSpec.ValueType.Builder type = MilSpec.ValueType.newBuilder();
    type.getTensorTypeBuilder()
        .setDataType(element)
        .setRank(1)
        .addDimensionsBuilder()
        .getConstantBuilder()
        .setSize(LENGTH);
    return type.build();
  }
}
