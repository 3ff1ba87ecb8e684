/* The words of gpu_queue.h, as structures. */
#pragma once

#include "gpu_buffer.h"
#include "gpu_kernel.h"
#include "gpu_queue.h"

typedef struct {
  const gpu_buffer *buffer;
  int64_t offset;
} gpu_place;

typedef struct {
  gpu_place target;
  int64_t bytes, pattern, width;
} gpu_fill;

typedef struct {
  gpu_place source, target;
  int64_t bytes;
} gpu_copy;

typedef struct {
  const gpu_buffer *buffer;
  int64_t value, width;
} gpu_argument;

typedef struct {
  const gpu_kernel *kernel;
  int64_t groups[3], size[3], count;
  gpu_argument arguments[];
} gpu_dispatch;

/* What a driver does with each command. */
typedef struct {
  gpu_error *(*fill)(void *encoder, const gpu_fill *fill);
  gpu_error *(*copy)(void *encoder, const gpu_copy *copy);
  gpu_error *(*dispatch)(void *encoder, const gpu_dispatch *dispatch);
  gpu_error *(*replay)(void *encoder, gpu_recording *recording);
} gpu_encoding;

/* Stops at the first failure. */
[[nodiscard]] gpu_error *gpu_encode(const gpu_encoding *encoding, void *encoder,
                                    const int64_t *words, int32_t word_count);
