#import "state.h"

#include <stdlib.h>

#import "array.h"
#import "model.h"
#import "text.h"

struct cml_state {
  MLState *buffers;
  NSDictionary<NSString *, MLFeatureDescription *> *descriptions;
};

cml_state *cml_state_new(void) { return calloc(1, sizeof(cml_state)); }

cml_error *cml_state_buffers(const cml_state *state, MLState *__strong *buffers) {
  *buffers = state ? state->buffers : nil;
  if (!state || *buffers) return nullptr;
  return cml_error_new(CML_ERROR_ARGUMENT, @"The state has not been allocated.");
}

/* The array is valid only inside `use`. */
static cml_error *with_buffer(const cml_state *state, const char *name,
                              NS_NOESCAPE cml_error * (^use)(MLMultiArray *buffer)) {
  NSString *key;
  CML_TRY(cml_string_from_chars(name, &key));
  if (!state->descriptions[key]) {
    return CML_FAIL(CML_ERROR_ARGUMENT, @"The model has no state named \"%@\".", key);
  }
  __block bool shown = false;
  __block cml_error *error = nullptr;
  [state->buffers getMultiArrayForStateNamed:key handler:^(MLMultiArray *buffer) {
    shown = true;
    error = cml_guard(^{
      return use(buffer);
    });
  }];
  return shown ? error : CML_FAIL(CML_ERROR_RESULT, @"Core ML did not show state \"%@\".", key);
}

cml_error *cml_state_reset(cml_state *state) {
  return cml_guard(^cml_error * {
    for (NSString *key in state->descriptions) {
      const char *name = key.UTF8String;
      CML_TRY(with_buffer(state, name, ^(MLMultiArray *buffer) {
        return cml_array_zero(buffer, name);
      }));
    }
    return nullptr;
  });
}

cml_error *cml_state_allocate(cml_state *state, const cml_model *model) {
  return cml_guard(^{
    CML_TRY(cml_model_require_loaded(model));
    state->buffers = [model->loaded newState];
    if (!state->buffers) return cml_error_new(CML_ERROR_RESULT, @"Core ML made no state.");
    state->descriptions = model->loaded.modelDescription.stateDescriptionsByName;
    /* Core ML promises zeros, but has been seen to hand out garbage. */
    return cml_state_reset(state);
  });
}

cml_error *cml_state_read(const cml_state *state, const char *name, cml_features *into) {
  return cml_features_append(into, name, ^(cml_value *value) {
    return with_buffer(state, name, ^(MLMultiArray *buffer) {
      int32_t declared = (int32_t)state->descriptions[@(name)].stateConstraint.dataType;
      return cml_array_read(buffer, name, ^(const cml_layout *source) {
        return cml_array_pack(source, declared, value);
      });
    });
  });
}

cml_error *cml_state_write(cml_state *state, const cml_value *array) {
  return cml_guard(^{
    cml_layout source;
    CML_TRY(cml_array_layout_of(array, &source));
    return with_buffer(state, array->name, ^(MLMultiArray *buffer) {
      return cml_array_write(buffer, array->name, &source);
    });
  });
}

void cml_state_release(cml_state *state) {
  if (!state) return;
  cml_error_free(cml_guard(^cml_error * {
    *state = (cml_state){};
    return nullptr;
  }));
  free(state);
}
