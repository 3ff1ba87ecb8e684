/* Pixel buffers, to and from image values. */
#pragma once

#import <CoreML/CoreML.h>
#import <CoreVideo/CoreVideo.h>

#import "value.h"

[[nodiscard]] cml_error *cml_image_to_feature(const cml_value *value,
                                              MLFeatureValue * __strong * feature);
[[nodiscard]] cml_error *cml_image_capture(CVPixelBufferRef buffer, cml_value *value);

/* The CML_PIXELS_ in which images of a Core Video format are passed on. */
int32_t cml_image_format(OSType format);
