#include "stream.h"

#include <string.h>

#include "../common/commands.h"
#include "kernel.h"
#include "recording.h"

constexpr int HIP_COPY_BY_ADDRESS = 4;
/* The keys of a launch's list of extras. */
enum { CUDA_END = 0, ARGUMENTS = 1, ARGUMENTS_SIZE = 2, HIP_END = 3 };
/* HIP reads as much as the kernel declares, whatever it is told, and this is the most. */
constexpr size_t MAX_ARGUMENT_BYTES = 4096;

typedef struct {
  const gpu_driver *driver;
  void *stream;
  const staging *data;
} stream_encoder;

static void *address_of(const stream_encoder *to, gpu_place place) {
  return (char *)(place.buffer ? place.buffer->address : to->data->bytes) + place.offset;
}

static gpu_error *encode_fill(void *encoder, const gpu_fill *fill) {
  stream_encoder *to = encoder;
  void *target = address_of(to, fill->target);
  size_t count = (size_t)(fill->bytes / fill->width);
  switch (fill->width) {
    case 1: return CALL(to->driver, fill_8, target, (uint8_t)fill->pattern, count, to->stream);
    case 2: return CALL(to->driver, fill_16, target, (uint16_t)fill->pattern, count, to->stream);
    default: return CALL(to->driver, fill_32, target, (uint32_t)fill->pattern, count, to->stream);
  }
}

static gpu_error *encode_copy(void *encoder, const gpu_copy *copy) {
  stream_encoder *to = encoder;
  void *target = address_of(to, copy->target), *source = address_of(to, copy->source);
  size_t bytes = (size_t)copy->bytes;
  if (to->driver->api == GPU_CUDA) return CALL(to->driver, copy, target, source, bytes, to->stream);
  return CALL(to->driver, copy_of_kind, target, source, bytes, HIP_COPY_BY_ADDRESS, to->stream);
}

/* The arguments go as one block. With a pointer to each, a kernel that declares more than its
 * caller said would make the driver follow a wild one. */
static gpu_error *encode_dispatch(void *encoder, const gpu_dispatch *dispatch) {
  stream_encoder *to = encoder;
  alignas(16) char block[MAX_ARGUMENT_BYTES] = {};
  size_t size = 0;
  for (int64_t i = 0; i < dispatch->count; i++) {
    gpu_argument argument = dispatch->arguments[i];
    int64_t bits = argument.value + (argument.buffer ? (intptr_t)argument.buffer->address : 0);
    size_t width = (size_t)argument.width;
    size = (size + width - 1) / width * width;
    memcpy(block + size, &bits, width);
    size += width;
  }
  /* A HIP graph keeps only as many bytes as it is told of. */
  if (to->driver->api == GPU_HIP) size = sizeof block;
  intptr_t end = to->driver->api == GPU_CUDA ? CUDA_END : HIP_END;
  void *extra[] = {(void *)ARGUMENTS, block, (void *)ARGUMENTS_SIZE, &size, (void *)end};
  const int64_t *groups = dispatch->groups, *threads = dispatch->size;
  return CALL(to->driver, launch, dispatch->kernel->function, groups[0], groups[1], groups[2],
              threads[0], threads[1], threads[2], 0, to->stream, nullptr, extra);
}

static gpu_error *encode_replay(void *encoder, gpu_recording *recording) {
  return recording_launch(recording, ((stream_encoder *)encoder)->stream);
}

gpu_error *stream_encode(const gpu_driver *driver, void *stream, const staging *data,
                         const int64_t *words, int32_t word_count) {
  static const gpu_encoding encoding = {encode_fill, encode_copy, encode_dispatch, encode_replay};
  return gpu_encode(&encoding, &(stream_encoder){driver, stream, data}, words, word_count);
}
