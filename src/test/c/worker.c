#include "worker.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Long enough for a caller that wrongly frees what a job uses to have done so. */
constexpr int DELAY_MICROSECONDS = 300;

typedef struct entry {
  struct entry *next;
  void (*run)(void *job);
  void *job;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static entry *first, *last;
static long added, finished;

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    bool was_idle = !first;
    while (!first) pthread_cond_wait(&changed, &lock);
    entry *next = first;
    first = next->next;
    pthread_mutex_unlock(&lock);
    if (was_idle) usleep(DELAY_MICROSECONDS);
    next->run(next->job);
    pthread_mutex_lock(&lock);
    free(next);
    finished++;
    pthread_cond_broadcast(&changed);
  }
  return nullptr;
}

void worker_add(void (*run)(void *job), void *job) {
  entry *made = malloc(sizeof *made);
  *made = (entry){nullptr, run, job};
  pthread_mutex_lock(&lock);
  pthread_t thread;
  if (added++ == 0 && pthread_create(&thread, nullptr, serve, nullptr) != 0) abort();
  *(first ? &last->next : &first) = made;
  last = made;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

void worker_drain(void) {
  pthread_mutex_lock(&lock);
  for (long goal = added; finished < goal;) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}
