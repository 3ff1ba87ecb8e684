package io.github.coreml4j.fuzz;

import io.github.coreml4j.format.proto.MilSpec;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.ModelSpec.ArrayFeatureType.ArrayDataType;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that keep a model consistent, so that they get past the loader's checks and reach the
 * kernels.
 */
final class ShapeMutator {
  private ShapeMutator() {}

  /** Gives one of the inputs' dimensions another size, wherever it occurs among them. */
  static ModelSpec.Model resize(ModelSpec.Model model, Dice dice) {
    ModelSpec.Model.Builder changed = model.toBuilder();
    List<ModelSpec.ArrayFeatureType.Builder> arrays = arrays(changed);
    if (!arrays.isEmpty()) {
      long old = dice.pick(dice.pick(arrays).getShapeList());
      long size = dice.oneIn(5) ? dice.integer(old) : dice.size((int) old);
      for (ModelSpec.ArrayFeatureType.Builder array : arrays) {
        List<Long> shape = array.getShapeList().stream().map(n -> n == old ? size : n).toList();
        array.clearShape().addAllShape(shape);
      }
    }
    return changed.build();
  }

  /** Lets some dimensions take any size. */
  static ModelSpec.Model makeFlexible(ModelSpec.Model model, Dice dice) {
    ModelSpec.Model.Builder changed = model.toBuilder();
    for (ModelSpec.ArrayFeatureType.Builder array : arrays(changed)) {
      array.clearShapeRange();
      for (long size : array.getShapeList()) {
        boolean open = dice.oneIn(2);
        array
            .getShapeRangeBuilder()
            .addSizeRangesBuilder()
            .setLowerBound(open ? 0 : size)
            .setUpperBound(open ? -1 : size);
      }
    }
    return changed.build();
  }

  private static List<ModelSpec.ArrayFeatureType.Builder> arrays(ModelSpec.Model.Builder model) {
    return model.getDescriptionBuilder().getInputBuilderList().stream()
        .filter(input -> input.getType().getMultiArrayType().getShapeCount() > 0)
        .map(input -> input.getTypeBuilder().getMultiArrayTypeBuilder())
        .toList();
  }

  /** Makes a program's declared results agree with whatever they turn out to be. */
  static ModelSpec.Model forgetShapes(ModelSpec.Model model) {
    return inMain(model, (function, block) -> forgetShapes(block));
  }

  private static void forgetShapes(MilSpec.Block.Builder block) {
    for (MilSpec.Operation.Builder op : block.getOperationsBuilderList()) {
      op.getBlocksBuilderList().forEach(ShapeMutator::forgetShapes);
      op.getOutputsBuilderList().stream()
          .filter(output -> output.getType().hasTensorType() && !op.getType().equals("const"))
          .flatMap(out ->
              out.getTypeBuilder().getTensorTypeBuilder().getDimensionsBuilderList().stream())
          .forEach(MilSpec.Dimension.Builder::getUnknownBuilder);
    }
  }

  /** Turns one of a program's constants into an input, so that only run time tells its value. */
  static ModelSpec.Model liftConstant(ModelSpec.Model model, Dice dice) {
    ModelSpec.FeatureDescription.Builder feature = ModelSpec.FeatureDescription.newBuilder();
    ModelSpec.Model.Builder changed =
        inMain(
            model,
            (function, block) -> {
              List<Integer> constants =
                  IntStream.range(0, block.getOperationsCount())
                      .filter(i -> arrayType(block.getOperations(i)) != null)
                      .boxed()
                      .toList();
              if (!constants.isEmpty()) {
                int index = dice.pick(constants);
                describe(block.getOperations(index), feature);
                function.addInputs(block.getOperations(index).getOutputs(0));
                block.removeOperations(index);
              }
            })
            .toBuilder();
    if (feature.hasType()) {
      changed.getDescriptionBuilder().addInput(feature);
    }
    return changed.build();
  }

  private static @Nullable ArrayDataType arrayType(MilSpec.Operation op) {
    if (!op.getType().equals("const") || op.getOutputsCount() != 1) {
      return null;
    }
    return switch (op.getOutputs(0).getType().getTensorType().getDataType()) {
      case INT32 -> ArrayDataType.INT32;
      case FLOAT16, FLOAT32 -> ArrayDataType.FLOAT32;
      default -> null;
    };
  }

  private static void describe(MilSpec.Operation op, ModelSpec.FeatureDescription.Builder feature) {
    MilSpec.NamedValueType output = op.getOutputs(0);
    List<Long> shape =
        output.getType().getTensorType().getDimensionsList().stream()
            .map(dimension -> dimension.getConstant().getSize())
            .toList();
    feature
        .setName(output.getName())
        .getTypeBuilder()
        .getMultiArrayTypeBuilder()
        .setDataType(arrayType(op))
        .addAllShape(shape.isEmpty() ? List.of(1L) : shape);
  }

  static ModelSpec.Model inMain(
      ModelSpec.Model model, BiConsumer<MilSpec.Function.Builder, MilSpec.Block.Builder> change) {
    MilSpec.Function main = model.getMlProgram().getFunctionsMap().get("main");
    if (main == null || !main.containsBlockSpecializations(main.getOpset())) {
      return model;
    }
    MilSpec.Function.Builder function = main.toBuilder();
    MilSpec.Block.Builder block = main.getBlockSpecializationsOrThrow(main.getOpset()).toBuilder();
    change.accept(function, block);
    ModelSpec.Model.Builder changed = model.toBuilder();
    changed
        .getMlProgramBuilder()
        .putFunctions(
            "main", function.putBlockSpecializations(main.getOpset(), block.build()).build());
    return changed.build();
  }
}
