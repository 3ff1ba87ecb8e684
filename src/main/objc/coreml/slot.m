#import "slot.h"

#include <stdlib.h>
#include <string.h>

#import "text.h"

cml_error *cml_slot_push(cml_slot **list, const char *name, int32_t element, const int64_t *shape,
                         int32_t rank, void *bytes, int64_t size) {
  NSString *key;
  CML_TRY(cml_string_from_chars(name, &key));
  cml_layout layout;
  if (!bytes || !cml_layout_pack(&layout, bytes, element, shape, rank) ||
      cml_layout_span(&layout) > size || (uintptr_t)bytes % cml_element_size(element) != 0) {
    return CML_FAIL(CML_ERROR_ARGUMENT,
                    @"The buffer of \"%@\" is too small or misaligned for its type and shape.",
                    key);
  }
  size_t name_size = strlen(name) + 1;
  cml_slot *slot = calloc(1, sizeof *slot + name_size);
  if (!slot) return cml_error_out_of_memory();
  memcpy(slot->name, name, name_size);
  slot->key = key;
  slot->layout = layout;
  slot->aside = layout;
  slot->aside.bytes = nullptr;
  slot->next = *list;
  *list = slot;
  return nullptr;
}

void cml_slots_free(cml_slot *list) {
  while (list) {
    cml_slot *slot = list;
    list = slot->next;
    slot->key = nil;
    slot->array = nil;
    free(slot->aside.bytes);
    free(slot);
  }
}

bool cml_slots_overlap(const cml_slot *list, const cml_layout *layout, const cml_slot *except) {
  for (const cml_slot *slot = list; slot; slot = slot->next) {
    if (slot != except && cml_layout_overlaps(&slot->layout, layout)) return true;
  }
  return false;
}

static cml_error *read_output(id<MLFeatureProvider> outputs, const cml_slot *slot,
                              NS_NOESCAPE cml_layout_use use) {
  MLMultiArray *array = [outputs featureValueForName:slot->key].multiArrayValue;
  if (!array) return CML_FAIL(CML_ERROR_RESULT, @"Core ML returned no array \"%@\".", slot->key);
  return cml_array_read(array, slot->name, use);
}

static bool is_in_place(const cml_slot *slot, const cml_layout *result) {
  return result->bytes == slot->layout.bytes && result->element == slot->layout.element &&
         cml_layout_is_packed(result) && cml_layout_same_shape(result, &slot->layout);
}

static cml_error *set_aside(cml_slot *slot, const cml_layout *result) {
  if (!slot->aside.bytes) slot->aside.bytes = malloc(cml_layout_span(&slot->aside) ?: 1);
  if (!slot->aside.bytes) return cml_error_out_of_memory();
  slot->is_set_aside = true;
  return cml_array_copy(&slot->aside, result, slot->name);
}

static cml_error *receive(cml_slot *slot, const cml_layout *result, int32_t *copies) {
  if (is_in_place(slot, result)) return nullptr;
  if (cml_layout_overlaps(&slot->layout, result)) {
    CML_TRY(set_aside(slot, result));
    result = &slot->aside;
  }
  ++*copies;
  return cml_array_copy(&slot->layout, result, slot->name);
}

cml_error *cml_slots_receive(cml_slot *list, id<MLFeatureProvider> outputs, bool shared,
                             int32_t *copies) {
  *copies = 0;
  /* A model that passes an input through can return the input's own memory. */
  for (cml_slot *slot = list; shared && slot; slot = slot->next) {
    slot->is_set_aside = false;
    CML_TRY(read_output(outputs, slot, ^(const cml_layout *result) {
      bool at_risk = !is_in_place(slot, result) && cml_slots_overlap(list, result, nullptr);
      return at_risk ? set_aside(slot, result) : nullptr;
    }));
  }
  for (cml_slot *slot = list; slot; slot = slot->next) {
    if (shared && slot->is_set_aside) {
      CML_TRY(receive(slot, &slot->aside, copies));
      continue;
    }
    CML_TRY(read_output(outputs, slot, ^(const cml_layout *result) {
      return receive(slot, result, copies);
    }));
  }
  return nullptr;
}
