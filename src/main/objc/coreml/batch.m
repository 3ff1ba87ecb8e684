#include <stdlib.h>

#include "cml_batch.h"

struct cml_batch {
  int32_t count;
  cml_features *rows[];
};

cml_batch *cml_batch_new(int32_t count) {
  if (count < 0) return nullptr;
  cml_batch *batch = calloc(1, sizeof *batch + count * sizeof *batch->rows);
  if (!batch) return nullptr;
  for (; batch->count < count; batch->count++) {
    batch->rows[batch->count] = cml_features_new();
    if (!batch->rows[batch->count]) {
      cml_batch_free(batch);
      return nullptr;
    }
  }
  return batch;
}

int32_t cml_batch_count(const cml_batch *batch) { return batch->count; }

cml_features *cml_batch_row(const cml_batch *batch, int32_t index) {
  return index >= 0 && index < batch->count ? batch->rows[index] : nullptr;
}

void cml_batch_free(cml_batch *batch) {
  if (!batch) return;
  for (int32_t i = 0; i < batch->count; i++) cml_features_free(batch->rows[i]);
  free(batch);
}
