#include "commands.h"

#include "error.h"

static_assert(sizeof(void *) == sizeof(int64_t), "a handle is one word");

gpu_error *gpu_encode(const gpu_encoding *encoding, void *encoder, const int64_t *words,
                      int32_t word_count) {
  for (const int64_t *next = words; next < words + word_count;) {
    int64_t code = *next++;
    if (code == GPU_FILL) {
      const gpu_fill *fill = (const gpu_fill *)next;
      GPU_TRY(encoding->fill(encoder, fill));
      next = (const int64_t *)(fill + 1);
    } else if (code == GPU_COPY) {
      const gpu_copy *copy = (const gpu_copy *)next;
      GPU_TRY(encoding->copy(encoder, copy));
      next = (const int64_t *)(copy + 1);
    } else if (code == GPU_DISPATCH) {
      const gpu_dispatch *dispatch = (const gpu_dispatch *)next;
      GPU_TRY(encoding->dispatch(encoder, dispatch));
      next = (const int64_t *)(dispatch->arguments + dispatch->count);
    } else if (code == GPU_REPLAY) {
      GPU_TRY(encoding->replay(encoder, (gpu_recording *)*next++));
    } else {
      return gpu_fail(GPU_INVALID_ARGUMENT, 0, "%lld is not a command's code", (long long)code);
    }
  }
  return nullptr;
}
