/* What the bridge is measured against: the same Core ML calls, as an Objective-C program makes
 * them. */
#pragma once

#include <stdint.h>

/* Predicts `count` times, one after another, with a model from x to y, both float32[2, 3]. Returns
 * the nanoseconds that the predictions took, or -1 if one failed or ignored its backing. */
int64_t time_plain_predictions(const void *specification, int64_t size, int32_t count,
                               bool with_handler);
