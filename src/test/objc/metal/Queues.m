/* Command buffers, their encoders and events. The work is done by blocks, on the worker. */
#include <Block.h>

#include "../../c/worker.h"
#import "StandIn.h"

/* The driver's own kernels, from their real source. */
typedef unsigned char uchar;
#define kernel static
#define device
#define constant const
#define METAL_SOURCE(...) __VA_ARGS__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#include "../../../main/objc/metal/transfers.h"

enum { MAX_BINDINGS = 31, COMMITTED = 2, COMPLETED = 4, FAILED = 5, TIMEOUT = 2 };

typedef void (^step)(void);

@interface MTLSharedEventListener : NSObject
@end

@implementation MTLSharedEventListener
@end

@implementation SharedEvent

- (uint64_t)signaledValue {
  return value;
}

- (void)notifyListener:(id)listener atValue:(uint64_t)at block:(void (^)(id, uint64_t))block {
  may_throw(_cmd);
  require(listener && at > value && at < MAX_STEPS, "a listener waits for a value to come");
  listeners[at] = Block_copy(block);
}

- (void)signal:(uint64_t)reached {
  value = reached;
  if (listeners[reached]) listeners[reached](self, reached);
}

- (void)dealloc {
  for (int i = 0; i < MAX_STEPS; i++) Block_release(listeners[i]);
  [super dealloc];
}

@end

@interface CommandBuffer : NSObject {
 @public
  step steps[MAX_STEPS];
  int count;
  void (^handler)(id);
  bool encoding, fails;
  atomic_int status;
}
- (void)add:(step)next;
@end

@interface Encoder : NSObject {
 @public
  CommandBuffer *commands;
  Program *pipeline;
  Buffer *buffers[MAX_BINDINGS];
  NSUInteger offsets[MAX_BINDINGS];
}
@end

static void require_blit(Buffer *buffer, NSUInteger offset, NSUInteger size) {
  require(buffer && size > 0 && offset + size <= buffer->length, "a blit lies inside its buffer");
  require((offset | size) % 4 == 0, "a blit is aligned");
}

@implementation Encoder

- (void)fillBuffer:(Buffer *)buffer range:(NSRange)range value:(uint8_t)value {
  may_throw(_cmd);
  require_blit(buffer, range.location, range.length);
  [commands add:^{
    memset(buffer->bytes + range.location, value, range.length);
  }];
}

- (void)copyFromBuffer:(Buffer *)source
          sourceOffset:(NSUInteger)from
              toBuffer:(Buffer *)target
     destinationOffset:(NSUInteger)to
                  size:(NSUInteger)size {
  may_throw(_cmd);
  require_blit(source, from, size);
  require_blit(target, to, size);
  [commands add:^{
    memcpy(target->bytes + to, source->bytes + from, size);
  }];
}

- (void)setComputePipelineState:(Program *)state {
  may_throw(_cmd);
  ASSIGN(pipeline, state);
}

- (void)setBuffer:(Buffer *)buffer offset:(NSUInteger)offset atIndex:(NSUInteger)index {
  may_throw(_cmd);
  require(buffer && offset < buffer->length && index < MAX_BINDINGS, "a binding is valid");
  ASSIGN(buffers[index], buffer);
  offsets[index] = offset;
}

- (void)setBytes:(const void *)bytes length:(NSUInteger)length atIndex:(NSUInteger)index {
  may_throw(_cmd);
  Buffer *copy = [[Buffer new] autorelease];
  copy->owned = true;
  copy->bytes = memcpy(malloc(length), bytes, length);
  ASSIGN(buffers[index], copy);
  offsets[index] = 0;
}

- (void)dispatchThreadgroups:(MTLSize)groups threadsPerThreadgroup:(MTLSize)size {
  may_throw(_cmd);
  uint threads =
      groups.width * groups.height * groups.depth * size.width * size.height * size.depth;
  require(pipeline && threads > 0, "a dispatch has a pipeline and threads");
  NSString *name = pipeline->text;
  Buffer *first = buffers[0], *second = buffers[1], *third = buffers[2];
  NSUInteger offset = offsets[0];
  [commands add:^{
    void *target = first->bytes + offset, *numbers = second->bytes;
    if ([name isEqual:@"fill_range"]) {
      for (uint i = 0; i < threads; i++) fill_range(target, numbers, i, threads);
    } else if ([name isEqual:@"copy_range"]) {
      for (uint i = 0; i < threads; i++) copy_range(target, numbers, third->bytes, i, threads);
    } else {
      run_test_kernel(target, *(int32_t *)numbers, *(int64_t *)third->bytes, threads);
    }
  }];
}

- (void)endEncoding {
  require(commands, "an encoder ends once");
  commands->encoding = false;
  DESTROY(commands);
}

- (void)dealloc {
  require(!commands, "an encoder ends before its release");
  [pipeline release];
  for (int i = 0; i < MAX_BINDINGS; i++) [buffers[i] release];
  [super dealloc];
}

@end

static void execute(void *job) {
  @autoreleasepool {
    CommandBuffer *commands = job;
    for (int i = 0; i < commands->count && !commands->fails; i++) commands->steps[i]();
    commands->status = commands->fails ? FAILED : COMPLETED;
    commands->handler(commands);
    [commands release];
  }
}

@implementation CommandBuffer

- (void)add:(step)next {
  require(count < MAX_STEPS && status == 0, "nothing is encoded after the commit");
  steps[count++] = Block_copy(next);
}

- (id)encoderFor:(SEL)method {
  require(!encoding, "one encoder is open at a time");
  if (refuses(method, nullptr)) return nil;
  encoding = true;
  Encoder *made = [[Encoder new] autorelease];
  made->commands = [self retain];
  return made;
}

- (id)blitCommandEncoder {
  return [self encoderFor:_cmd];
}

- (id)computeCommandEncoder {
  return [self encoderFor:_cmd];
}

- (void)encodeSignalEvent:(SharedEvent *)event value:(uint64_t)value {
  may_throw(_cmd);
  require(event && !encoding, "an event is signalled between encoders");
  [self add:^{
    [event signal:value];
  }];
}

- (void)addCompletedHandler:(void (^)(id))block {
  may_throw(_cmd);
  require(status == 0, "a handler is added before the commit");
  handler = Block_copy(block);
}

/* One that fails never signals its event. */
- (void)commit {
  require(!encoding && status == 0, "a commit comes once, after encoding");
  fails = refuses(_cmd, nullptr);
  status = COMMITTED;
  worker_add(execute, [self retain]);
}

- (void)waitUntilCompleted {
  worker_drain();
}

- (NSUInteger)status {
  return status;
}

- (NSError *)error {
  return fails ? error_with(TIMEOUT, @"a fault") : nil;
}

- (double)GPUStartTime {
  may_throw(_cmd);
  return 0;
}

- (double)GPUEndTime {
  return 0.002;
}

- (void)dealloc {
  for (int i = 0; i < count; i++) Block_release(steps[i]);
  Block_release(handler);
  [super dealloc];
}

@end

@implementation CommandQueue

- (id)commandBuffer {
  return refuses(_cmd, nullptr) ? nil : [[CommandBuffer new] autorelease];
}

@end
