package io.github.coreml4j.graph;

import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Primitives that compute each element from the elements at its own position, with broadcasting.
 */
public final class Elementwise {
  private Elementwise() {}

  /** A function of one tensor. All but NOT, ABS, NEGATE and SIGN take floats only. */
  public enum Unary implements Primitive.Single {
    ABS,
    NEGATE,
    SIGN,
    NOT,
    FLOOR,
    CEIL,
    /** Ties go to the even neighbour. */
    ROUND,
    SQRT,
    EXP,
    LOG,
    ERF,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    SINH,
    COSH,
    TANH,
    ASINH,
    ACOSH,
    ATANH,
    RELU,
    SIGMOID,
    /** log(1 + exp(x)), computed without overflow. */
    SOFTPLUS,
    GELU,
    GELU_TANH;

    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** Arithmetic on two tensors. An integer divisor of 0 gives 0, and integer overflow wraps. */
  public enum Binary implements Primitive.Single {
    ADD((a, b) -> a + b),
    SUBTRACT((a, b) -> a - b),
    MULTIPLY((a, b) -> a * b),
    /** Integers round toward zero. */
    DIVIDE((a, b) -> b == 0 ? 0 : a / b),
    FLOOR_DIVIDE((a, b) -> b == 0 ? 0 : Math.floorDiv(a, b)),
    /** The result has the divisor's sign. */
    MODULO((a, b) -> b == 0 ? 0 : Math.floorMod(a, b)),
    POWER((a, b) -> (int) Math.pow(a, b)),
    MINIMUM(Math::min),
    MAXIMUM(Math::max);

    @SuppressWarnings("ImmutableEnumChecker") // The operators are pure functions.
    private final IntBinaryOperator onIntegers;

    Binary(IntBinaryOperator onIntegers) {
      this.onIntegers = onIntegers;
    }

    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type().with(broadcast(inputs));
    }

    @Override
    public long @Nullable [] fold(List<Value> inputs) {
      return foldEach(
          inputs,
          operands -> {
            if (operands[0] != Value.UNKNOWN && operands[1] != Value.UNKNOWN) {
              return onIntegers.applyAsInt((int) operands[0], (int) operands[1]);
            }
            return this == MULTIPLY && (operands[0] == 0 || operands[1] == 0) ? 0 : Value.UNKNOWN;
          });
    }
  }

  /** A truth value from two tensors. AND, OR and XOR take truth values. */
  public enum Predicate implements Primitive.Single {
    EQUAL,
    LESS,
    LESS_EQUAL,
    AND,
    OR,
    XOR;

    @Override
    public TensorType result(List<Value> inputs) {
      return new TensorType(ElementType.BOOL, broadcast(inputs));
    }

    @Override
    public long @Nullable [] fold(List<Value> inputs) {
      return foldEach(
          inputs,
          operands -> {
            if (operands[0] == Value.UNKNOWN || operands[1] == Value.UNKNOWN) {
              return Value.UNKNOWN;
            }
            return holds(operands[0], operands[1]) ? 1 : 0;
          });
    }

    private boolean holds(long a, long b) {
      return switch (this) {
        case EQUAL -> a == b;
        case LESS -> a < b;
        case LESS_EQUAL -> a <= b;
        case AND -> a != 0 && b != 0;
        case OR -> a != 0 || b != 0;
        case XOR -> (a != 0) != (b != 0);
      };
    }
  }

  /** Bounds floats. Back ends fuse this and the next two into the layer before. */
  public record Clip(float min, float max) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** x where it is positive, and alpha x elsewhere. */
  public record LeakyRelu(float alpha) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** alpha x + beta, bounded by 0 and 1. */
  public record HardSigmoid(float alpha, float beta) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type();
    }
  }

  /** Takes a condition, the values where it holds and the values elsewhere. */
  public record Select() implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(1).type().with(broadcast(inputs));
    }

    @Override
    public long @Nullable [] fold(List<Value> inputs) {
      return foldEach(
          inputs,
          operands ->
              operands[0] == Value.UNKNOWN ? Value.UNKNOWN : operands[operands[0] != 0 ? 1 : 2]);
    }
  }

  /** Floats become integers by rounding toward zero, and narrower integers wrap. */
  public record Cast(ElementType to) implements Primitive.Single {
    @Override
    public TensorType result(List<Value> inputs) {
      return inputs.get(0).type().with(to);
    }

    @Override
    public long @Nullable [] fold(List<Value> inputs) {
      return foldEach(
          inputs,
          operands ->
              operands[0] == Value.UNKNOWN
                  ? Value.UNKNOWN
                  : (long) Constant.of(to, Shape.SCALAR, (double) operands[0]).toInts()[0]);
    }
  }

  /** Applies a function to what is known of the operands at each position. */
  private static long @Nullable [] foldEach(List<Value> inputs, ToLongFunction<long[]> function) {
    if (!inputs.stream().allMatch(input -> Value.isTracked(input.type()))) {
      return null;
    }
    List<long[]> known = inputs.stream().map(Value::knownInts).toList();
    return IntStream.range(0, (int) broadcast(inputs).count())
        .mapToLong(i ->
            function.applyAsLong(
                known.stream().mapToLong(operand -> operand[i % operand.length]).toArray()))
        .toArray();
  }

  private static Shape broadcast(List<Value> inputs) {
    return inputs.stream().map(Value::shape).reduce(Shape.SCALAR, Shape::broadcast);
  }
}
