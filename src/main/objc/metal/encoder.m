/* Commands run in order without barriers: a compute encoder is serial by default, and Metal tracks
 * the buffers that encoders and command buffers have in common. */
#import "encoder.h"

#include "../../c/common/commands.h"

/* On a Mac, a blit's offsets and size must be multiples of this. */
constexpr int BLIT_ALIGNMENT = 4;
enum { TRANSFER_GROUP_SIZE = 64, MAX_TRANSFER_GROUPS = 4096 };

#define METAL_SOURCE(...) #__VA_ARGS__
static const char TRANSFERS[] =
#include "transfers.h"
    ;

typedef struct {
  const gpu_device *device;
  id<MTLCommandBuffer> commands;
  id<MTLBuffer> data;
  /* At most one is open. */
  id<MTLBlitCommandEncoder> blit;
  id<MTLComputeCommandEncoder> compute;
} metal_encoder;

gpu_error *metal_compile_transfers(gpu_device *device) {
  GPU_TRY(metal_compile(device->metal, TRANSFERS, "fill_range", &device->fill));
  return metal_compile(device->metal, TRANSFERS, "copy_range", &device->copy);
}

static void end_encoding(metal_encoder *to) {
  [to->blit endEncoding];
  [to->compute endEncoding];
  to->blit = nil;
  to->compute = nil;
}

static gpu_error *require(id encoder) {
  return encoder ? nullptr : gpu_fail(GPU_OUT_OF_MEMORY, 0, "Metal made no command encoder");
}

static gpu_error *begin_blit(metal_encoder *to) {
  if (to->blit) return nullptr;
  end_encoding(to);
  return require(to->blit = [to->commands blitCommandEncoder]);
}

static gpu_error *begin_compute(metal_encoder *to, id<MTLComputePipelineState> pipeline) {
  if (!to->compute) {
    end_encoding(to);
    GPU_TRY(require(to->compute = [to->commands computeCommandEncoder]));
  }
  [to->compute setComputePipelineState:pipeline];
  return nullptr;
}

static void dispatch_transfer(metal_encoder *to, gpu_place target, int64_t bytes, int64_t third) {
  int64_t numbers[] = {target.offset, bytes, third};
  [to->compute setBuffer:target.buffer->metal offset:0 atIndex:0];
  [to->compute setBytes:numbers length:sizeof numbers atIndex:1];
  int64_t groups = (bytes + TRANSFER_GROUP_SIZE - 1) / TRANSFER_GROUP_SIZE;
  if (groups > MAX_TRANSFER_GROUPS) groups = MAX_TRANSFER_GROUPS;
  [to->compute dispatchThreadgroups:(MTLSize){groups, 1, 1}
              threadsPerThreadgroup:(MTLSize){TRANSFER_GROUP_SIZE, 1, 1}];
}

static gpu_error *encode_fill(void *encoder, const gpu_fill *fill) {
  metal_encoder *to = encoder;
  uint8_t byte = (uint8_t)fill->pattern;
  if (fill->pattern == byte * 0x01010101LL &&
      (fill->target.offset | fill->bytes) % BLIT_ALIGNMENT == 0) {
    GPU_TRY(begin_blit(to));
    [to->blit fillBuffer:fill->target.buffer->metal
                   range:(NSRange){fill->target.offset, fill->bytes}
                   value:byte];
  } else {
    GPU_TRY(begin_compute(to, to->device->fill));
    dispatch_transfer(to, fill->target, fill->bytes, fill->pattern);
  }
  return nullptr;
}

static gpu_error *encode_copy(void *encoder, const gpu_copy *copy) {
  metal_encoder *to = encoder;
  id<MTLBuffer> source = copy->source.buffer ? copy->source.buffer->metal : to->data;
  if ((copy->source.offset | copy->target.offset | copy->bytes) % BLIT_ALIGNMENT == 0) {
    GPU_TRY(begin_blit(to));
    [to->blit copyFromBuffer:source sourceOffset:copy->source.offset
                    toBuffer:copy->target.buffer->metal
           destinationOffset:copy->target.offset
                        size:copy->bytes];
  } else {
    GPU_TRY(begin_compute(to, to->device->copy));
    [to->compute setBuffer:source offset:0 atIndex:2];
    dispatch_transfer(to, copy->target, copy->bytes, copy->source.offset);
  }
  return nullptr;
}

static MTLSize size_of(const int64_t *sides) { return (MTLSize){sides[0], sides[1], sides[2]}; }

static gpu_error *encode_dispatch(void *encoder, const gpu_dispatch *dispatch) {
  metal_encoder *to = encoder;
  GPU_TRY(begin_compute(to, dispatch->kernel->pipeline));
  for (int64_t i = 0; i < dispatch->count; i++) {
    const gpu_argument *argument = &dispatch->arguments[i];
    if (argument->buffer) {
      [to->compute setBuffer:argument->buffer->metal offset:argument->value atIndex:i];
    } else {
      [to->compute setBytes:&argument->value length:argument->width atIndex:i];
    }
  }
  [to->compute dispatchThreadgroups:size_of(dispatch->groups)
              threadsPerThreadgroup:size_of(dispatch->size)];
  return nullptr;
}

static gpu_error *no_recordings(void) {
  return gpu_fail(GPU_UNSUPPORTED, 0, "a Metal command buffer runs only once");
}

static gpu_error *encode_replay(void *encoder, gpu_recording *recording) { return no_recordings(); }

gpu_error *gpu_recording_new(gpu_device *device, const int64_t *words, int32_t word_count,
                             const uint8_t *data, int32_t data_bytes, gpu_recording **recording) {
  return no_recordings();
}

gpu_error *gpu_recording_release(gpu_recording *recording) { return no_recordings(); }

gpu_error *metal_encode(const gpu_device *device, id<MTLCommandBuffer> commands,
                        const int64_t *words, int32_t word_count, id<MTLBuffer> data) {
  static const gpu_encoding encoding = {encode_fill, encode_copy, encode_dispatch, encode_replay};
  metal_encoder encoder = {device, commands, data};
  metal_encoder *to = &encoder;
  /* Metal aborts if an encoder is released while open, so an exception stops here. */
  gpu_error *error = metal_guard(^{
    return gpu_encode(&encoding, to, words, word_count);
  });
  return gpu_first(error, metal_guard(^gpu_error * {
                     end_encoding(to);
                     return nullptr;
                   }));
}
