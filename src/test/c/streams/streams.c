/* Streams, events and graphs. All streams share one worker, so a wait for an event is always met.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "../worker.h"
#include "vendor.h"

enum { MAX_NODES = 256, NON_BLOCKING = 1, WITHOUT_TIMING = 2 };

typedef struct {
  unsigned flags;
  atomic_int pending;
} event;

typedef struct {
  int64_t *out;
  int32_t a;
  int64_t b;
} kernel_arguments;

typedef struct {
  enum { COPY, FILL, LAUNCH, RECORD, CALL } kind;
  void *target;
  const void *source;
  size_t count, width;
  unsigned pattern;
  kernel_arguments arguments;
  void (*function)(void *);
} node;

typedef struct {
  int count;
  node nodes[MAX_NODES];
} graph;

typedef struct {
  graph *capturing;
} stream;

static atomic_int device_lost;

void lose_device(int code) { device_lost = code; }

static void run(void *job) {
  node *n = job;
  switch (n->kind) {
    case COPY: memcpy(n->target, n->source, n->count); break;
    case FILL:
      for (size_t i = 0; i < n->count; i++) memcpy(n->target + i * n->width, &n->pattern, n->width);
      break;
    case LAUNCH: run_test_kernel(n->arguments.out, n->arguments.a, n->arguments.b, n->count); break;
    case RECORD: ((event *)n->target)->pending--; break;
    case CALL:
      if (!device_lost) n->function(n->target);
  }
  free(n);
}

static int add(stream *to, node n) {
  if (to->capturing) {
    require(to->capturing->count < MAX_NODES, "a graph fits the stand-in");
    to->capturing->nodes[to->capturing->count++] = n;
  } else {
    worker_add(run, memcpy(malloc(sizeof n), &n, sizeof n));
  }
  return 0;
}

BOTH(cuStreamCreate, hipStreamCreateWithFlags, stream **made, unsigned flags) {
  NEEDS_CONTEXT;
  require(flags == NON_BLOCKING, "a stream does not wait for the default one");
  *made = object_new(sizeof(stream));
  return 0;
}

BOTH(cuStreamDestroy_v2, hipStreamDestroy, stream *old) {
  require(!old->capturing, "a capture ends before its stream");
  object_free(old);
  return OUTCOME;
}

BOTH(cuStreamSynchronize, hipStreamSynchronize, stream *awaited) {
  worker_drain();
  return OUTCOME;
}

BOTH(cuStreamWaitEvent, hipStreamWaitEvent, stream *on, event *awaited, unsigned flags) {
  return OUTCOME;
}

BOTH(cuLaunchHostFunc, hipLaunchHostFunc, stream *on, void (*function)(void *), void *argument) {
  NEEDS_CONTEXT;
  return add(on, (node){CALL, argument, .function = function});
}

int cuMemcpyAsync(void *target, const void *source, size_t bytes, stream *on) {
  NEEDS_CONTEXT;
  return add(on, (node){COPY, target, source, bytes});
}

int hipMemcpyAsync(void *target, const void *source, size_t bytes, int kind, stream *on) {
  return kind == 4 ? cuMemcpyAsync(target, source, bytes, on) : INVALID_VALUE;
}

#define MEMSET(bits)                                                                        \
  BOTH(cuMemsetD##bits##Async, hipMemsetD##bits##Async, void *target, uint##bits##_t value, \
       size_t count, stream *on) {                                                          \
    NEEDS_CONTEXT;                                                                          \
    if ((uintptr_t)target % sizeof value) return INVALID_VALUE;                             \
    return add(on, (node){FILL, target, nullptr, count, sizeof value, value});              \
  }

MEMSET(8)
MEMSET(16)
MEMSET(32)

static int launch(size_t threads, stream *on, void **extra, intptr_t end, size_t bytes) {
  require(extra[0] == (void *)1 && extra[2] == (void *)2 && extra[4] == (void *)end,
          "the extras have the vendor's keys");
  if (*(size_t *)extra[3] != bytes) return INVALID_VALUE;
  return add(on, (node){LAUNCH, .count = threads, .arguments = *(kernel_arguments *)extra[1]});
}

#define LAUNCHER(name, end, bytes)                                                               \
  int name(void *function, unsigned x, unsigned y, unsigned z, unsigned size_x, unsigned size_y, \
           unsigned size_z, unsigned shared, stream *on, void **parameters, void **extra) {      \
    NEEDS_CONTEXT;                                                                               \
    return launch((size_t)x * y * z * size_x * size_y * size_z, on, extra, end, bytes);          \
  }

LAUNCHER(cuLaunchKernel, 0, sizeof(kernel_arguments))
/* HIP does not compare the size with the kernel's, so only the most that one may read is safe. */
LAUNCHER(hipModuleLaunchKernel, 3, 4096)

BOTH(cuEventCreate, hipEventCreateWithFlags, event **made, unsigned flags) {
  NEEDS_CONTEXT;
  *made = object_new(sizeof(event));
  (*made)->flags = flags;
  return 0;
}

BOTH(cuEventDestroy_v2, hipEventDestroy, event *old) {
  object_free(old);
  return OUTCOME;
}

BOTH(cuEventRecord, hipEventRecord, event *marked, stream *on) {
  NEEDS_CONTEXT;
  marked->pending++;
  return add(on, (node){RECORD, marked});
}

BOTH(cuEventQuery, hipEventQuery, event *asked) {
  NEEDS_CONTEXT;
  return device_lost ?: asked->pending ? NOT_READY : 0;
}

BOTH(cuEventElapsedTime, hipEventElapsedTime, float *milliseconds, event *start, event *end) {
  NEEDS_CONTEXT;
  if ((start->flags | end->flags) & WITHOUT_TIMING) return INVALID_VALUE;
  *milliseconds = 2;
  return start->pending || end->pending ? NOT_READY : 0;
}

BOTH(cuStreamBeginCapture_v2, hipStreamBeginCapture, stream *on, int mode) {
  NEEDS_CONTEXT;
  on->capturing = object_new(sizeof(graph));
  return 0;
}

BOTH(cuStreamEndCapture, hipStreamEndCapture, stream *on, graph **captured) {
  int outcome = OUTCOME;
  *captured = outcome ? nullptr : on->capturing;
  if (outcome) object_free(on->capturing);
  on->capturing = nullptr;
  return outcome;
}

BOTH(cuGraphDestroy, hipGraphDestroy, graph *old) {
  object_free(old);
  return OUTCOME;
}

BOTH(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, graph **made, graph *from,
     unsigned long long flags) {
  NEEDS_CONTEXT;
  *made = memcpy(object_new(sizeof *from), from, sizeof *from);
  return 0;
}

BOTH(cuGraphLaunch, hipGraphLaunch, graph *executable, stream *on) {
  NEEDS_CONTEXT;
  for (int i = 0; i < executable->count; i++) add(on, executable->nodes[i]);
  return 0;
}

BOTH(cuGraphExecDestroy, hipGraphExecDestroy, graph *old) {
  object_free(old);
  return OUTCOME;
}
