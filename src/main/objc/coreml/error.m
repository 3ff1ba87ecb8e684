#import "error.h"

#include <stdlib.h>
#include <string.h>

struct cml_error {
  int32_t kind;
  int64_t code;
  const char *domain;
  const char *text;
};

/* Bounds the walk, since nothing stops errors from forming a ring. */
constexpr int MAX_UNDERLYING_ERRORS = 8;

static cml_error out_of_memory = {CML_ERROR_MEMORY, 0, "", "Native memory has run out."};

static cml_error *create(int32_t kind, NSString *domain, int64_t code, NSString *text) {
  const char *domain_chars = domain.UTF8String ?: "";
  const char *text_chars = text.UTF8String ?: "Core ML failed without giving a reason.";
  size_t domain_size = strlen(domain_chars) + 1;
  size_t text_size = strlen(text_chars) + 1;
  cml_error *error = malloc(sizeof *error + domain_size + text_size);
  if (!error) return &out_of_memory;
  char *strings = (char *)(error + 1);
  *error = (cml_error){kind, code, memcpy(strings, domain_chars, domain_size),
                       memcpy(strings + domain_size, text_chars, text_size)};
  return error;
}

cml_error *cml_error_new(int32_t kind, NSString *text) { return create(kind, nil, 0, text); }

cml_error *cml_error_out_of_memory(void) { return &out_of_memory; }

cml_error *cml_error_reported(NSError *error) {
  NSString *text = error.localizedDescription;
  NSError *cause = error.userInfo[NSUnderlyingErrorKey];
  for (int i = 0; i < MAX_UNDERLYING_ERRORS && [cause isKindOfClass:[NSError class]]; i++) {
    text = [NSString stringWithFormat:@"%@ Caused by: %@ (%@ %ld)", text,
                                      cause.localizedDescription, cause.domain, cause.code];
    cause = cause.userInfo[NSUnderlyingErrorKey];
  }
  return create(CML_ERROR_REPORTED, error.domain, error.code, text);
}

cml_error *cml_guard(NS_NOESCAPE cml_step step) {
  @autoreleasepool {
    @try {
      return step();
    } @catch (NSException *exception) {
      return create(CML_ERROR_THROWN, exception.name, 0, exception.reason);
    } @catch (...) {
      /* Much of Core ML is C++. */
      return create(CML_ERROR_THROWN, nil, 0, @"Core ML threw something other than NSException.");
    }
  }
}

int32_t cml_error_kind(const cml_error *error) { return error->kind; }

const char *cml_error_domain(const cml_error *error) { return error->domain; }

int64_t cml_error_code(const cml_error *error) { return error->code; }

const char *cml_error_text(const cml_error *error) { return error->text; }

void cml_error_free(cml_error *error) {
  if (error != &out_of_memory) free(error);
}
