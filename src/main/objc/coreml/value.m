#import "value.h"

#include <stdlib.h>
#include <string.h>

/* Core ML can share page-aligned memory with the GPU. Pages on Apple silicon are this large. */
enum { PAGE_BYTES = 16384, CACHE_LINE_BYTES = 64 };

static void destroy(cml_loan *loan) {
  cml_value *value = (cml_value *)loan;
  if (value->owner) {
    /* Releasing Core ML's array runs Core ML's code. */
    cml_error_free(cml_guard(^cml_error * {
      value->owner = nil;
      return nullptr;
    }));
  } else {
    free(value->bytes);
  }
  free(value);
}

cml_value *cml_value_new(const char *name) {
  size_t name_size = strlen(name) + 1;
  cml_value *value = calloc(1, sizeof *value + name_size);
  if (!value) return nullptr;
  value->loan = (cml_loan){1, destroy};
  memcpy(value->name, name, name_size);
  return value;
}

cml_error *cml_value_describe(cml_value *value, int32_t kind, int32_t format, const int64_t *shape,
                              int32_t rank) {
  if (rank < 0 || rank > CML_MAX_RANK) {
    return CML_FAIL(CML_ERROR_ARGUMENT, @"\"%s\" has %d dimensions, but at most %d are supported.",
                    value->name, rank, CML_MAX_RANK);
  }
  value->kind = kind;
  value->format = format;
  value->rank = rank;
  for (int32_t axis = 0; axis < rank; axis++) value->shape[axis] = shape[axis];
  return nullptr;
}

cml_error *cml_value_allocate(cml_value *value, int64_t size) {
  if (size < 0) return cml_value_malformed(value);
  size_t alignment = size >= PAGE_BYTES ? PAGE_BYTES : CACHE_LINE_BYTES;
  size_t rounded = ((size_t)(size ?: 1) + alignment - 1) / alignment * alignment;
  if (posix_memalign(&value->bytes, alignment, rounded) != 0) return cml_error_out_of_memory();
  value->size = size;
  return nullptr;
}

cml_error *cml_value_fill(cml_value *value, const void *bytes, int64_t size) {
  CML_TRY(cml_value_allocate(value, size));
  if (size > 0) memcpy(value->bytes, bytes, size);
  return nullptr;
}

cml_error *cml_value_malformed(const cml_value *value) {
  return CML_FAIL(CML_ERROR_ARGUMENT,
                  @"The %lld bytes of \"%s\" do not match its kind %d, format %d and shape.",
                  (long long)value->size, value->name, value->kind, value->format);
}

const char *cml_value_name(const cml_value *value) { return value->name; }

int32_t cml_value_kind(const cml_value *value) { return value->kind; }

int32_t cml_value_format(const cml_value *value) { return value->format; }

int32_t cml_value_rank(const cml_value *value) { return value->rank; }

int64_t cml_value_dimension(const cml_value *value, int32_t axis) {
  return axis >= 0 && axis < value->rank ? value->shape[axis] : 0;
}

int64_t cml_value_size(const cml_value *value) { return value->size; }

void *cml_value_bytes(const cml_value *value) { return value->bytes; }
