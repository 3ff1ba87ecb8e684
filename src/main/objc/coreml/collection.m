#import "collection.h"

#include <string.h>

#import "text.h"

typedef struct {
  const char *next;
  int64_t left;
} reader;

static bool take(reader *from, void *into, int64_t size) {
  if (size > from->left) return false;
  memcpy(into, from->next, size);
  from->next += size;
  from->left -= size;
  return true;
}

/* nil if the bytes hold no item of that kind. */
static id take_item(reader *from, int32_t kind) {
  long long number;
  if (!take(from, &number, sizeof number)) return nil;
  if (kind == CML_KIND_INT64) return @(number);
  if (kind != CML_KIND_STRING || number < 0 || number > from->left) return nil;
  const char *start = from->next;
  from->next += number;
  from->left -= number;
  return [[NSString alloc] initWithBytes:start length:number encoding:NSUTF8StringEncoding];
}

cml_error *cml_dictionary_to_feature(const cml_value *value, MLFeatureValue *__strong *feature) {
  NSMutableDictionary *entries = [NSMutableDictionary dictionary];
  reader from = {value->bytes, value->size};
  while (from.left > 0) {
    id key = take_item(&from, value->format);
    double number;
    if (!key || !take(&from, &number, sizeof number)) return cml_value_malformed(value);
    entries[key] = @(number);
  }
  NSError *error;
  *feature = [MLFeatureValue featureValueWithDictionary:entries error:&error];
  return *feature ? nullptr : cml_error_reported(error);
}

cml_error *cml_sequence_to_feature(const cml_value *value, MLFeatureValue *__strong *feature) {
  NSMutableArray *items = [NSMutableArray array];
  reader from = {value->bytes, value->size};
  while (from.left > 0) {
    id item = take_item(&from, value->format);
    if (!item) return cml_value_malformed(value);
    [items addObject:item];
  }
  MLSequence *sequence = value->format == CML_KIND_STRING
                             ? [MLSequence sequenceWithStringArray:items]
                             : [MLSequence sequenceWithInt64Array:items];
  *feature = [MLFeatureValue featureValueWithSequence:sequence];
  return nullptr;
}

static cml_error *put_item(NSMutableData *into, id item, int32_t kind, const cml_value *value) {
  bool is_string = kind == CML_KIND_STRING;
  if (![item isKindOfClass:is_string ? [NSString class] : [NSNumber class]]) {
    return CML_FAIL(CML_ERROR_RESULT, @"Core ML put items of an unexpected type in \"%s\".",
                    value->name);
  }
  NSData *utf8 = is_string ? cml_string_to_utf8(item) : nil;
  int64_t number = is_string ? (int64_t)utf8.length : ((NSNumber *)item).longLongValue;
  [into appendBytes:&number length:sizeof number];
  if (utf8.length > 0) [into appendBytes:utf8.bytes length:utf8.length];
  return nullptr;
}

static cml_error *finish(cml_value *value, int32_t kind, int32_t item_kind, int64_t count,
                         NSData *items) {
  CML_TRY(cml_value_describe(value, kind, item_kind, &count, 1));
  return cml_value_fill(value, items.bytes, items.length);
}

cml_error *cml_dictionary_capture(NSDictionary<id, NSNumber *> *dictionary, cml_value *value) {
  NSMutableData *entries = [NSMutableData dataWithCapacity:dictionary.count * 32];
  int32_t key_kind = CML_KIND_STRING;
  int64_t count = 0;
  for (id key in dictionary) {
    if (count++ == 0 && [key isKindOfClass:[NSNumber class]]) key_kind = CML_KIND_INT64;
    CML_TRY(put_item(entries, key, key_kind, value));
    double number = dictionary[key].doubleValue;
    [entries appendBytes:&number length:sizeof number];
  }
  return finish(value, CML_KIND_DICTIONARY, key_kind, count, entries);
}

cml_error *cml_sequence_capture(MLSequence *sequence, cml_value *value) {
  int32_t kind = (int32_t)sequence.type;
  if (kind != CML_KIND_STRING && kind != CML_KIND_INT64) {
    return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave the items of \"%s\" the unknown type %d.",
                    value->name, kind);
  }
  NSArray *list = kind == CML_KIND_STRING ? (NSArray *)sequence.stringValues : sequence.int64Values;
  NSMutableData *items = [NSMutableData dataWithCapacity:list.count * 16];
  for (id item in list) CML_TRY(put_item(items, item, kind, value));
  return finish(value, CML_KIND_SEQUENCE, kind, list.count, items);
}
