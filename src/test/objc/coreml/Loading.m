/* Compiling and loading. A compiled model is a folder with the specification and its weights. */
#import "Loading.h"

#import "Model.h"

static NSString *const SPECIFICATION_FILE = @"stand-in.mlmodel";

// clang-format off
RECORD(MLOptimizationHints,
       SETS(NSInteger, setReshapeFrequency, reshapeFrequency)
       SETS(NSInteger, setSpecializationStrategy, specializationStrategy))
RECORD(MLModelConfiguration,
       SETS(NSInteger, setComputeUnits, computeUnits)
       SETS(BOOL, setAllowLowPrecisionAccumulationOnGPU, lowPrecision)
       SETS_OBJECT(setOptimizationHints, hints) SETS_OBJECT(setFunctionName, function))
// clang-format on

@interface MLModelAsset : Record
@end

@implementation MLModelAsset

+ (id)modelAssetWithSpecificationData:(NSData *)data error:(NSError **)error {
  return attempt(0, error, ^{
    return [self with:@"specification", [Message parse:data], nil];
  });
}

@end

static NSString *child(NSString *folder, NSString *name) {
  return [folder stringByAppendingPathComponent:name];
}

static NSData *contents_of(NSString *path) {
  NSData *bytes = [NSData dataWithContentsOfFile:path];
  if (!bytes) [NSException raise:@"Missing" format:@"Unable to read %@.", path];
  return bytes;
}

Message *read_specification(id source) {
  if ([source isKindOfClass:[MLModelAsset class]]) return [source get:@"specification"];
  return [Message parse:contents_of(child([source path], SPECIFICATION_FILE))];
}

static NSString *root_model(NSString *package) {
  NSData *json = contents_of(child(package, @"Manifest.json"));
  NSDictionary *manifest = [NSJSONSerialization JSONObjectWithData:json options:0 error:nullptr];
  NSDictionary *root = [[manifest objectForKey:@"itemInfoEntries"]
      objectForKey:[manifest objectForKey:@"rootModelIdentifier"]];
  return child(child(package, @"Data"), [root objectForKey:@"path"]);
}

/* As in Core ML, the extension says what the source is, and the caller owns the result. */
static NSURL *compile(NSString *source) {
  bool is_package = [[source pathExtension] isEqual:@"mlpackage"];
  if (!is_package && ![[source pathExtension] isEqual:@"mlmodel"]) {
    [NSException raise:@"Unknown" format:@"%@ is neither a .mlmodel nor a .mlpackage.", source];
  }
  NSString *specification = is_package ? root_model(source) : source;
  NSData *bytes = contents_of(specification);
  describe_model([Message parse:bytes], nil);

  NSString *compiled =
      [NSString stringWithFormat:@"%s/stand-in-%@.mlmodelc", getenv("TMPDIR") ?: "/tmp",
                                 [[NSUUID UUID] UUIDString]];
  NSFileManager *files = [[NSFileManager new] autorelease];
  [files createDirectoryAtPath:compiled withIntermediateDirectories:NO attributes:nil
                            error:nullptr];
  [bytes writeToFile:child(compiled, SPECIFICATION_FILE) atomically:NO];
  /* Every compiled model has this file. Its layout is private, and readers must cope with that. */
  [[NSMutableData dataWithLength:8] writeToFile:child(compiled, @"coremldata.bin") atomically:NO];
  if (is_package) {
    [files copyItemAtPath:child([specification stringByDeletingLastPathComponent], @"weights")
                   toPath:child(compiled, @"weights")
                    error:nullptr];
  }
  readings[READING_COMPILATIONS]++;
  return [NSURL fileURLWithPath:compiled];
}

static void load(id source, NSString *folder, Record *configuration,
                 void (^handler)(id, NSError *)) {
  int faults = faults_now;
  maybe_throw(faults);
  Record *hints = [configuration get:@"hints"];
  readings[READING_COMPUTE_UNITS] = [configuration integer:@"computeUnits"];
  readings[READING_LOW_PRECISION] = [configuration integer:@"lowPrecision"];
  readings[READING_RESHAPE_FREQUENCY] = [hints integer:@"reshapeFrequency"];
  readings[READING_SPECIALIZATION] = [hints integer:@"specializationStrategy"];
  id (^work)(void) = ^id {
    Message *model = read_specification(source);
    Record *description = describe_model(model, [configuration get:@"function"]);
    Program *program = [Program of:model function:[description get:@"function"] folder:folder];
    [description set:@"classLabels" to:[program labels]];
    return [[[MLModel alloc] initWithProgram:program description:description] autorelease];
  };
  answer_later(faults, work, handler);
}

@implementation MLModel (Loading)

+ (void)compileModelAtURL:(NSURL *)url completionHandler:(void (^)(id, NSError *))handler {
  int faults = faults_now;
  maybe_throw(faults);
  id (^work)(void) = ^id {
    return compile([url path]);
  };
  answer_later(faults, work, handler);
}

+ (void)loadContentsOfURL:(NSURL *)url
            configuration:(Record *)configuration
        completionHandler:(void (^)(id, NSError *))handler {
  load(url, [url path], configuration, handler);
}

+ (void)loadModelAsset:(MLModelAsset *)asset
         configuration:(Record *)configuration
     completionHandler:(void (^)(id, NSError *))handler {
  load(asset, nil, configuration, handler);
}

@end
