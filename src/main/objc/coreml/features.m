#include <stdlib.h>

#import "value.h"

struct cml_features {
  cml_value **values;
  int32_t count;
  int32_t capacity;
};

cml_features *cml_features_new(void) { return calloc(1, sizeof(cml_features)); }

static cml_error *make_room(cml_features *features) {
  if (features->count < features->capacity) return nullptr;
  int32_t capacity = features->capacity * 2 + 4;
  cml_value **values = realloc(features->values, capacity * sizeof *values);
  if (!values) return cml_error_out_of_memory();
  features->values = values;
  features->capacity = capacity;
  return nullptr;
}

cml_error *cml_features_append(cml_features *features, const char *name,
                               NS_NOESCAPE cml_error * (^fill)(cml_value *value)) {
  CML_TRY(make_room(features));
  cml_value *value = cml_value_new(name ?: "");
  if (!value) return cml_error_out_of_memory();
  cml_error *error = cml_guard(^{
    return fill(value);
  });
  if (error) {
    cml_loan_release(&value->loan);
  } else {
    features->values[features->count++] = value;
  }
  return error;
}

cml_error *cml_features_add(cml_features *features, const char *name, int32_t kind, int32_t format,
                            const int64_t *shape, int32_t rank, int64_t size) {
  return cml_features_append(features, name, ^(cml_value *value) {
    return cml_value_describe(value, kind, format, shape, rank) ?: cml_value_allocate(value, size);
  });
}

int32_t cml_features_count(const cml_features *features) { return features->count; }

const cml_value *cml_features_get(const cml_features *features, int32_t index) {
  return index >= 0 && index < features->count ? features->values[index] : nullptr;
}

void cml_features_free(cml_features *features) {
  if (!features) return;
  for (int32_t i = 0; i < features->count; i++) cml_loan_release(&features->values[i]->loan);
  free(features->values);
  free(features);
}
