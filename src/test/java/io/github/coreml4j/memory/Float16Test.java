package io.github.coreml4j.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class Float16Test {
  private static final int INFINITY = 0x7c00;
  private static final int SIGN = 0x8000;

  /** A float cannot tell the doubles on either side of a tie from the tie. */
  @Test
  void doublesRoundOnceAtEveryTie() {
    for (int below = 0; below < INFINITY; below++) {
      int above = below + 1;
      double tie = above == INFINITY ? 65520 : (exactly(below) + exactly(above)) / 2;
      assertRounds(exactly(below), below);
      assertRounds(Math.nextDown(tie), below);
      assertRounds(tie, below % 2 == 0 ? below : above);
      assertRounds(Math.nextUp(tie), above);
    }
  }

  @Test
  void whatNoFloatHoldsBecomesZeroOrInfinite() {
    assertRounds(Double.MIN_VALUE, 0);
    assertRounds(Double.MAX_VALUE, INFINITY);
    assertRounds(Double.POSITIVE_INFINITY, INFINITY);
  }

  @Test
  void aNanStaysOneWhateverItsBits() {
    for (long bits : new long[] {0x7ff0_0000_0000_0001L, 0x7ff8L << 48, -1}) {
      assertThat(exactly(Float16.fromDouble(Double.longBitsToDouble(bits)))).isNaN();
    }
  }

  private static double exactly(int half) {
    return Float.float16ToFloat((short) half);
  }

  private static void assertRounds(double value, int half) {
    assertThat(Float16.fromDouble(value)).as("%s", value).isEqualTo((short) half);
    assertThat(Float16.fromDouble(-value)).as("%s", -value).isEqualTo((short) (half | SIGN));
  }
}
