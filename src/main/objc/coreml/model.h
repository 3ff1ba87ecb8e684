#pragma once

#import <CoreML/CoreML.h>

#import "callback.h"
#include "cml_model.h"

struct cml_model {
  MLModelConfiguration *configuration;
  /* The source, which a compute plan is loaded from: a URL, or an asset and the bytes under it. */
  NSURL *url;
  MLModelAsset *asset;
  NSData *specification;
  /* nil until loaded, as are the two below. */
  MLModel *loaded;
  MLPredictionOptions *default_options;
  /* The declared element type of each output that is an array. */
  NSDictionary<NSString *, NSNumber *> *output_elements;
};

[[nodiscard]] cml_error *cml_model_require_loaded(const cml_model *model);
