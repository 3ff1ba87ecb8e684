#import "text.h"

#include <stdlib.h>
#include <string.h>

struct cml_text {
  char *chars;
};

cml_text *cml_text_new(void) { return calloc(1, sizeof(cml_text)); }

const char *cml_text_chars(const cml_text *text) { return text->chars ?: ""; }

void cml_text_free(cml_text *text) {
  if (!text) return;
  free(text->chars);
  free(text);
}

static cml_error *set_utf8(cml_text *text, NSData *utf8) {
  char *chars = calloc(utf8.length + 1, 1);
  if (!chars) return cml_error_out_of_memory();
  if (utf8.length > 0) memcpy(chars, utf8.bytes, utf8.length);
  free(text->chars);
  text->chars = chars;
  return nullptr;
}

cml_error *cml_text_set(cml_text *text, NSString *string) {
  return set_utf8(text, cml_string_to_utf8(string));
}

cml_error *cml_text_set_json(cml_text *text, id document) {
  NSError *error;
  NSData *json = [NSJSONSerialization dataWithJSONObject:document options:0 error:&error];
  return json ? set_utf8(text, json) : cml_error_reported(error);
}

cml_error *cml_string_from_chars(const char *chars, NSString *__strong *string) {
  *string = chars ? [NSString stringWithUTF8String:chars] : nil;
  return *string ? nullptr
                 : cml_error_new(CML_ERROR_ARGUMENT, @"A name or path is not UTF-8 text.");
}

NSData *cml_string_to_utf8(NSString *string) {
  return [string dataUsingEncoding:NSUTF8StringEncoding allowLossyConversion:YES];
}
