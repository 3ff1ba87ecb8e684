/* Takes a driver through every call of its headers again and again, with each call that it makes
 * failing in turn. Each failure must be reported, and must leave nothing behind.
 *
 * usage: sweep metal MANNER, or sweep hip|cuda "", which is how dlopen names the program itself */
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../main/c/common/error.h"
#include "faults.h"
#include "gpu_buffer.h"
#include "gpu_kernel.h"
#include "gpu_queue.h"

enum { PAGE = 16384, TOKEN = 77, KERNEL_OFFSET = 256, THREADS = 2 * 3 * 1 * 4 * 1 * 2 };
constexpr int WAIT_SECONDS = 20;

#define WORDS(array) array, sizeof array / sizeof *array
#define H(handle) (intptr_t)(handle)

typedef struct {
  gpu_driver *driver;
  gpu_device *device;
  gpu_buffer *local, *shared;
  gpu_kernel *kernel;
  gpu_queue *queue;
  gpu_recording *recording;
  uint8_t *pages;
} scene;

static int32_t api;
static const char *library;
static sem_t wakes;

static void wake(int64_t token) {
  require(token == TOKEN, "a wake carries its token");
  sem_post(&wakes);
}

static gpu_error *await(gpu_work *work, bool timed) {
  for (int32_t done = 0; !done;) {
    struct timespec deadline = {time(nullptr) + WAIT_SECONDS};
    require(sem_timedwait(&wakes, &deadline) == 0, "work that ends wakes its caller");
    GPU_TRY(gpu_work_poll(work, &done));
  }
  int64_t nanoseconds = 0;
  if (timed) GPU_TRY(gpu_work_nanoseconds(work, &nanoseconds));
  require(!timed || nanoseconds == 2000000, "the time is the stand-in's 2 ms");
  return nullptr;
}

static gpu_error *run(scene *s, const int64_t *words, int32_t count, const char *data, bool timed) {
  gpu_work *work;
  GPU_TRY(gpu_queue_submit(s->queue, words, count, (const uint8_t *)data, strlen(data), timed,
                           TOKEN, &work));
  gpu_error *error = await(work, timed);
  return gpu_first(error, gpu_work_release(work));
}

/* Passes on an injected failure, and otherwise requires this one. */
static gpu_error *expect_refusal(gpu_error *error, int32_t kind, const char *words) {
  require(error, words);
  if (fault_fired()) return error;
  require(gpu_error_kind(error) == kind && strstr(gpu_error_text(error), words), words);
  gpu_error_free(error);
  return nullptr;
}

static gpu_error *open_all(scene *s) {
  GPU_TRY(gpu_driver_load(api, library, &s->driver));
  GPU_TRY(gpu_driver_load_compiler(s->driver, library));
  int32_t count;
  GPU_TRY(gpu_driver_count(s->driver, &count));
  uint8_t name[GPU_NAME_BYTES];
  int64_t facts[GPU_FACT_COUNT];
  GPU_TRY(gpu_driver_describe(s->driver, count - 1, name, facts));
  require(strcmp((char *)name, "Stand-in") == 0 && facts[GPU_MEMORY_BYTES] == 8LL << 30 &&
              facts[GPU_UNIFIED_MEMORY] == 1 && facts[GPU_MAX_GROUP_SIZE] == 1024,
          "the facts are the device's");
  GPU_TRY(gpu_device_open(s->driver, 0, &s->device));
  GPU_TRY(gpu_buffer_allocate(s->device, PAGE, &s->local));
  GPU_TRY(gpu_buffer_share(s->device, s->pages, PAGE, &s->shared));
  GPU_TRY(gpu_kernel_compile(s->device, "void add()", "add", &s->kernel));
  require(gpu_kernel_max_group_size(s->kernel) == 512, "the limit is the kernel's");
  return gpu_queue_new(s->device, &s->queue);
}

static gpu_error *make_mistakes(scene *s) {
  gpu_kernel *kernel;
  gpu_buffer *buffer;
  GPU_TRY(expect_refusal(gpu_kernel_compile(s->device, "#error", "add", &kernel),
                         GPU_INVALID_ARGUMENT, "the log"));
  GPU_TRY(expect_refusal(gpu_kernel_compile(s->device, "void add()", "absent", &kernel),
                         GPU_INVALID_ARGUMENT, "named absent"));
  GPU_TRY(
      expect_refusal(gpu_buffer_allocate(s->device, 1LL << 50, &buffer), GPU_OUT_OF_MEMORY, ""));
  int64_t half_right[] = {GPU_FILL, H(s->shared), 0, PAGE, 0, 1, 99};
  return expect_refusal(run(s, WORDS(half_right), "", false), GPU_INVALID_ARGUMENT, "99 is not");
}

