#include "plain_prediction.h"

#import <CoreML/CoreML.h>
#include <semaphore.h>
#include <time.h>

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void await(sem_t *signal) {
  while (sem_wait(signal) != 0) continue;
}

static MLMultiArray *array_over(float *memory) {
  return [[MLMultiArray alloc] initWithDataPointer:memory shape:@[ @2, @3 ]
                                          dataType:MLMultiArrayDataTypeFloat32
                                           strides:@[ @3, @1 ]
                                       deallocator:nil
                                             error:nullptr];
}

static MLModel *load(NSData *specification, sem_t *done) {
  __block MLModel *loaded;
  [MLModel loadModelAsset:[MLModelAsset modelAssetWithSpecificationData:specification error:nullptr]
            configuration:[[MLModelConfiguration alloc] init]
        completionHandler:^(MLModel *model, NSError *error) {
          loaded = model;
          sem_post(done);
        }];
  await(done);
  return loaded;
}

int64_t time_plain_predictions(const void *specification, int64_t size, int32_t count,
                               bool with_handler) {
  static float x[6], y[6];
  static sem_t done;
  sem_init(&done, 0, 0);
  @autoreleasepool {
    MLModel *model = load([NSData dataWithBytes:specification length:size], &done);
    NSMutableDictionary *values = [NSMutableDictionary dictionary];
    values[@"x"] = [MLFeatureValue featureValueWithMultiArray:array_over(x)];
    id<MLFeatureProvider> inputs = [[MLDictionaryFeatureProvider alloc] initWithDictionary:values
                                                                                     error:nullptr];
    MLMultiArray *backing = array_over(y);
    NSMutableDictionary *backings = [NSMutableDictionary dictionary];
    backings[@"y"] = backing;
    MLPredictionOptions *options = [[MLPredictionOptions alloc] init];
    options.outputBackings = backings;

    __block int32_t used = 0;
    void (^check)(id<MLFeatureProvider>) = ^(id<MLFeatureProvider> outputs) {
      used += [outputs featureValueForName:@"y"].multiArrayValue == backing;
    };
    int64_t start = now();
    for (int32_t i = 0; i < count; i++) {
      @autoreleasepool {
        NSError *error;
        if (!with_handler) {
          check([model predictionFromFeatures:inputs options:options error:&error]);
          continue;
        }
        [model predictionFromFeatures:inputs options:options
                    completionHandler:^(id<MLFeatureProvider> outputs, NSError *failure) {
                      check(outputs);
                      sem_post(&done);
                    }];
        await(&done);
      }
    }
    return used == count ? now() - start : -1;
  }
}
