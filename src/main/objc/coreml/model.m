#import "model.h"

#include <stdlib.h>

#import "text.h"

static_assert((int)MLComputeUnitsCPUOnly == CML_UNITS_CPU_ONLY &&
                  (int)MLComputeUnitsCPUAndGPU == CML_UNITS_CPU_AND_GPU &&
                  (int)MLComputeUnitsAll == CML_UNITS_ALL &&
                  (int)MLComputeUnitsCPUAndNeuralEngine == CML_UNITS_CPU_AND_NEURAL_ENGINE,
              "compute units are numbered as Core ML's");

typedef void (^load_handler)(MLModel *loaded, NSError *error);

cml_model *cml_model_new(void) { return calloc(1, sizeof(cml_model)); }

static MLOptimizationHints *optimization_hints(int32_t hints) {
  MLOptimizationHints *result = [[MLOptimizationHints alloc] init];
  if (hints & CML_HINT_INFREQUENT_RESHAPES) {
    result.reshapeFrequency = MLReshapeFrequencyHintInfrequent;
  }
  if (hints & CML_HINT_FAST_PREDICTION) {
    result.specializationStrategy = MLSpecializationStrategyFastPrediction;
  }
  return result;
}

cml_error *cml_model_configure(cml_model *model, int32_t units, int32_t hints,
                               const char *function_name) {
  return cml_guard(^cml_error * {
    if (units < CML_UNITS_CPU_ONLY || units > CML_UNITS_CPU_AND_NEURAL_ENGINE) {
      return CML_FAIL(CML_ERROR_ARGUMENT, @"%d is not a choice of compute units.", units);
    }
    MLModelConfiguration *configuration = [[MLModelConfiguration alloc] init];
    configuration.computeUnits = (MLComputeUnits)units;
    configuration.optimizationHints = optimization_hints(hints);
    configuration.allowLowPrecisionAccumulationOnGPU =
        (hints & CML_HINT_LOW_PRECISION_ACCUMULATION) != 0;
    if (function_name) {
      NSString *name;
      CML_TRY(cml_string_from_chars(function_name, &name));
      configuration.functionName = name;
    }
    model->configuration = configuration;
    return nullptr;
  });
}

static void adopt(cml_model *model, MLModel *loaded) {
  NSDictionary<NSString *, MLFeatureDescription *> *outputs =
      loaded.modelDescription.outputDescriptionsByName;
  NSMutableDictionary<NSString *, NSNumber *> *elements = [NSMutableDictionary dictionary];
  for (NSString *name in outputs) {
    elements[name] = @((int)outputs[name].multiArrayConstraint.dataType);
  }
  model->output_elements = elements;
  model->default_options = [[MLPredictionOptions alloc] init];
  model->loaded = loaded;
}

/* `start` must not touch the model once it has handed over the handler. */
static void load(cml_model *model, int64_t token,
                 NS_NOESCAPE cml_error * (^start)(MLModelConfiguration *, load_handler)) {
  cml_begin(token, ^(cml_answer answer) {
    NS_VALID_UNTIL_END_OF_SCOPE MLModelConfiguration *configuration = model->configuration;
    if (!configuration || model->url || model->asset) {
      return cml_error_new(CML_ERROR_ARGUMENT, @"A model is configured and then loaded, once.");
    }
    return start(configuration, ^(MLModel *loaded, NSError *error) {
      answer(^cml_error * {
        if (!loaded) return cml_error_reported(error);
        adopt(model, loaded);
        return nullptr;
      });
    });
  });
}

void cml_model_load_compiled(cml_model *model, const char *path, int64_t token) {
  load(model, token, ^cml_error *(MLModelConfiguration *configuration, load_handler handler) {
    NSString *string;
    CML_TRY(cml_string_from_chars(path, &string));
    NS_VALID_UNTIL_END_OF_SCOPE NSURL *url = [NSURL fileURLWithPath:string];
    model->url = url;
    [MLModel loadContentsOfURL:url configuration:configuration completionHandler:handler];
    return nullptr;
  });
}

void cml_model_load_bytes(cml_model *model, const uint8_t *bytes, int64_t size, int64_t token) {
  load(model, token, ^cml_error *(MLModelConfiguration *configuration, load_handler handler) {
    if (!bytes || size <= 0) return cml_error_new(CML_ERROR_ARGUMENT, @"The model has no bytes.");
    model->specification = [NSData dataWithBytes:bytes length:size];
    NSError *error;
    NS_VALID_UNTIL_END_OF_SCOPE MLModelAsset *asset =
        [MLModelAsset modelAssetWithSpecificationData:model->specification error:&error];
    if (!asset) return cml_error_reported(error);
    model->asset = asset;
    [MLModel loadModelAsset:asset configuration:configuration completionHandler:handler];
    return nullptr;
  });
}

cml_error *cml_model_require_loaded(const cml_model *model) {
  return model->loaded ? nullptr : cml_error_new(CML_ERROR_ARGUMENT, @"The model is not loaded.");
}

void cml_model_release(cml_model *model) {
  if (!model) return;
  cml_error_free(cml_guard(^cml_error * {
    model->loaded = nil;
    *model = (cml_model){};
    return nullptr;
  }));
  free(model);
}
