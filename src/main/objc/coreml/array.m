#import "array.h"

#include <string.h>

static_assert((int)MLMultiArrayDataTypeFloat16 == CML_ELEMENT_FLOAT16 &&
                  (int)MLMultiArrayDataTypeFloat32 == CML_ELEMENT_FLOAT32 &&
                  (int)MLMultiArrayDataTypeDouble == CML_ELEMENT_FLOAT64 &&
                  (int)MLMultiArrayDataTypeInt32 == CML_ELEMENT_INT32,
              "element types are numbered as Core ML's");

static NSArray<NSNumber *> *boxed(const int64_t *numbers, int32_t count) {
  NSMutableArray<NSNumber *> *list = [NSMutableArray array];
  for (int32_t i = 0; i < count; i++) [list addObject:@((long long)numbers[i])];
  /* Core ML has no arrays of rank 0. */
  if (count == 0) [list addObject:@1];
  return list;
}

cml_error *cml_array_lend(const cml_layout *layout, cml_loan *loan, MLMultiArray *__strong *array) {
  /* Core ML does not say whether an initialiser that fails runs the deallocator. */
  __block bool returned = false;
  void (^give_back)(void *) = ^(void *bytes) {
    if (!__atomic_exchange_n(&returned, true, __ATOMIC_ACQ_REL)) cml_loan_release(loan);
  };
  cml_loan_retain(loan);
  cml_error *failure = cml_guard(^{
    NSError *error;
    *array = [[MLMultiArray alloc] initWithDataPointer:layout->bytes
                                                 shape:boxed(layout->shape, layout->rank)
                                              dataType:(MLMultiArrayDataType)layout->element
                                               strides:boxed(layout->strides, layout->rank)
                                           deallocator:give_back
                                                 error:&error];
    return *array ? nullptr : cml_error_reported(error);
  });
  if (failure) give_back(nullptr);
  return failure;
}

static cml_error *use_layout(MLMultiArray *array, const void *bytes, NSArray<NSNumber *> *strides,
                             const char *name, NS_NOESCAPE cml_layout_use use) {
  MLMultiArrayDataType element = array.dataType;
  if (cml_element_size(element) == 0) {
    return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave \"%s\" the unknown element type %ld.", name,
                    (long)element);
  }
  NSArray<NSNumber *> *shape = array.shape;
  cml_layout layout = {(char *)bytes, (int32_t)element, (int32_t)shape.count};
  bool usable = shape.count <= CML_MAX_RANK && strides.count == shape.count;
  for (int32_t axis = 0; usable && axis < layout.rank; axis++) {
    layout.shape[axis] = shape[axis].longLongValue;
    layout.strides[axis] = strides[axis].longLongValue;
    usable = layout.shape[axis] >= 0 && layout.strides[axis] >= 0;
  }
  if (!usable || (!bytes && cml_layout_span(&layout) > 0)) {
    return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave \"%s\" an unusable shape, strides or address.",
                    name);
  }
  return use(&layout);
}

static cml_error *never_shown(const char *name) {
  return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave no access to the memory of \"%s\".", name);
}

cml_error *cml_array_read(MLMultiArray *array, const char *name, NS_NOESCAPE cml_layout_use use) {
  __block bool shown = false;
  __block cml_error *error = nullptr;
  [array getBytesWithHandler:^(const void *bytes, NSInteger size) {
    shown = true;
    error = use_layout(array, bytes, array.strides, name, use);
  }];
  return shown ? error : never_shown(name);
}

static cml_error *write_sized(MLMultiArray *array, const char *name,
                              NS_NOESCAPE cml_error * (^use)(const cml_layout *layout,
                                                             int64_t size)) {
  __block bool shown = false;
  __block cml_error *error = nullptr;
  /* Asking to write can move the array to new memory with other strides. */
  [array getMutableBytesWithHandler:^(void *bytes, NSInteger size, NSArray<NSNumber *> *strides) {
    shown = true;
    error = use_layout(array, bytes, strides, name, ^(const cml_layout *layout) {
      return use(layout, size);
    });
  }];
  return shown ? error : never_shown(name);
}

cml_error *cml_array_write(MLMultiArray *array, const char *name, const cml_layout *source) {
  return write_sized(array, name, ^(const cml_layout *target, int64_t size) {
    return cml_array_copy(target, source, name);
  });
}

cml_error *cml_array_zero(MLMultiArray *array, const char *name) {
  return write_sized(array, name, ^cml_error *(const cml_layout *layout, int64_t size) {
    int64_t span = cml_layout_span(layout);
    memset(layout->bytes, 0, size > span ? size : span);
    return nullptr;
  });
}

static NSString *shape_text(const cml_layout *layout) {
  NSString *text = @"";
  for (int32_t axis = 0; axis < layout->rank; axis++) {
    text = [NSString
        stringWithFormat:@"%@%s%lld", text, axis ? ", " : "", (long long)layout->shape[axis]];
  }
  return text;
}

cml_error *cml_array_copy(const cml_layout *target, const cml_layout *source, const char *name) {
  if (!cml_layout_same_shape(target, source)) {
    return CML_FAIL(CML_ERROR_RESULT, @"\"%s\" has the shape [%@], but its buffer is for [%@].",
                    name, shape_text(source), shape_text(target));
  }
  if (cml_layout_copy(target, source)) return nullptr;
  return CML_FAIL(CML_ERROR_RESULT, @"\"%s\" holds a number that its integer type cannot.", name);
}

cml_error *cml_array_layout_of(const cml_value *value, cml_layout *layout) {
  bool valid = value->kind == CML_KIND_ARRAY &&
               cml_layout_pack(layout, value->bytes, value->format, value->shape, value->rank) &&
               cml_layout_span(layout) == value->size;
  return valid ? nullptr : cml_value_malformed(value);
}

cml_error *cml_array_pack(const cml_layout *source, int32_t element, cml_value *value) {
  if (cml_element_size(element) == 0) element = source->element;
  cml_layout packed;
  if (!cml_layout_pack(&packed, nullptr, element, source->shape, source->rank)) {
    return cml_error_out_of_memory();
  }
  CML_TRY(cml_value_describe(value, CML_KIND_ARRAY, element, source->shape, source->rank));
  CML_TRY(cml_value_allocate(value, cml_layout_span(&packed)));
  packed.bytes = value->bytes;
  return cml_array_copy(&packed, source, value->name);
}

cml_error *cml_array_capture(MLMultiArray *array, int32_t element, cml_value *value) {
  cml_layout_use pack = ^(const cml_layout *source) {
    return cml_array_pack(source, element, value);
  };
  /* An array in a pixel buffer has an address only while it is locked. */
  if (array.pixelBuffer) return cml_array_read(array, value->name, pack);

/* Apple prefers the handlers, but their address is good only inside them, which costs a copy. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  void *bytes = array.dataPointer;
#pragma clang diagnostic pop
  return use_layout(array, bytes, array.strides, value->name, ^(const cml_layout *source) {
    if (!bytes || source->element != element || !cml_layout_is_packed(source)) return pack(source);
    value->owner = array;
    value->bytes = bytes;
    value->size = cml_layout_span(source);
    return cml_value_describe(value, CML_KIND_ARRAY, element, source->shape, source->rank);
  });
}
