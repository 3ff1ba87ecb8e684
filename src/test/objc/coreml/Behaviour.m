#import "Behaviour.h"

atomic_int faults_now;
atomic_llong readings[READING_COUNT];
static const char *_Atomic first_violation;

void stand_in_set_faults(int32_t faults) { faults_now = faults; }

int64_t stand_in_read(int32_t reading) { return readings[reading]; }

void report_violation(const char *rule) {
  const char *none = nullptr;
  atomic_compare_exchange_strong(&first_violation, &none, rule);
}

const char *stand_in_take_violation(void) { return atomic_exchange(&first_violation, nullptr); }

static NSError *error_with(NSString *domain, NSInteger code, NSString *text, NSError *cause) {
  NSDictionary *details =
      [NSDictionary dictionaryWithObjectsAndKeys:text, NSLocalizedDescriptionKey, cause,
                                                 NSUnderlyingErrorKey, nil];
  return [NSError errorWithDomain:domain code:code userInfo:details];
}

NSError *model_error(NSString *text) { return error_with(@"com.apple.CoreML", 0, text, nil); }

void maybe_throw(int faults) {
  if (faults & FAULT_THROWS) {
    [NSException raise:NSInvalidArgumentException format:@"The stand-in was told to throw."];
  }
}

id attempt(int faults, NSError **error, id (^work)(void)) {
  if (faults & FAULT_FAILS_SILENTLY) return nil;
  if (faults & FAULT_RETURNS_ERRORS) {
    NSError *cause = error_with(@"com.apple.appleneuralengine", 8, @"The device is busy.", nil);
    *error = error_with(@"com.apple.CoreML", 3, @"The stand-in was told to fail.", cause);
    return nil;
  }
  @try {
    return work();
  } @catch (NSException *exception) {
    *error = model_error([exception reason]);
    return nil;
  }
}
