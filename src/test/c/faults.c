#include "faults.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int countdown;
static _Atomic(const char *) fired;

void fault_arm(int32_t n) {
  fired = nullptr;
  countdown = n;
}

bool fault_due(const char *call) {
  if (--countdown != 0) return false;
  fired = call;
  return true;
}

const char *fault_fired(void) { return fired; }

void require(bool kept, const char *rule) {
  if (kept) return;
  fprintf(stderr, "Broken, after a fault in %s: %s\n", fault_fired() ?: "nothing", rule);
  abort();
}

void run_test_kernel(int64_t *out, int32_t a, int64_t b, size_t threads) {
  for (size_t i = 0; i < threads; i++) out[i] = a + b + (int64_t)i;
}

/* The drivers are compiled to call these in place of the C library's. */
void *faulty_malloc(size_t size) { return fault_due("malloc") ? nullptr : malloc(size); }

void *faulty_calloc(size_t count, size_t size) {
  return fault_due("calloc") ? nullptr : calloc(count, size);
}
