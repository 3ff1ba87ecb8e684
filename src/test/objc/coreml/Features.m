#import "Features.h"

#import "Behaviour.h"
#import "Record.h"

@interface MLSequence : Record
@end

@implementation MLSequence
INTEGER(type)
OBJECT(stringValues)
OBJECT(int64Values)

+ (id)sequenceWithStringArray:(NSArray *)items {
  return [self with:@"type", @(TYPE_STRING), @"stringValues", items, nil];
}

+ (id)sequenceWithInt64Array:(NSArray *)items {
  return [self with:@"type", @(TYPE_INT64), @"int64Values", items, nil];
}
@end

@implementation MLFeatureValue

+ (MLFeatureValue *)of:(NSInteger)type content:(id)content {
  MLFeatureValue *value = [[self new] autorelease];
  value->type = type;
  value->content = [content retain];
  return value;
}

// clang-format off
+ (id)featureValueWithInt64:(int64_t)value { return [self of:TYPE_INT64 content:@(value)]; }
+ (id)featureValueWithDouble:(double)value { return [self of:TYPE_DOUBLE content:@(value)]; }
+ (id)featureValueWithString:(id)value { return [self of:TYPE_STRING content:value]; }
+ (id)featureValueWithPixelBuffer:(void *)value { return [self of:TYPE_IMAGE content:value]; }
+ (id)featureValueWithMultiArray:(id)value { return [self of:TYPE_ARRAY content:value]; }
+ (id)featureValueWithSequence:(id)value { return [self of:TYPE_SEQUENCE content:value]; }

- (NSInteger)type { return type; }
- (BOOL)isUndefined { return content == nil; }
- (id)contentIf:(NSInteger)wanted { return type == wanted ? content : nil; }
- (int64_t)int64Value { return [[self contentIf:TYPE_INT64] longLongValue]; }
- (double)doubleValue { return [[self contentIf:TYPE_DOUBLE] doubleValue]; }
- (id)stringValue { return [self contentIf:TYPE_STRING]; }
- (void *)imageBufferValue { return [self contentIf:TYPE_IMAGE]; }
- (id)multiArrayValue { return [self contentIf:TYPE_ARRAY]; }
- (id)dictionaryValue { return [self contentIf:TYPE_DICTIONARY]; }
- (id)sequenceValue { return [self contentIf:TYPE_SEQUENCE]; }
// clang-format on

+ (id)featureValueWithDictionary:(NSDictionary *)entries error:(NSError **)error {
  return [self of:TYPE_DICTIONARY content:entries];
}

- (void)dealloc {
  [content release];
  [super dealloc];
}

@end

@implementation MLDictionaryFeatureProvider

+ (MLDictionaryFeatureProvider *)of:(NSDictionary *)values {
  return [[[self alloc] initWithDictionary:values error:nullptr] autorelease];
}

- (id)initWithDictionary:(NSDictionary *)dictionary error:(NSError **)error {
  values = [dictionary copy];
  return self;
}

- (void)dealloc {
  [values release];
  [super dealloc];
}

- (NSSet *)featureNames {
  return [NSSet setWithArray:[values allKeys]];
}

- (MLFeatureValue *)featureValueForName:(NSString *)name {
  if (throws) maybe_throw(FAULT_THROWS);
  return [values objectForKey:name];
}

@end

@implementation MLArrayBatchProvider

- (id)initWithFeatureProviderArray:(NSArray *)providers {
  rows = [providers copy];
  return self;
}

- (void)dealloc {
  [rows release];
  [super dealloc];
}

- (NSInteger)count {
  return [rows count];
}

- (id)featuresAtIndex:(NSInteger)index {
  return [rows objectAtIndex:index];
}

@end