static gpu_error *transfer(scene *s) {
  // clang-format off
  int64_t words[] = {
      GPU_FILL, H(s->local), 0, PAGE, 0x2e2e2e2e, 1,
      GPU_FILL, H(s->local), 1, 2, 0x61616161, 1,
      GPU_FILL, H(s->local), 6, 4, 0x63626362, 2,
      GPU_FILL, H(s->local), 12, 8, 0x67666564, 4,
      GPU_COPY, 0, 1, H(s->local), 21, 3,
      GPU_COPY, H(s->local), 13, H(s->local), 25, 2,
      GPU_COPY, H(s->local), 0, H(s->shared), 0, 28};
  // clang-format on
  GPU_TRY(run(s, WORDS(words), "wxyz", true));
  require(memcmp(s->pages, ".aa...bcbc..defgdefg.xyz.ef.", 28) == 0, "the transfers are right");
  return nullptr;
}

static gpu_error *compute(scene *s) {
  // clang-format off
  int64_t words[] = {
      GPU_COPY, 0, 0, H(s->shared), 0, 4,
      GPU_DISPATCH, H(s->kernel), 2, 3, 1, 4, 1, 2, 3, H(s->shared), KERNEL_OFFSET, 8, 0, -5, 4, 0, 1LL << 40, 8};
  // clang-format on
  if (api == GPU_METAL) {
    GPU_TRY(run(s, WORDS(words), "data", false));
  } else {
    GPU_TRY(gpu_recording_new(s->device, WORDS(words), (const uint8_t *)"data", 4, &s->recording));
    int64_t replay[] = {GPU_REPLAY, H(s->recording)};
    GPU_TRY(run(s, WORDS(replay), "", false));
  }
  const int64_t *out = (int64_t *)(s->pages + KERNEL_OFFSET);
  require(memcmp(s->pages, "data", 4) == 0 && out[THREADS - 1] == (1LL << 40) - 5 + THREADS - 1 &&
              out[THREADS] == 0,
          "the kernel has its grid and its arguments");
  return nullptr;
}

/* The stand-in refuses Xcode, as Metal does when that is not attached. */
static gpu_error *capture(scene *s) {
  gpu_error *refusal = gpu_device_start_capture(s->device, nullptr);
  if (api != GPU_METAL) return expect_refusal(refusal, GPU_UNSUPPORTED, "only Metal");
  GPU_TRY(expect_refusal(refusal, GPU_UNSUPPORTED, "MetalCaptureEnabled"));
  GPU_TRY(gpu_device_start_capture(s->device, "/first.gputrace"));
  gpu_error *nested = gpu_device_start_capture(s->device, "/second.gputrace");
  gpu_error *error = expect_refusal(nested, GPU_INVALID_ARGUMENT, "do not nest");
  return gpu_first(error, gpu_device_stop_capture(s->device));
}

static gpu_error *play(void) {
  scene s = {};
  require(posix_memalign((void **)&s.pages, PAGE, PAGE) == 0, "there is memory");
  memset(s.pages, 0, PAGE);
  gpu_error *error = open_all(&s) ?: make_mistakes(&s) ?: transfer(&s) ?: compute(&s) ?: capture(&s);
  if (s.recording) error = gpu_first(error, gpu_recording_release(s.recording));
  if (s.kernel) error = gpu_first(error, gpu_kernel_release(s.kernel));
  if (s.shared) error = gpu_first(error, gpu_buffer_release(s.shared));
  /* Before the queue, so that the sanitizer sees any work that is still running. */
  free(s.pages);
  if (s.local) error = gpu_first(error, gpu_buffer_release(s.local));
  if (s.queue) error = gpu_first(error, gpu_queue_release(s.queue));
  if (s.device) error = gpu_first(error, gpu_device_close(s.device));
  if (s.driver) gpu_driver_free(s.driver);
  return error;
}

/* Prints the calls that it has failed. */
static void sweep(bool counting) {
  for (int32_t n = 1;; n++) {
    int64_t before = stand_in_live();
    while (sem_trywait(&wakes) == 0) continue;
    fault_arm(n);
    gpu_error *error = play();
    require(!error || fault_fired(), error ? gpu_error_text(error) : "");
    require(error || !fault_fired(), "a failure is reported");
    gpu_error_free(error);
    require(stand_in_live() == before || !counting, "nothing is left behind");
    if (!error) return;
    if (counting) puts(fault_fired());
  }
}

int main(int count, char **arguments) {
  require(count == 3, "there are two arguments");
  api = !strcmp(arguments[1], "metal") ? GPU_METAL
        : !strcmp(arguments[1], "hip") ? GPU_HIP
                                       : GPU_CUDA;
  library = arguments[2];
  stand_in_start(arguments[2]);
  sem_init(&wakes, 0, 0);
  gpu_wake_set(wake);
  /* Foundation fills its caches during the first. */
  sweep(api != GPU_METAL);
  if (api == GPU_METAL) sweep(true);
  return 0;
}
