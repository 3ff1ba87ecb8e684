#include <pthread.h>
#include <stdlib.h>

#include "../common/wake.h"
#include "stream.h"

enum { WITH_TIMING = 0, WITHOUT_TIMING = 2, NOT_READY = 600 };
/* The most pinned memory that a queue's idle work keeps. */
constexpr size_t MAX_IDLE_STAGING_BYTES = 64 << 20;

struct gpu_queue {
  const gpu_device *device;
  void *stream;
  /* Runs the host callbacks. On the main stream, each would hold up the work behind it. */
  void *wakes;
  /* Released work is used again, with its events and its pinned memory. */
  pthread_mutex_t idling;
  gpu_work *idle;
  size_t idle_staging_bytes;
};

struct gpu_work {
  gpu_queue *queue;
  gpu_work *next_idle;
  staging data;
  void *done;
  /* Made when they are first needed. */
  void *started, *ended;
};

static gpu_error *create_streams(gpu_queue *queue) {
  GPU_TRY(CALL(queue->device->driver, stream_create, &queue->stream, NON_BLOCKING));
  return CALL(queue->device->driver, stream_create, &queue->wakes, NON_BLOCKING);
}

gpu_error *gpu_queue_new(gpu_device *device, gpu_queue **queue) {
  gpu_queue *made = malloc(sizeof *made);
  if (!made) return gpu_out_of_memory();
  *made = (gpu_queue){.device = device, .idling = PTHREAD_MUTEX_INITIALIZER};
  gpu_error *error = ON_DEVICE(device, create_streams(made));
  if (error) return gpu_first(error, gpu_queue_release(made));
  *queue = made;
  return nullptr;
}

static gpu_work *take_work(gpu_queue *queue) {
  pthread_mutex_lock(&queue->idling);
  gpu_work *work = queue->idle;
  if (work) {
    queue->idle = work->next_idle;
    queue->idle_staging_bytes -= work->data.capacity;
  }
  pthread_mutex_unlock(&queue->idling);
  if (!work && (work = calloc(1, sizeof *work))) work->queue = queue;
  return work;
}

static gpu_error *mark(const gpu_queue *queue, void **event, unsigned flags) {
  const gpu_driver *driver = queue->device->driver;
  if (!*event) GPU_TRY(CALL(driver, event_create, event, flags));
  return CALL(driver, event_record, *event, queue->stream);
}

static void wake(void *token) { gpu_wake_up((intptr_t)token); }

static gpu_error *start(gpu_work *work, const int64_t *words, int32_t word_count, bool timed,
                        int64_t token) {
  const gpu_queue *queue = work->queue;
  const gpu_driver *driver = queue->device->driver;
  if (timed) GPU_TRY(mark(queue, &work->started, WITH_TIMING));
  GPU_TRY(stream_encode(driver, queue->stream, &work->data, words, word_count));
  if (timed) GPU_TRY(mark(queue, &work->ended, WITH_TIMING));
  GPU_TRY(mark(queue, &work->done, WITHOUT_TIMING));
  GPU_TRY(CALL(driver, stream_wait, queue->wakes, work->done, 0));
  return CALL(driver, stream_call, queue->wakes, wake, (void *)(intptr_t)token);
}

/* The caller of a call that failed may free the buffers at once. */
static gpu_error *drain_after(gpu_error *error, const gpu_queue *queue) {
  if (!error) return nullptr;
  return gpu_first(error, CALL(queue->device->driver, stream_synchronize, queue->stream));
}

gpu_error *gpu_queue_submit(gpu_queue *queue, const int64_t *words, int32_t word_count,
                            const uint8_t *data, int32_t data_bytes, int32_t timed, int64_t token,
                            gpu_work **work) {
  gpu_work *taken = take_work(queue);
  if (!taken) return gpu_out_of_memory();
  const gpu_device *device = queue->device;
  gpu_error *error =
      ON_DEVICE(device, staging_fill(device->driver, &taken->data, data, (size_t)data_bytes)
                            ?: drain_after(start(taken, words, word_count, timed, token), queue));
  if (error) return gpu_first(error, gpu_work_release(taken));
  *work = taken;
  return nullptr;
}

static gpu_error *query(const gpu_work *work, int32_t *done) {
  const gpu_driver *driver = work->queue->device->driver;
  int code = driver->functions.event_query.call(work->done);
  *done = code == 0;
  return driver_outcome(driver, driver->functions.event_query.name, code == NOT_READY ? 0 : code);
}

gpu_error *gpu_work_poll(gpu_work *work, int32_t *done) {
  return drain_after(ON_DEVICE(work->queue->device, query(work, done)), work->queue);
}

gpu_error *gpu_work_nanoseconds(gpu_work *work, int64_t *nanoseconds) {
  const gpu_device *device = work->queue->device;
  float milliseconds;
  GPU_TRY(ON_DEVICE(
      device, CALL(device->driver, event_elapsed, &milliseconds, work->started, work->ended)));
  *nanoseconds = (int64_t)(milliseconds * 1e6);
  return nullptr;
}

static gpu_error *destroy_work(gpu_work *work) {
  const gpu_driver *driver = work->queue->device->driver;
  gpu_error *error = staging_empty(driver, &work->data);
  DESTROY(error, driver, event_destroy, work->done);
  DESTROY(error, driver, event_destroy, work->started);
  DESTROY(error, driver, event_destroy, work->ended);
  free(work);
  return error;
}

gpu_error *gpu_work_release(gpu_work *work) {
  gpu_queue *queue = work->queue;
  pthread_mutex_lock(&queue->idling);
  bool fits = queue->idle_staging_bytes + work->data.capacity <= MAX_IDLE_STAGING_BYTES;
  if (fits) {
    work->next_idle = queue->idle;
    queue->idle = work;
    queue->idle_staging_bytes += work->data.capacity;
  }
  pthread_mutex_unlock(&queue->idling);
  return fits ? nullptr : RELEASE_ON_DEVICE(queue->device, destroy_work(work));
}

static gpu_error *destroy_queue(gpu_queue *queue) {
  const gpu_driver *driver = queue->device->driver;
  /* So that no callback outlives the queue. */
  gpu_error *error = queue->wakes ? CALL(driver, stream_synchronize, queue->wakes) : nullptr;
  while (queue->idle) error = gpu_first(error, destroy_work(take_work(queue)));
  DESTROY(error, driver, stream_destroy, queue->wakes);
  DESTROY(error, driver, stream_destroy, queue->stream);
  return error;
}

gpu_error *gpu_queue_release(gpu_queue *queue) {
  gpu_error *error = RELEASE_ON_DEVICE(queue->device, destroy_queue(queue));
  free(queue);
  return error;
}
