/* The threads on which the stand-in answers and lets go of inputs. */
#include <Block.h>
#include <pthread.h>
#include <unistd.h>

#import "Behaviour.h"

enum { MAX_WIDTH = 4, WAIT_SECONDS = 20, LATE_MICROSECONDS = 5000 };

typedef struct job {
  struct job *next;
  void (^run)(void);
} job;

typedef struct {
  int width;
  pthread_cond_t filled;
  int started;
  pthread_t threads[MAX_WIDTH];
  job *first;
  job *last;
} queue;

static queue concurrent = {MAX_WIDTH, PTHREAD_COND_INITIALIZER};
static queue serial = {1, PTHREAD_COND_INITIALIZER};
static queue late = {1, PTHREAD_COND_INITIALIZER};
/* No thread serves this one: stand_in_settle empties it. */
static queue parked = {0, PTHREAD_COND_INITIALIZER};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int unfinished;
static int held;
static bool retiring;
static long settlements;
static thread_local bool is_own_thread;

int stand_in_owns_thread(void) { return is_own_thread; }

/* The functions below that do not take the lock are called with it. */

static job *pop(queue *from) {
  job *taken = from->first;
  if (taken) from->first = taken->next;
  return taken;
}

static void *serve(void *argument) {
  queue *served = argument;
  is_own_thread = true;
  pthread_mutex_lock(&lock);
  while (!retiring) {
    job *next = pop(served);
    if (!next) pthread_cond_wait(&served->filled, &lock);
    pthread_mutex_unlock(&lock);
    if (next) {
      @autoreleasepool {
        next->run();
        Block_release(next->run);
      }
      free(next);
    } else if (served == &late) {
      usleep(LATE_MICROSECONDS);
    }
    pthread_mutex_lock(&lock);
    if (next && --unfinished == 0) pthread_cond_broadcast(&changed);
  }
  pthread_mutex_unlock(&lock);
  return nullptr;
}

static void staff(queue *served) {
  for (; !retiring && served->first && served->started < served->width; served->started++) {
    if (pthread_create(&served->threads[served->started], nullptr, serve, served) != 0) abort();
  }
}

/* Threads come and go, as those of a dispatch queue do. GNUstep's caches for them go too. */
static void retire_threads(void) {
  queue *queues[] = {&concurrent, &serial, &late};
  retiring = true;
  for (int q = 0; q < 3; q++) {
    pthread_cond_broadcast(&queues[q]->filled);
    pthread_mutex_unlock(&lock);
    while (queues[q]->started > 0) pthread_join(queues[q]->threads[--queues[q]->started], nullptr);
    pthread_mutex_lock(&lock);
  }
  retiring = false;
  for (int q = 0; q < 3; q++) staff(queues[q]);
}

static void push(queue *onto, job *added) {
  added->next = nullptr;
  *(onto->first ? &onto->last->next : &onto->first) = added;
  onto->last = added;
  if (onto == &parked) {
    held++;
    pthread_cond_broadcast(&changed);
  } else {
    unfinished++;
    staff(onto);
    pthread_cond_signal(&onto->filled);
  }
}

static void submit(queue *onto, void (^run)(void)) {
  job *added = malloc(sizeof *added);
  added->run = Block_copy(run);
  pthread_mutex_lock(&lock);
  push(onto, added);
  pthread_mutex_unlock(&lock);
}

void answer_later(int faults, id (^work)(void), void (^handler)(id result, NSError *error)) {
  void (^run)(void) = ^{
    NSError *error = nil;
    id result = attempt(faults, &error, work);
    handler(result, error);
    if (faults & FAULT_ANSWERS_TWICE) handler(result, error);
  };
  if (faults & FAULT_NEVER_ANSWERS) {
    submit(&parked, run);
  } else if (faults & FAULT_ANSWERS_AT_ONCE) {
    run();
  } else {
    submit(faults & FAULT_SERIAL_HANDLERS ? &serial : &concurrent, run);
  }
}

void maybe_linger(int faults, void (^run)(void)) {
  if (faults & FAULT_KEEPS_INPUTS) {
    submit(&parked, run);
  } else if (faults & FAULT_RELEASES_INPUTS_LATE) {
    submit(&late, run);
  }
}

void maybe_hang(int faults) {
  if (!(faults & FAULT_NEVER_ANSWERS)) return;
  pthread_mutex_lock(&lock);
  held++;
  pthread_cond_broadcast(&changed);
  for (long seen = settlements; seen == settlements;) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

static bool await(bool (^condition)(void)) {
  struct timespec deadline = {time(nullptr) + WAIT_SECONDS};
  while (!condition() && pthread_cond_timedwait(&changed, &lock, &deadline) == 0) continue;
  return condition();
}

int stand_in_settle(void) {
  pthread_mutex_lock(&lock);
  for (job *next = pop(&parked); next; next = pop(&parked)) push(&serial, next);
  held = 0;
  settlements++;
  pthread_cond_broadcast(&changed);
  bool idle = await(^bool {
    return unfinished == 0;
  });
  if (idle) retire_threads();
  pthread_mutex_unlock(&lock);
  return idle;
}

int stand_in_await_held(int32_t count) {
  pthread_mutex_lock(&lock);
  bool reached = await(^bool {
    return held >= count;
  });
  pthread_mutex_unlock(&lock);
  return reached;
}
