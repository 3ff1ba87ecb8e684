package io.github.coreml4j.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.coreml4j.testing.Fixtures;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;

class TeamTest {
  @Test
  void everyTaskRunsOnceAndNoMemberRunsTwoAtATime() {
    Random random = new Random(1);
    AtomicIntegerArray busy = new AtomicIntegerArray(4);
    try (Team team = new Team("test", 4)) {
      for (int round = 0; round < 5_000; round++) {
        int[] runs = new int[random.nextInt(10)];
        team.run(
            runs.length,
            (task, member) -> {
              assertThat(busy.getAndSet(member, 1)).isZero();
              runs[task]++;
              busy.set(member, 0);
            });
        assertThat(Arrays.stream(runs).allMatch(count -> count == 1)).isTrue();
        if (round % 100 == 0) {
          team.rest();
        }
      }
    }
  }

  @Test
  void aSleepingHelperWakesForWorkAndEndsWithTheTeam() throws InterruptedException {
    Thread[] members = new Thread[2];
    try (Team team = new Team("test", 2)) {
      for (int round = 0; round < 3; round++) {
        Phaser both = new Phaser(2);
        team.run(
            2,
            (task, member) -> {
              members[member] = Thread.currentThread();
              both.arrive();
              Fixtures.collectUntil(() -> both.getPhase() > 0);
            });
        Fixtures.collectUntil(() -> members[1].getState() == Thread.State.WAITING);
      }
    }
    members[1].join(Fixtures.PATIENCE.toMillis());

    assertThat(members[0]).isSameAs(Thread.currentThread());
    assertThat(members[1].isAlive()).isFalse();
  }

  @Test
  void aFailureComesOutOnlyOnceEveryTaskHasEnded() {
    AtomicInteger ended = new AtomicInteger();
    try (Team team = new Team("test", 3)) {
      assertThatThrownBy(() ->
              team.run(
                  9,
                  (task, member) -> {
                    ended.incrementAndGet();
                    if (task == 4) {
                      throw new IllegalStateException("the fifth");
                    }
                  }))
          .hasMessage("the fifth");
      assertThat(ended).hasValue(9);
    }
  }
}
