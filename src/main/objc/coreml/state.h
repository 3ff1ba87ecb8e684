#pragma once

#import <CoreML/CoreML.h>

#include "cml_state.h"
#import "error.h"

/* Gives nil for a NULL state. */
[[nodiscard]] cml_error *cml_state_buffers(const cml_state *state, MLState * __strong * buffers);
