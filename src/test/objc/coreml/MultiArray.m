#import "MultiArray.h"

#include <Block.h>

#import "Behaviour.h"

constexpr int PADDED_ROW_MULTIPLE = 32;

static NSInteger element_size(NSInteger type) { return (type & 0xff) / 8; }

static NSInteger at(NSArray *numbers, NSInteger index) {
  return [[numbers objectAtIndex:index] integerValue];
}

@implementation MLMultiArray

- (id)initWithDataPointer:(void *)bytes
                    shape:(NSArray *)dimensions
                 dataType:(NSInteger)type
                  strides:(NSArray *)steps
              deallocator:(void (^)(void *))done
                    error:(NSError **)error {
  if ([dimensions count] == 0 || [dimensions count] != [steps count]) {
    *error = model_error(@"The shape and the strides must have the same rank, above zero.");
    [self release];
    return nil;
  }
  memory = bytes;
  dataType = type;
  shape = [dimensions copy];
  strides = [steps copy];
  deallocator = Block_copy(done);
  for (NSUInteger axis = 0; axis < [shape count]; axis++) {
    size = MAX(size, at(shape, axis) * at(strides, axis) * element_size(type));
  }
  return self;
}

+ (MLMultiArray *)ownedWithShape:(NSArray *)shape type:(NSInteger)type strides:(NSArray *)strides {
  NSError *error;
  MLMultiArray *array = [[MLMultiArray alloc] initWithDataPointer:nullptr shape:shape dataType:type
                                                          strides:strides
                                                      deallocator:^(void *bytes) {
                                                        free(bytes);
                                                      }
                                                            error:&error];
  array->memory = malloc(array->size ?: 1);
  return [array autorelease];
}

+ (MLMultiArray *)arrayWithShape:(NSArray *)shape type:(NSInteger)type faults:(int)faults {
  NSMutableArray *strides = [[shape mutableCopy] autorelease];
  NSInteger rank = [shape count];
  NSInteger stride = 1;
  for (NSInteger i = 0; i < rank; i++) {
    NSInteger axis = faults & FAULT_COLUMN_MAJOR ? i : rank - 1 - i;
    [strides replaceObjectAtIndex:axis withObject:@(stride)];
    stride *= at(shape, axis);
    if (i == 0 && (faults & FAULT_PADDED_ROWS)) {
      stride += PADDED_ROW_MULTIPLE - stride % PADDED_ROW_MULTIPLE;
    }
  }
  MLMultiArray *array = [self ownedWithShape:shape type:type strides:strides];
  [array scribble];
  return array;
}

- (void)dealloc {
  if (deallocator) deallocator(memory);
  Block_release(deallocator);
  [shape release];
  [strides release];
  [super dealloc];
}

- (NSArray *)shape {
  return shape;
}

- (NSArray *)strides {
  return strides;
}

- (NSInteger)dataType {
  return dataType;
}

- (void *)dataPointer {
  return memory;
}

- (void *)pixelBuffer {
  return nullptr;
}

- (void)getBytesWithHandler:(void (^)(const void *, NSInteger))handler {
  handler(memory, size);
}

- (void)getMutableBytesWithHandler:(void (^)(void *, NSInteger, NSArray *))handler {
  handler(memory, size, strides);
}

/* In float16 these bytes are NaN. */
- (void)scribble {
  memset(memory, 0x7d, size);
}

- (void)claimType:(NSInteger)type {
  dataType = type;
}

- (MLMultiArray *)moved {
  MLMultiArray *copy = [MLMultiArray ownedWithShape:shape type:dataType strides:strides];
  memcpy(copy->memory, memory, size);
  return copy;
}

- (BOOL)hasDirtyPadding {
  MLMultiArray *padding = [self moved];
  [padding write:[Tensor zeros:shape]];
  for (NSInteger i = 0; i < size; i++) {
    if (padding->memory[i]) return YES;
  }
  return NO;
}

- (char *)element:(long)index {
  NSInteger offset = 0;
  for (int axis = (int)[shape count] - 1; axis >= 0; axis--) {
    offset += index % at(shape, axis) * at(strides, axis);
    index /= at(shape, axis);
  }
  return memory + offset * element_size(dataType);
}

- (Tensor *)read {
  Tensor *tensor = [Tensor zeros:shape];
  for (long i = 0; i < tensor->count; i++) {
    tensor->values[i] = load_element([self element:i], dataType);
  }
  return tensor;
}

- (void)write:(Tensor *)tensor {
  for (long i = 0; i < tensor->count; i++) {
    store_element([self element:i], dataType, tensor->values[i]);
  }
}

@end
