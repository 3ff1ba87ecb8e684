#import "provider.h"

#import "array.h"
#import "collection.h"
#import "image.h"
#import "text.h"

static_assert((int)MLFeatureTypeInt64 == CML_KIND_INT64 &&
                  (int)MLFeatureTypeDouble == CML_KIND_DOUBLE &&
                  (int)MLFeatureTypeString == CML_KIND_STRING &&
                  (int)MLFeatureTypeImage == CML_KIND_IMAGE &&
                  (int)MLFeatureTypeMultiArray == CML_KIND_ARRAY &&
                  (int)MLFeatureTypeDictionary == CML_KIND_DICTIONARY &&
                  (int)MLFeatureTypeSequence == CML_KIND_SEQUENCE &&
                  (int)MLFeatureTypeState == CML_KIND_STATE,
              "kinds are numbered as Core ML's feature types");

static cml_error *array_to_feature(const cml_value *value, MLFeatureValue *__strong *feature) {
  cml_layout layout;
  MLMultiArray *array;
  CML_TRY(cml_array_layout_of(value, &layout));
  CML_TRY(cml_array_lend(&layout, (cml_loan *)&value->loan, &array));
  *feature = [MLFeatureValue featureValueWithMultiArray:array];
  return nullptr;
}

/* nil if the bytes hold no number or string. */
static MLFeatureValue *scalar_to_feature(const cml_value *value) {
  if (value->kind == CML_KIND_INT64 && value->size == sizeof(int64_t)) {
    return [MLFeatureValue featureValueWithInt64:*(int64_t *)value->bytes];
  }
  if (value->kind == CML_KIND_DOUBLE && value->size == sizeof(double)) {
    return [MLFeatureValue featureValueWithDouble:*(double *)value->bytes];
  }
  if (value->kind != CML_KIND_STRING) return nil;
  NSString *string = [[NSString alloc] initWithBytes:value->bytes length:value->size
                                            encoding:NSUTF8StringEncoding];
  return string ? [MLFeatureValue featureValueWithString:string] : nil;
}

static cml_error *to_feature(const cml_value *value, MLFeatureValue *__strong *feature) {
  switch (value->kind) {
    case CML_KIND_ARRAY: return array_to_feature(value, feature);
    case CML_KIND_IMAGE: return cml_image_to_feature(value, feature);
    case CML_KIND_DICTIONARY: return cml_dictionary_to_feature(value, feature);
    case CML_KIND_SEQUENCE: return cml_sequence_to_feature(value, feature);
    default:
      *feature = scalar_to_feature(value);
      return *feature ? nullptr : cml_value_malformed(value);
  }
}

cml_error *cml_provider_from_values(NSDictionary<NSString *, MLFeatureValue *> *values,
                                    id<MLFeatureProvider> __strong *provider) {
  NSError *error;
  *provider = [[MLDictionaryFeatureProvider alloc] initWithDictionary:values error:&error];
  return *provider ? nullptr : cml_error_reported(error);
}

cml_error *cml_provider_from_features(const cml_features *features,
                                      id<MLFeatureProvider> __strong *provider) {
  NSMutableDictionary<NSString *, MLFeatureValue *> *values = [NSMutableDictionary dictionary];
  for (int32_t i = 0; i < cml_features_count(features); i++) {
    const cml_value *value = cml_features_get(features, i);
    NSString *name;
    MLFeatureValue *feature;
    CML_TRY(cml_string_from_chars(value->name, &name));
    CML_TRY(to_feature(value, &feature));
    values[name] = feature;
  }
  return cml_provider_from_values(values, provider);
}

static cml_error *capture_scalar(cml_value *value, int32_t kind, const void *bytes, int64_t size) {
  CML_TRY(cml_value_describe(value, kind, 0, nullptr, 0));
  return cml_value_fill(value, bytes, size);
}

static cml_error *capture(MLFeatureValue *feature, int32_t element, cml_value *value) {
  int32_t kind = (int32_t)feature.type;
  switch (kind) {
    case CML_KIND_INT64:
      return capture_scalar(value, kind, &(int64_t){feature.int64Value}, sizeof(int64_t));
    case CML_KIND_DOUBLE:
      return capture_scalar(value, kind, &(double){feature.doubleValue}, sizeof(double));
    case CML_KIND_STRING: {
      NS_VALID_UNTIL_END_OF_SCOPE NSData *utf8 = cml_string_to_utf8(feature.stringValue);
      return capture_scalar(value, kind, utf8.bytes, utf8.length);
    }
    case CML_KIND_ARRAY: return cml_array_capture(feature.multiArrayValue, element, value);
    case CML_KIND_IMAGE: return cml_image_capture(feature.imageBufferValue, value);
    case CML_KIND_DICTIONARY: return cml_dictionary_capture(feature.dictionaryValue, value);
    case CML_KIND_SEQUENCE: return cml_sequence_capture(feature.sequenceValue, value);
    default:
      return CML_FAIL(CML_ERROR_RESULT, @"Core ML gave \"%s\" the unknown feature type %d.",
                      value->name, kind);
  }
}

cml_error *cml_provider_capture(id<MLFeatureProvider> provider,
                                NSDictionary<NSString *, NSNumber *> *elements,
                                cml_features *features) {
  for (NSString *name in provider.featureNames) {
    /* The feature owns its pixel buffer. */
    NS_VALID_UNTIL_END_OF_SCOPE MLFeatureValue *feature = [provider featureValueForName:name];
    if (!feature || feature.isUndefined) continue;
    CML_TRY(cml_features_append(features, name.UTF8String, ^(cml_value *value) {
      return capture(feature, elements[name].intValue, value);
    }));
  }
  return nullptr;
}
