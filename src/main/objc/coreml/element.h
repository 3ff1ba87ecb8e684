/* Element types, and conversion between them. */
#pragma once

#include "cml_value.h"

/* In bytes, or 0 for a code that is not a CML_ELEMENT_. */
int64_t cml_element_size(int64_t element);

/* Elements at a regular distance, which is counted in elements. */
typedef struct {
  char *bytes;
  int32_t element;
  int64_t stride;
} cml_row;

/* False if the target is an integer type and a value is not one of its integers. */
[[nodiscard]] bool cml_row_copy(cml_row target, cml_row source, int64_t count);
