#import "image.h"

#include <string.h>

static_assert((int)kCVPixelFormatType_32BGRA == CML_PIXELS_BGRA &&
                  (int)kCVPixelFormatType_OneComponent8 == CML_PIXELS_GRAY8 &&
                  (int)kCVPixelFormatType_OneComponent16Half == CML_PIXELS_GRAY_HALF,
              "pixel formats are numbered as Core Video's");

static int64_t pixel_size(int32_t format) {
  switch (format) {
    case CML_PIXELS_BGRA: return 4;
    case CML_PIXELS_GRAY_HALF: return 2;
    case CML_PIXELS_GRAY8: return 1;
    default: return 0;
  }
}

int32_t cml_image_format(OSType format) {
  return format == kCVPixelFormatType_32ARGB ? CML_PIXELS_BGRA : (int32_t)format;
}

static cml_error *refused(const char *action, const cml_value *value, CVReturn status) {
  return CML_FAIL(CML_ERROR_RESULT, @"Core Video could not %s the pixels of \"%s\" (CVReturn %d).",
                  action, value->name, (int)status);
}

/* The rows of a pixel buffer are padded; those of a value are not. */
static cml_error *copy_rows(CVPixelBufferRef buffer, const cml_value *value, bool into_buffer) {
  CVPixelBufferLockFlags flags = into_buffer ? 0 : kCVPixelBufferLock_ReadOnly;
  CVReturn status = CVPixelBufferLockBaseAddress(buffer, flags);
  if (status != kCVReturnSuccess) return refused("lock", value, status);
  char *base = CVPixelBufferGetBaseAddress(buffer);
  size_t stride = CVPixelBufferGetBytesPerRow(buffer);
  size_t length = value->shape[1] * pixel_size(value->format);
  for (int64_t y = 0; base && y < value->shape[0]; y++) {
    char *padded = base + y * stride;
    char *packed = (char *)value->bytes + y * length;
    memcpy(into_buffer ? padded : packed, into_buffer ? packed : padded, length);
  }
  CVPixelBufferUnlockBaseAddress(buffer, flags);
  return base ? nullptr : refused("map", value, status);
}

cml_error *cml_image_to_feature(const cml_value *value, MLFeatureValue *__strong *feature) {
  int64_t height = value->shape[0];
  int64_t width = value->shape[1];
  int64_t size;
  if (value->rank != 2 || height <= 0 || width <= 0 || pixel_size(value->format) == 0 ||
      __builtin_mul_overflow(height, width, &size) ||
      __builtin_mul_overflow(size, pixel_size(value->format), &size) || size != value->size) {
    return cml_value_malformed(value);
  }
  /* Not backed by an IOSurface: a process has few of those, and Core ML releases inputs late. */
  CVPixelBufferRef buffer = nullptr;
  CVReturn status = CVPixelBufferCreate(nullptr, width, height, value->format, nullptr, &buffer);
  if (status != kCVReturnSuccess) return refused("allocate", value, status);
  cml_error *error = cml_guard(^cml_error * {
    CML_TRY(copy_rows(buffer, value, true));
    *feature = [MLFeatureValue featureValueWithPixelBuffer:buffer];
    return nullptr;
  });
  CVPixelBufferRelease(buffer);
  return error;
}

cml_error *cml_image_capture(CVPixelBufferRef buffer, cml_value *value) {
  OSType returned = buffer ? CVPixelBufferGetPixelFormatType(buffer) : 0;
  int32_t format = cml_image_format(returned);
  if (pixel_size(format) == 0) {
    return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave \"%s\" the unknown pixel format 0x%x.",
                    value->name, (unsigned)returned);
  }
  int64_t shape[] = {CVPixelBufferGetHeight(buffer), CVPixelBufferGetWidth(buffer)};
  CML_TRY(cml_value_describe(value, CML_KIND_IMAGE, format, shape, 2));
  CML_TRY(cml_value_allocate(value, shape[0] * shape[1] * pixel_size(format)));
  CML_TRY(copy_rows(buffer, value, false));
  if (returned == kCVPixelFormatType_32ARGB) {
    uint32_t *pixels = value->bytes;
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) pixels[i] = __builtin_bswap32(pixels[i]);
  }
  return nullptr;
}
