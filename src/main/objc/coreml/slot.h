/* One bound array, and how an output gets into it. */
#pragma once

#import "array.h"

typedef struct cml_slot {
  struct cml_slot *next;
  NSString *key;
  cml_layout layout;
  /* Over the caller's memory. For an output, nil unless it is proposed as the backing. */
  MLMultiArray *array;
  /* Holds a result that Core ML left in memory which another output is about to overwrite. */
  cml_layout aside;
  bool is_set_aside;
  char name[];
} cml_slot;

/* Puts a new slot at the head of the list. */
[[nodiscard]] cml_error *cml_slot_push(cml_slot **list, const char *name, int32_t element,
                                       const int64_t *shape, int32_t rank, void *bytes,
                                       int64_t size);

void cml_slots_free(cml_slot *list);

/* True if a slot of the list, other than `except`, overlaps the layout. */
bool cml_slots_overlap(const cml_slot *list, const cml_layout *layout, const cml_slot *except);

/* Sees to it that each slot holds its output, and counts those that had to be copied. `shared` says
 * that some slot overlaps an input. */
[[nodiscard]] cml_error *cml_slots_receive(cml_slot *list, id<MLFeatureProvider> outputs,
                                           bool shared, int32_t *copies);
