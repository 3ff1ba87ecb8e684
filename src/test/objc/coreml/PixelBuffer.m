#import "PixelBuffer.h"

#import "Behaviour.h"

enum { ROW_MULTIPLE = 64, INVALID_PIXEL_FORMAT = -6680 };

static size_t pixel_size(uint32_t format) {
  return format == BGRA || format == ARGB ? 4 : format == GRAY_HALF ? 2 : format == GRAY8;
}

int32_t CVPixelBufferCreate(void *allocator, size_t width, size_t height, uint32_t format,
                            void *attributes, PixelBuffer **created) {
  if (pixel_size(format) == 0) return INVALID_PIXEL_FORMAT;
  PixelBuffer *buffer = *created = [PixelBuffer new];
  buffer->width = width;
  buffer->height = height;
  buffer->format = format;
  buffer->stride = (width * pixel_size(format) / ROW_MULTIPLE + 1) * ROW_MULTIPLE;
  buffer->pixels = memset(malloc(buffer->stride * height), 0x7d, buffer->stride * height);
  return 0;
}

void CVPixelBufferRelease(PixelBuffer *buffer) { [buffer release]; }

int32_t CVPixelBufferLockBaseAddress(PixelBuffer *buffer, uint64_t flags) {
  buffer->locks++;
  return 0;
}

int32_t CVPixelBufferUnlockBaseAddress(PixelBuffer *buffer, uint64_t flags) {
  buffer->locks--;
  return 0;
}

void *CVPixelBufferGetBaseAddress(PixelBuffer *buffer) {
  return buffer->locks > 0 ? buffer->pixels : nullptr;
}

size_t CVPixelBufferGetBytesPerRow(PixelBuffer *buffer) { return buffer->stride; }

size_t CVPixelBufferGetWidth(PixelBuffer *buffer) { return buffer->width; }

size_t CVPixelBufferGetHeight(PixelBuffer *buffer) { return buffer->height; }

uint32_t CVPixelBufferGetPixelFormatType(PixelBuffer *buffer) { return buffer->format; }

@implementation PixelBuffer

- (void)dealloc {
  if (locks != 0) report_violation("a pixel buffer was left locked");
  free(pixels);
  [super dealloc];
}

- (PixelBuffer *)duplicateWithFaults:(int)faults {
  bool reverses = format == BGRA && (faults & FAULT_ARGB_IMAGES);
  PixelBuffer *copy = nil;
  CVPixelBufferCreate(nullptr, width, height, reverses ? ARGB : format, nullptr, &copy);
  for (size_t i = 0; i < stride * height; i++) copy->pixels[i] = pixels[reverses ? i ^ 3 : i];
  return [copy autorelease];
}

@end
