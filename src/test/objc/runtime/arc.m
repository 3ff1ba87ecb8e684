/* What code compiled with ARC needs and GCC's Objective-C runtime lacks. */
#include <Block.h>
#include <Block_private.h>
#import <Foundation/Foundation.h>
#include <objc/message.h>

/* Blocks are not objects here, so they cannot be sent messages. Copying one keeps its first word.
 */
static bool is_block(id object) {
  return *(void **)object == _NSConcreteStackBlock || *(void **)object == _NSConcreteGlobalBlock;
}

static bool is_on_heap(id block) {
  return ((struct Block_layout *)block)->flags & BLOCK_NEEDS_FREE;
}

id objc_retain(id object) {
  if (!object || !is_block(object)) return [object retain];
  return is_on_heap(object) ? (id)_Block_copy(object) : object;
}

void objc_release(id object) {
  if (!object || !is_block(object)) {
    [object release];
  } else if (is_on_heap(object)) {
    _Block_release(object);
  }
}

id objc_retainBlock(id block) { return (id)_Block_copy(block); }

id objc_autorelease(id object) { return [object autorelease]; }

id objc_autoreleaseReturnValue(id object) { return [object autorelease]; }

id objc_retainAutorelease(id object) { return [[object retain] autorelease]; }

id objc_retainAutoreleaseReturnValue(id object) { return objc_retainAutorelease(object); }

id objc_retainAutoreleasedReturnValue(id object) { return objc_retain(object); }

void objc_storeStrong(id *place, id object) {
  id old = *place;
  *place = objc_retain(object);
  objc_release(old);
}

void *objc_autoreleasePoolPush(void) { return [NSAutoreleasePool new]; }

void objc_autoreleasePoolPop(void *pool) { [(NSAutoreleasePool *)pool release]; }

/* How the GNUstep ABI, the only one for which clang offers ARC here, looks up a method. */
typedef struct {
  Class owner;
  Class cached_for;
  const char *types;
  int version;
  IMP method;
} method_slot;

method_slot *objc_msg_lookup_sender(id *receiver, SEL selector, id sender) {
  static thread_local method_slot slot;
  /* The lookup can run +initialize, which may come back here, so the slot is written last. */
  IMP method = objc_msg_lookup(*receiver, selector);
  slot.method = method;
  return &slot;
}

void __real___objc_exec_class(unsigned long *module);

/* GCC's runtime accepts only its own version and size, which are a module's first two words. */
void __wrap___objc_exec_class(unsigned long *module) {
  module[0] = 8;
  module[1] = 32;
  __real___objc_exec_class(module);
}

void __real__Block_object_assign(void *place, const void *captured, int kind);
void __real__Block_object_dispose(const void *captured, int kind);

/* These make blocks in files without ARC retain the objects that they capture, as Apple's do. */
void __wrap__Block_object_assign(void *place, const void *captured, int kind) {
  if (kind == BLOCK_FIELD_IS_OBJECT) objc_retain((id)captured);
  __real__Block_object_assign(place, captured, kind);
}

void __wrap__Block_object_dispose(const void *captured, int kind) {
  __real__Block_object_dispose(captured, kind);
  if (kind == BLOCK_FIELD_IS_OBJECT) objc_release((id)captured);
}
