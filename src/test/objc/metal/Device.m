/* The device and what it makes, but for queues. */
#include "../../c/worker.h"
#include "../runtime/accounting.h"
#import "StandIn.h"

enum { PRIVATE = 32, SHARED = 0, SAFE_MATH = 0, PRECISE_FUNCTIONS = 1, TO_FILE = 2 };
enum { COMPILE_FAILURE = 3, INJECTED = 999 };

static bool throws, sandboxed;

void stand_in_start(const char *manner) {
  throws = strcmp(manner, "throws") == 0;
  sandboxed = strcmp(manner, "sandboxed") == 0;
  accounting_start();
}

int64_t stand_in_live(void) {
  worker_drain();
  return accounting_live_objects() + accounting_live_blocks();
}

NSError *error_with(NSInteger code, NSString *text) {
  NSDictionary *details = [NSDictionary dictionaryWithObject:text forKey:NSLocalizedDescriptionKey];
  return [NSError errorWithDomain:@"StandIn" code:code userInfo:details];
}

void may_throw(SEL method) {
  if (throws && fault_due(sel_getName(method))) [NSException raise:@"Injected" format:@"a fault"];
}

bool refuses(SEL method, NSError **error) {
  may_throw(method);
  if (throws || !fault_due(sel_getName(method))) return false;
  if (error) *error = error_with(INJECTED, @"a fault");
  return true;
}

@implementation Buffer

+ (id)newAt:(void *)memory length:(NSUInteger)size {
  Buffer *made = [self new];
  made->owned = !memory;
  made->bytes = memory ?: malloc(size);
  made->length = size;
  return made;
}

- (void)dealloc {
  if (owned) free(bytes);
  [super dealloc];
}

@end

@implementation Program

+ (id)newWith:(NSString *)string {
  Program *made = [self new];
  made->text = [string copy];
  return made;
}

- (id)newFunctionWithName:(NSString *)name {
  if (refuses(_cmd, nullptr) || !strstr([text UTF8String], [name UTF8String])) return nil;
  return [Program newWith:name];
}

- (NSUInteger)maxTotalThreadsPerThreadgroup {
  return 512;
}

- (void)dealloc {
  [text release];
  [super dealloc];
}

@end

@interface MTLCompileOptions : NSObject {
 @public
  bool safe, precise;
}
@end

@implementation MTLCompileOptions

- (void)setMathMode:(NSInteger)mode {
  safe = mode == SAFE_MATH;
}

- (void)setMathFloatingPointFunctions:(NSInteger)functions {
  precise = functions == PRECISE_FUNCTIONS;
}

@end

@interface Device : NSObject
@end

@implementation Device

- (NSString *)name {
  may_throw(_cmd);
  return @"Stand-in";
}

- (BOOL)hasUnifiedMemory {
  return YES;
}

- (uint64_t)recommendedMaxWorkingSetSize {
  return 8ULL << 30;
}

- (NSUInteger)maxBufferLength {
  return 1 << 30;
}

- (MTLSize)maxThreadsPerThreadgroup {
  return (MTLSize){1024, 1024, 1024};
}

- (id)newCommandQueueWithMaxCommandBufferCount:(NSUInteger)count {
  return refuses(_cmd, nullptr) ? nil : [CommandQueue new];
}

- (id)newSharedEvent {
  may_throw(_cmd);
  return sandboxed ? nil : [SharedEvent new];
}

- (id)newBufferWithLength:(NSUInteger)length options:(NSUInteger)options {
  require(options == PRIVATE && length > 0 && length <= [self maxBufferLength],
          "a buffer is valid");
  return refuses(_cmd, nullptr) ? nil : [Buffer newAt:nullptr length:length];
}

- (id)newBufferWithBytes:(const void *)bytes length:(NSUInteger)length options:(NSUInteger)options {
  require(options == SHARED && length > 0, "a buffer with contents is shared");
  if (refuses(_cmd, nullptr)) return nil;
  Buffer *made = [Buffer newAt:nullptr length:length];
  memcpy(made->bytes, bytes, length);
  return made;
}

- (id)newBufferWithBytesNoCopy:(void *)bytes
                        length:(NSUInteger)length
                       options:(NSUInteger)options
                   deallocator:(void (^)(void *, NSUInteger))deallocator {
  require(options == SHARED && ((uintptr_t)bytes | length) % 16384 == 0, "lent memory is pages");
  return refuses(_cmd, nullptr) ? nil : [Buffer newAt:bytes length:length];
}

- (id)newLibraryWithSource:(NSString *)source
                   options:(MTLCompileOptions *)options
                     error:(NSError **)error {
  require(options->safe && options->precise, "arithmetic keeps infinities and NaN");
  if (refuses(_cmd, error)) return nil;
  if (![source hasPrefix:@"#error"]) return [Program newWith:source];
  *error = error_with(COMPILE_FAILURE, @"the log");
  return nil;
}

- (id)newComputePipelineStateWithFunction:(Program *)function error:(NSError **)error {
  require(function, "a pipeline has a function");
  return refuses(_cmd, error) ? nil : [Program newWith:function->text];
}

@end

NSArray *MTLCopyAllDevices(void) {
  return [[NSArray alloc] initWithObjects:[[Device new] autorelease], nil];
}

@interface MTLCaptureDescriptor : NSObject {
 @public
  bool has_device, to_file, has_file;
}
@end

@implementation MTLCaptureDescriptor

- (void)setCaptureObject:(id)object {
  has_device = [object isKindOfClass:[Device class]];
}

- (void)setDestination:(NSInteger)destination {
  to_file = destination == TO_FILE;
}

- (void)setOutputURL:(NSURL *)file {
  has_file = [[file path] hasSuffix:@".gputrace"];
}

@end

@interface MTLCaptureManager : NSObject
@end

@implementation MTLCaptureManager

static bool capturing;

+ (id)sharedCaptureManager {
  return [[self new] autorelease];
}

- (BOOL)isCapturing {
  return capturing;
}

- (BOOL)supportsDestination:(NSInteger)destination {
  return destination == TO_FILE;
}

- (BOOL)startCaptureWithDescriptor:(MTLCaptureDescriptor *)what error:(NSError **)error {
  require(!capturing && what->has_device && what->to_file && what->has_file, "a capture is valid");
  return capturing = !refuses(_cmd, error);
}

- (void)stopCapture {
  require(capturing, "a capture stops once");
  capturing = false;
  may_throw(_cmd);
}

@end
