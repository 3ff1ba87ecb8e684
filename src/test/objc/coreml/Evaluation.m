#import "Evaluation.h"

#import "MultiArray.h"
#import "PixelBuffer.h"

constexpr int UNKNOWN_ELEMENT_TYPE = 0x30020;

static void refuse(NSString *what, NSString *name) {
  [NSException raise:@"Refused" format:@"%@: %@", what, name];
}

static void check_backings(Record *description, NSDictionary *backings) {
  for (NSString *name in backings) {
    for (MLFeatureDescription *input in [[description get:@"inputDescriptionsByName"] allValues]) {
      if ([input isFlexible]) refuse(@"A model with flexible shapes takes no backing", name);
    }
    MLFeatureValue *backing = [MLFeatureValue of:TYPE_ARRAY content:[backings objectForKey:name]];
    if (![[[description get:@"outputDescriptionsByName"] objectForKey:name]
            isAllowedValue:backing]) {
      refuse(@"The backing does not match its output", name);
    }
    [backing->content scribble];
  }
}

static NSMutableDictionary *read_inputs(NSDictionary *declared, NSDictionary *given) {
  NSMutableDictionary *values = [NSMutableDictionary dictionary];
  for (NSString *name in declared) {
    MLFeatureValue *value = [given objectForKey:name];
    if (![[declared objectForKey:name] isAllowedValue:value]) {
      refuse(@"This input is missing or does not match its description", name);
    }
    if (!value) continue;
    if (value->type == TYPE_ARRAY) {
      readings[READING_INPUT_ADDRESS] = (intptr_t)[value->content dataPointer];
    }
    [values setObject:value->type == TYPE_ARRAY ? [value->content read] : value->content
               forKey:name];
  }
  return values;
}

/* Another type that holds every one of the values. */
static NSInteger other_type(Tensor *tensor, NSInteger declared) {
  bool fit_halves = declared == FLOAT32;
  for (long i = 0; i < tensor->count; i++) {
    fit_halves &= (_Float16)tensor->values[i] == tensor->values[i];
  }
  if (fit_halves) return FLOAT16;
  return declared == FLOAT16 ? FLOAT32 : FLOAT64;
}

static MLMultiArray *lay_out(Tensor *tensor, NSInteger declared, MLMultiArray *backing,
                             int faults) {
  MLMultiArray *array = backing;
  if (!array) {
    array = [MLMultiArray
        arrayWithShape:[tensor->shape count] > 0 ? tensor->shape : @[ @1 ]
                  type:faults & FAULT_OTHER_TYPE ? other_type(tensor, declared) : declared
                faults:faults];
  }
  [array write:tensor];
  if (!backing && (faults & FAULT_UNKNOWN_TYPE)) [array claimType:UNKNOWN_ELEMENT_TYPE];
  return array;
}

/* The input that an output is a mere copy of, which Core ML may then return itself. */
static MLMultiArray *passed_through(Tensor *result, NSDictionary *read, NSDictionary *given) {
  MLFeatureValue *input = [given objectForKey:[[read allKeysForObject:result] firstObject]];
  return input ? input->content : nil;
}

MLDictionaryFeatureProvider *evaluate(Program *program, Record *description,
                                      MLDictionaryFeatureProvider *inputs, MLState *state,
                                      NSDictionary *backings, int faults) {
  if (!state && [[description get:@"stateDescriptionsByName"] count] > 0) {
    refuse(@"This function needs a state", [description get:@"function"]);
  }
  check_backings(description, backings);
  if (faults & FAULT_IGNORES_BACKINGS) backings = nil;
  NSDictionary *read = read_inputs([description get:@"inputDescriptionsByName"], inputs->values);
  NSMutableDictionary *values = [[read mutableCopy] autorelease];
  [state readInto:values];
  [program run:values];
  [state writeFrom:values];

  NSDictionary *declared = [description get:@"outputDescriptionsByName"];
  NSMutableDictionary *outputs = [NSMutableDictionary dictionary];
  bool rearranges =
      faults & (FAULT_PADDED_ROWS | FAULT_COLUMN_MAJOR | FAULT_OTHER_TYPE | FAULT_UNKNOWN_TYPE);
  for (NSString *name in declared) {
    MLFeatureDescription *output = [declared objectForKey:name];
    NSInteger type = [output integer:@"type"];
    id content = [values objectForKey:name];
    if (content && type == TYPE_IMAGE) content = [content duplicateWithFaults:faults];
    if (content && type == TYPE_ARRAY) {
      MLMultiArray *backing = [backings objectForKey:name];
      MLMultiArray *input =
          backing || rearranges ? nil : passed_through(content, read, inputs->values);
      content = input
                    ?: lay_out(content, [[output constraint] integer:@"dataType"] ?: FLOAT32,
                               backing, faults);
    }
    [outputs setObject:[MLFeatureValue of:type content:content] forKey:name];
  }
  MLDictionaryFeatureProvider *provider = [MLDictionaryFeatureProvider of:outputs];
  provider->throws = (faults & FAULT_THROWS_FROM_OUTPUTS) != 0;
  return provider;
}
