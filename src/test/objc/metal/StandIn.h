/* A stand-in for Metal, which lets the real driver run on Linux. It ends the process where Metal or
 * its validation layer would. Its manner is "nil" or "throws", for how a call fails, or
 * "sandboxed", which is "nil" with no shared events. */
#pragma once

#import <Foundation/Foundation.h>
#include <stdatomic.h>

#include "../../c/faults.h"

constexpr int MAX_STEPS = 64;

typedef struct {
  NSUInteger width, height, depth;
} MTLSize;

/* For a method that can return nothing: throws, or returns whether it must. */
bool refuses(SEL method, NSError **error);

/* For a method that can only throw. */
void may_throw(SEL method);

NSError *error_with(NSInteger code, NSString *text);

@interface Buffer : NSObject {
 @public
  uint8_t *bytes;
  NSUInteger length;
  bool owned;
}
@end

/* A library holds its source. A function and a pipeline hold their name. */
@interface Program : NSObject {
 @public
  NSString *text;
}
@end

@interface SharedEvent : NSObject {
  atomic_ullong value;
  void (^listeners[MAX_STEPS])(id, uint64_t);
}
@end

@interface CommandQueue : NSObject
@end
