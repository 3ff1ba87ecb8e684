/* Where the elements of an array lie in memory. */
#pragma once

#include "element.h"

typedef struct {
  char *bytes;
  int32_t element;
  int32_t rank;
  int64_t shape[CML_MAX_RANK];
  /* In elements. Never negative. */
  int64_t strides[CML_MAX_RANK];
} cml_layout;

/* Row-major, without padding. False for an unknown element type, a rank above CML_MAX_RANK, a
 * negative dimension, or a size that overflows. */
[[nodiscard]] bool cml_layout_pack(cml_layout *layout, void *bytes, int64_t element,
                                   const int64_t *shape, int32_t rank);

bool cml_layout_is_packed(const cml_layout *layout);

/* The bytes from the first element to the end of the last, with the padding between them. */
int64_t cml_layout_span(const cml_layout *layout);

bool cml_layout_overlaps(const cml_layout *a, const cml_layout *b);

/* Ignores dimensions of 1, which Core ML adds to the outputs of older networks. */
bool cml_layout_same_shape(const cml_layout *a, const cml_layout *b);

/* Copies row by row between layouts of the same shape that do not overlap. Fails as cml_row_copy
 * does. */
[[nodiscard]] bool cml_layout_copy(const cml_layout *target, const cml_layout *source);
