#include "recording.h"

#include <pthread.h>
#include <stdlib.h>

#include "stream.h"

/* A capture in this mode forbids nothing on other threads. */
constexpr int CAPTURE_RELAXED = 2;

struct gpu_recording {
  const gpu_device *device;
  staging data;
  void *executable;
  /* Neither vendor's graphs are thread-safe. */
  pthread_mutex_t launching;
};

static gpu_error *capture(gpu_recording *recording, void *stream, const int64_t *words,
                          int32_t word_count) {
  const gpu_driver *driver = recording->device->driver;
  GPU_TRY(CALL(driver, capture_begin, stream, CAPTURE_RELAXED));
  gpu_error *error = stream_encode(driver, stream, &recording->data, words, word_count);
  void *graph = nullptr;
  error = gpu_first(error, CALL(driver, capture_end, stream, &graph));
  error = error ?: CALL(driver, graph_instantiate, &recording->executable, graph, 0);
  DESTROY(error, driver, graph_destroy, graph);
  return error;
}

static gpu_error *build(gpu_recording *recording, const int64_t *words, int32_t word_count,
                        const uint8_t *data, int32_t data_bytes) {
  const gpu_driver *driver = recording->device->driver;
  GPU_TRY(staging_fill(driver, &recording->data, data, (size_t)data_bytes));
  void *stream;
  GPU_TRY(CALL(driver, stream_create, &stream, NON_BLOCKING));
  gpu_error *error = capture(recording, stream, words, word_count);
  return gpu_first(error, CALL(driver, stream_destroy, stream));
}

gpu_error *gpu_recording_new(gpu_device *device, const int64_t *words, int32_t word_count,
                             const uint8_t *data, int32_t data_bytes, gpu_recording **recording) {
  gpu_recording *made = malloc(sizeof *made);
  if (!made) return gpu_out_of_memory();
  *made = (gpu_recording){.device = device, .launching = PTHREAD_MUTEX_INITIALIZER};
  gpu_error *error = ON_DEVICE(device, build(made, words, word_count, data, data_bytes));
  if (error) return gpu_first(error, gpu_recording_release(made));
  *recording = made;
  return nullptr;
}

gpu_error *recording_launch(gpu_recording *recording, void *stream) {
  pthread_mutex_lock(&recording->launching);
  gpu_error *error =
      CALL(recording->device->driver, executable_launch, recording->executable, stream);
  pthread_mutex_unlock(&recording->launching);
  return error;
}

static gpu_error *destroy(gpu_recording *recording) {
  const gpu_driver *driver = recording->device->driver;
  gpu_error *error = nullptr;
  DESTROY(error, driver, executable_destroy, recording->executable);
  return gpu_first(error, staging_empty(driver, &recording->data));
}

gpu_error *gpu_recording_release(gpu_recording *recording) {
  gpu_error *error = RELEASE_ON_DEVICE(recording->device, destroy(recording));
  free(recording);
  return error;
}
