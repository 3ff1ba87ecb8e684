#include "layout.h"

bool cml_layout_pack(cml_layout *layout, void *bytes, int64_t element, const int64_t *shape,
                     int32_t rank) {
  int64_t size = cml_element_size(element);
  if (size == 0 || rank < 0 || rank > CML_MAX_RANK) return false;
  layout->bytes = bytes;
  layout->element = (int32_t)element;
  layout->rank = rank;
  int64_t stride = 1;
  for (int32_t axis = rank - 1; axis >= 0; axis--) {
    if (shape[axis] < 0 || __builtin_mul_overflow(size, shape[axis] ?: 1, &size)) return false;
    layout->shape[axis] = shape[axis];
    layout->strides[axis] = stride;
    stride *= shape[axis] ?: 1;
  }
  return true;
}

bool cml_layout_is_packed(const cml_layout *layout) {
  int64_t stride = 1;
  for (int32_t axis = layout->rank - 1; axis >= 0; axis--) {
    if (layout->shape[axis] != 1 && layout->strides[axis] != stride) return false;
    stride *= layout->shape[axis];
  }
  return true;
}

int64_t cml_layout_span(const cml_layout *layout) {
  int64_t last = 0;
  for (int32_t axis = 0; axis < layout->rank; axis++) {
    if (layout->shape[axis] == 0) return 0;
    last += (layout->shape[axis] - 1) * layout->strides[axis];
  }
  return (last + 1) * cml_element_size(layout->element);
}

bool cml_layout_overlaps(const cml_layout *a, const cml_layout *b) {
  uintptr_t a_start = (uintptr_t)a->bytes;
  uintptr_t b_start = (uintptr_t)b->bytes;
  return a_start < b_start + cml_layout_span(b) && b_start < a_start + cml_layout_span(a);
}

static cml_layout squeeze(const cml_layout *layout) {
  cml_layout squeezed = {layout->bytes, layout->element};
  for (int32_t axis = 0; axis < layout->rank; axis++) {
    if (layout->shape[axis] == 1) continue;
    squeezed.shape[squeezed.rank] = layout->shape[axis];
    squeezed.strides[squeezed.rank++] = layout->strides[axis];
  }
  return squeezed;
}

bool cml_layout_same_shape(const cml_layout *a, const cml_layout *b) {
  for (int32_t i = 0, j = 0;; i++, j++) {
    while (i < a->rank && a->shape[i] == 1) i++;
    while (j < b->rank && b->shape[j] == 1) j++;
    if (i == a->rank || j == b->rank) return i == a->rank && j == b->rank;
    if (a->shape[i] != b->shape[j]) return false;
  }
}

static cml_row row_at(const cml_layout *layout, const int64_t *index, int32_t outer_rank) {
  int64_t offset = 0;
  for (int32_t axis = 0; axis < outer_rank; axis++) offset += index[axis] * layout->strides[axis];
  return (cml_row){layout->bytes + offset * cml_element_size(layout->element), layout->element,
                   layout->rank > 0 ? layout->strides[layout->rank - 1] : 1};
}

/* True if stepping along `axis` continues a row of `length` elements. */
static bool continues_row(const cml_layout *layout, int32_t axis, int64_t length) {
  return layout->strides[axis] == length * layout->strides[layout->rank - 1];
}

bool cml_layout_copy(const cml_layout *target, const cml_layout *source) {
  if (cml_layout_span(source) == 0) return true;
  cml_layout to = squeeze(target);
  cml_layout from = squeeze(source);

  /* Rows are made as long as both layouts allow, so two packed arrays take one copy. */
  int32_t outer_rank = from.rank;
  int64_t length = 1;
  while (outer_rank > 0 && continues_row(&to, outer_rank - 1, length) &&
         continues_row(&from, outer_rank - 1, length)) {
    length *= from.shape[--outer_rank];
  }

  int64_t index[CML_MAX_RANK] = {};
  for (;;) {
    if (!cml_row_copy(row_at(&to, index, outer_rank), row_at(&from, index, outer_rank), length)) {
      return false;
    }
    int32_t axis = outer_rank - 1;
    while (axis >= 0 && ++index[axis] == from.shape[axis]) index[axis--] = 0;
    if (axis < 0) return true;
  }
}
