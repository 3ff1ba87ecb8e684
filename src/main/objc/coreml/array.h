/* MLMultiArray, to and from plain memory. `name` is the feature's, for messages. */
#pragma once

#import <CoreML/CoreML.h>

#include "layout.h"
#import "value.h"

typedef cml_error * (^cml_layout_use)(const cml_layout *layout);

/* Wraps the memory without copying it. The array holds the loan until its deallocator runs. */
[[nodiscard]] cml_error *cml_array_lend(const cml_layout *layout, cml_loan *loan,
                                        MLMultiArray *__strong *array);

/* The layout is the one that the array has now, and is valid only inside `use`. */
[[nodiscard]] cml_error *cml_array_read(MLMultiArray *array, const char *name,
                                        NS_NOESCAPE cml_layout_use use);

[[nodiscard]] cml_error *cml_array_write(MLMultiArray *array, const char *name,
                                         const cml_layout *source);

/* Padding too: a kernel that reads it would turn a stray infinity into NaN. */
[[nodiscard]] cml_error *cml_array_zero(MLMultiArray *array, const char *name);

/* Checks the shapes, then copies and converts. */
[[nodiscard]] cml_error *cml_array_copy(const cml_layout *target, const cml_layout *source,
                                        const char *name);

/* The layout of an array value's own bytes. */
[[nodiscard]] cml_error *cml_array_layout_of(const cml_value *value, cml_layout *layout);

/* Fills the value with a packed copy, of type `element` if that is a CML_ELEMENT_. */
[[nodiscard]] cml_error *cml_array_pack(const cml_layout *source, int32_t element,
                                        cml_value *value);

/* As cml_array_pack, but the value keeps the array itself if that is already as wanted. */
[[nodiscard]] cml_error *cml_array_capture(MLMultiArray *array, int32_t element, cml_value *value);
