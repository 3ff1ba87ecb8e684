/* Core ML's feature providers, to and from cml_features. */
#pragma once

#import <CoreML/CoreML.h>

#import "value.h"

/* Arrays are lent, not copied. */
[[nodiscard]] cml_error *cml_provider_from_features(const cml_features *features,
                                                    id<MLFeatureProvider> __strong *provider);

[[nodiscard]] cml_error *cml_provider_from_values(
    NSDictionary<NSString *, MLFeatureValue *> *values, id<MLFeatureProvider> __strong *provider);

/* Appends every defined value. `elements` holds the declared element type of each array. */
[[nodiscard]] cml_error *cml_provider_capture(id<MLFeatureProvider> provider,
                                              NSDictionary<NSString *, NSNumber *> *elements,
                                              cml_features *features);
