#pragma once

#import <Foundation/Foundation.h>

#include "../../c/common/error.h"

typedef gpu_error * (^metal_step)(void);

/* Runs the step inside an autorelease pool, and turns whatever it throws into an error. Every entry
 * point that sends a message goes through here. */
[[nodiscard]] gpu_error *metal_guard(NS_NOESCAPE metal_step step);

/* Accepts nil, because Metal can fail without saying why. */
[[nodiscard]] gpu_error *metal_reported(int32_t kind, NSError *error);

/* A handle is a structure of objects. These make one with a step that fills in `made`, and release
 * one. */
#define METAL_CREATE(result, ...)                                               \
  ({                                                                            \
    typeof(*result) made = calloc(1, sizeof *made);                             \
    gpu_error *refusal = made ? metal_guard(__VA_ARGS__) : gpu_out_of_memory(); \
    if (!refusal) *result = made;                                               \
    if (refusal && made) gpu_error_free(METAL_RELEASE(made));                   \
    refusal;                                                                    \
  })

#define METAL_RELEASE(handle)                      \
  ({                                               \
    gpu_error *thrown = metal_guard(^gpu_error * { \
      *handle = (typeof(*handle)){};               \
      return nullptr;                              \
    });                                            \
    free(handle);                                  \
    thrown;                                        \
  })
