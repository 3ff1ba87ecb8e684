/* One prediction as Core ML takes it. */
#pragma once

#import <CoreML/CoreML.h>

#import "callback.h"

typedef struct {
  MLModel *model;
  id<MLFeatureProvider> inputs;
  /* nil for a prediction without state. */
  MLState *state;
  MLPredictionOptions *options;
} cml_request;

typedef cml_error * (^cml_outputs_use)(id<MLFeatureProvider> outputs);

[[nodiscard]] cml_error *cml_request_run(const cml_request *request,
                                         NS_NOESCAPE cml_outputs_use use);

/* The answer may free the request before this returns. */
void cml_request_start(const cml_request *request, cml_answer answer, cml_outputs_use use);
