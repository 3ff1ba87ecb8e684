#pragma once

#include "cml_features.h"
#import "error.h"
#include "loan.h"

struct cml_value {
  /* First, so that the end of the loan finds the value. */
  cml_loan loan;
  int32_t kind;
  int32_t format;
  int32_t rank;
  int64_t shape[CML_MAX_RANK];
  int64_t size;
  void *bytes;
  /* The object that owns the bytes, or nil if the value does. */
  id owner;
  char name[];
};

/* The value has no bytes yet. NULL when memory has run out. Release it through its loan. */
cml_value *cml_value_new(const char *name);

[[nodiscard]] cml_error *cml_value_describe(cml_value *value, int32_t kind, int32_t format,
                                            const int64_t *shape, int32_t rank);

[[nodiscard]] cml_error *cml_value_allocate(cml_value *value, int64_t size);

/* Allocates, and copies the bytes in. */
[[nodiscard]] cml_error *cml_value_fill(cml_value *value, const void *bytes, int64_t size);

/* For a value whose bytes do not match its kind, format and shape. */
[[nodiscard]] cml_error *cml_value_malformed(const cml_value *value);

/* Appends a new value, unless `fill` fails or throws. */
[[nodiscard]] cml_error *cml_features_append(cml_features *features, const char *name,
                                             NS_NOESCAPE cml_error * (^fill)(cml_value *value));
