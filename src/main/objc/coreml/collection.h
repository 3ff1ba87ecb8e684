/* Dictionaries and sequences, to and from the items of cml_value.h. */
#pragma once

#import <CoreML/CoreML.h>

#import "value.h"

[[nodiscard]] cml_error *cml_dictionary_to_feature(const cml_value *value,
                                                   MLFeatureValue *__strong *feature);
[[nodiscard]] cml_error *cml_sequence_to_feature(const cml_value *value,
                                                 MLFeatureValue *__strong *feature);

[[nodiscard]] cml_error *cml_dictionary_capture(NSDictionary<id, NSNumber *> *dictionary,
                                                cml_value *value);
[[nodiscard]] cml_error *cml_sequence_capture(MLSequence *sequence, cml_value *value);
