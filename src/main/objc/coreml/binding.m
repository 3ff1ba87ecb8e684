#include <stdlib.h>

#include "cml_binding.h"
#import "model.h"
#import "provider.h"
#import "request.h"
#import "slot.h"
#import "state.h"

struct cml_binding {
  /* First, so that the end of the loan finds the binding. The struct outlives its release. */
  cml_loan loan;
  int64_t token;
  cml_slot *inputs;
  cml_slot *outputs;
  bool shares_memory;
  /* Empty until sealed. */
  cml_request request;
  int32_t copies;
};

static void return_memory(cml_loan *loan) {
  cml_binding *binding = (cml_binding *)loan;
  int64_t token = binding->token;
  free(binding);
  cml_notify(token, nullptr);
}

cml_binding *cml_binding_new(int64_t token) {
  cml_binding *binding = calloc(1, sizeof *binding);
  if (!binding) return nullptr;
  binding->loan = (cml_loan){1, return_memory};
  binding->token = token;
  return binding;
}

static cml_error *require_sealed(const cml_binding *binding, bool sealed) {
  if ((binding->request.model != nil) == sealed) return nullptr;
  return CML_FAIL(CML_ERROR_ARGUMENT, @"The binding is %s sealed.", sealed ? "not" : "already");
}

cml_error *cml_binding_add_input(cml_binding *binding, const char *name, int32_t element,
                                 const int64_t *shape, int32_t rank, void *bytes, int64_t size) {
  return cml_guard(^{
    CML_TRY(require_sealed(binding, false));
    return cml_slot_push(&binding->inputs, name, element, shape, rank, bytes, size);
  });
}

cml_error *cml_binding_add_output(cml_binding *binding, const char *name, int32_t element,
                                  const int64_t *shape, int32_t rank, void *bytes, int64_t size) {
  return cml_guard(^{
    CML_TRY(require_sealed(binding, false));
    return cml_slot_push(&binding->outputs, name, element, shape, rank, bytes, size);
  });
}

static bool is_flexible(MLMultiArrayShapeConstraint *allowed) {
  if (allowed.type == MLMultiArrayShapeConstraintTypeEnumerated) {
    return allowed.enumeratedShapes.count > 1;
  }
  if (allowed.type != MLMultiArrayShapeConstraintTypeRange) return false;
  for (NSValue *range in allowed.sizeRangeForDimension) {
    if (range.rangeValue.length != 1) return true;
  }
  return false;
}

static bool any_flexible(NSDictionary<NSString *, MLFeatureDescription *> *features) {
  for (NSString *name in features) {
    if (is_flexible(features[name].multiArrayConstraint.shapeConstraint)) return true;
  }
  return false;
}

static cml_error *lend_inputs(cml_binding *binding) {
  NSMutableDictionary<NSString *, MLFeatureValue *> *values = [NSMutableDictionary dictionary];
  for (cml_slot *slot = binding->inputs; slot; slot = slot->next) {
    CML_TRY(cml_array_lend(&slot->layout, &binding->loan, &slot->array));
    values[slot->key] = [MLFeatureValue featureValueWithMultiArray:slot->array];
  }
  return cml_provider_from_values(values, &binding->request.inputs);
}

/* A backing that Core ML dislikes fails the prediction, so only sure ones are proposed. Nor is one
 * that overlaps an input: Core ML may write to it before it has read all of that input. */
static cml_error *propose_backings(cml_binding *binding, MLModelDescription *description) {
  NSMutableDictionary<NSString *, id> *backings = [NSMutableDictionary dictionary];
  bool fixed = !any_flexible(description.inputDescriptionsByName) &&
               !any_flexible(description.outputDescriptionsByName);
  for (cml_slot *slot = binding->outputs; slot; slot = slot->next) {
    if (cml_slots_overlap(binding->outputs, &slot->layout, slot)) {
      return CML_FAIL(CML_ERROR_ARGUMENT, @"Output \"%@\" overlaps another output.", slot->key);
    }
    MLFeatureDescription *output = description.outputDescriptionsByName[slot->key];
    if (cml_slots_overlap(binding->inputs, &slot->layout, nullptr)) {
      binding->shares_memory = true;
    } else if (fixed && output.multiArrayConstraint.shape.count > 0) {
      MLMultiArray *array;
      CML_TRY(cml_array_lend(&slot->layout, &binding->loan, &array));
      if ([output isAllowedValue:[MLFeatureValue featureValueWithMultiArray:array]]) {
        backings[slot->key] = slot->array = array;
      }
    }
  }
  binding->request.options = [[MLPredictionOptions alloc] init];
  binding->request.options.outputBackings = backings;
  return nullptr;
}

cml_error *cml_binding_seal(cml_binding *binding, const cml_model *model, cml_state *state) {
  return cml_guard(^cml_error * {
    CML_TRY(require_sealed(binding, false));
    CML_TRY(cml_model_require_loaded(model));
    CML_TRY(cml_state_buffers(state, &binding->request.state));
    CML_TRY(lend_inputs(binding));
    CML_TRY(propose_backings(binding, model->loaded.modelDescription));
    binding->request.model = model->loaded;
    return nullptr;
  });
}

static cml_error *receive(cml_binding *binding, id<MLFeatureProvider> outputs) {
  return cml_slots_receive(binding->outputs, outputs, binding->shares_memory, &binding->copies);
}

cml_error *cml_binding_run(cml_binding *binding) {
  return cml_guard(^{
    CML_TRY(require_sealed(binding, true));
    return cml_request_run(&binding->request, ^(id<MLFeatureProvider> outputs) {
      return receive(binding, outputs);
    });
  });
}

void cml_binding_start(cml_binding *binding, int64_t token) {
  cml_begin(token, ^cml_error *(cml_answer answer) {
    CML_TRY(require_sealed(binding, true));
    cml_request_start(&binding->request, answer, ^(id<MLFeatureProvider> outputs) {
      return receive(binding, outputs);
    });
    return nullptr;
  });
}

int32_t cml_binding_copies(const cml_binding *binding) { return binding->copies; }

void cml_binding_release(cml_binding *binding) {
  if (!binding) return;
  cml_error_free(cml_guard(^cml_error * {
    binding->request = (cml_request){};
    cml_slots_free(binding->inputs);
    cml_slots_free(binding->outputs);
    return nullptr;
  }));
  cml_loan_release(&binding->loan);
}
