#pragma once

#include "cml_text.h"
#import "error.h"

[[nodiscard]] cml_error *cml_text_set(cml_text *text, NSString *string);
[[nodiscard]] cml_error *cml_text_set_json(cml_text *text, id document);

/* Fails on NULL and on bytes that are not UTF-8. */
[[nodiscard]] cml_error *cml_string_from_chars(const char *chars, NSString *__strong *string);

/* Unlike UTF8String, this keeps embedded zeros and survives half a surrogate pair. */
NSData *cml_string_to_utf8(NSString *string);
