#include "cml_prediction.h"
#import "model.h"
#import "provider.h"
#import "request.h"
#import "state.h"

static cml_error *prepare(const cml_model *model, const cml_features *inputs, cml_state *state,
                          cml_request *request) {
  CML_TRY(cml_model_require_loaded(model));
  request->model = model->loaded;
  request->options = model->default_options;
  CML_TRY(cml_state_buffers(state, &request->state));
  return cml_provider_from_features(inputs, &request->inputs);
}

cml_error *cml_prediction_run(const cml_model *model, const cml_features *inputs, cml_state *state,
                              cml_features *outputs) {
  return cml_guard(^{
    cml_request request = {};
    CML_TRY(prepare(model, inputs, state, &request));
    return cml_request_run(&request, ^(id<MLFeatureProvider> provider) {
      return cml_provider_capture(provider, model->output_elements, outputs);
    });
  });
}

void cml_prediction_start(const cml_model *model, const cml_features *inputs, cml_state *state,
                          cml_features *outputs, int64_t token) {
  cml_begin(token, ^cml_error *(cml_answer answer) {
    cml_request request = {};
    CML_TRY(prepare(model, inputs, state, &request));
    NSDictionary<NSString *, NSNumber *> *elements = model->output_elements;
    cml_request_start(&request, answer, ^(id<MLFeatureProvider> provider) {
      return cml_provider_capture(provider, elements, outputs);
    });
    return nullptr;
  });
}

static cml_error *to_batch_provider(const cml_batch *batch,
                                    id<MLBatchProvider> __strong *provider) {
  NSMutableArray<id<MLFeatureProvider>> *rows = [NSMutableArray array];
  for (int32_t i = 0; i < cml_batch_count(batch); i++) {
    id<MLFeatureProvider> row;
    CML_TRY(cml_provider_from_features(cml_batch_row(batch, i), &row));
    [rows addObject:row];
  }
  *provider = [[MLArrayBatchProvider alloc] initWithFeatureProviderArray:rows];
  return nullptr;
}

cml_error *cml_prediction_run_batch(const cml_model *model, const cml_batch *inputs,
                                    cml_batch *outputs) {
  return cml_guard(^cml_error * {
    CML_TRY(cml_model_require_loaded(model));
    int32_t count = cml_batch_count(inputs);
    if (cml_batch_count(outputs) != count) {
      return cml_error_new(CML_ERROR_ARGUMENT, @"The two batches differ in length.");
    }
    if (count == 0) return nullptr;
    id<MLBatchProvider> rows;
    CML_TRY(to_batch_provider(inputs, &rows));
    NSError *error;
    id<MLBatchProvider> results = [model->loaded predictionsFromBatch:rows
                                                              options:model->default_options
                                                                error:&error];
    if (!results) return cml_error_reported(error);
    if (results.count != count) {
      return CML_FAIL(CML_ERROR_RESULT, @"Core ML answered %d rows with %ld.", count,
                      results.count);
    }
    for (int32_t i = 0; i < count; i++) {
      CML_TRY(cml_provider_capture([results featuresAtIndex:i], model->output_elements,
                                   cml_batch_row(outputs, i)));
    }
    return nullptr;
  });
}
