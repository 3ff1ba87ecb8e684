#pragma once

#import <Foundation/Foundation.h>

#include "cml_error.h"

typedef cml_error * (^cml_step)(void);

/* Runs the step inside an autorelease pool, and turns whatever it throws into an error. Every entry
 * point and every handler that sends a message goes through here. */
[[nodiscard]] cml_error *cml_guard(NS_NOESCAPE cml_step step);

/* None of these returns NULL. */
[[nodiscard]] cml_error *cml_error_new(int32_t kind, NSString *text);
[[nodiscard]] cml_error *cml_error_out_of_memory(void);
/* Accepts nil, because Core ML can fail without saying why. */
[[nodiscard]] cml_error *cml_error_reported(NSError *error);

#define CML_FAIL(kind, ...) cml_error_new(kind, [NSString stringWithFormat:__VA_ARGS__])

#define CML_TRY(call)            \
  do {                           \
    cml_error *failure = (call); \
    if (failure) return failure; \
  } while (0)
