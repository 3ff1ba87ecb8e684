#include "cml_plan.h"
#import "device.h"
#import "model.h"
#import "text.h"

static NSMutableDictionary *add_step(NSMutableArray *steps, NSArray *scope, NSString *type,
                                     NSString *name, MLComputePlanDeviceUsage *usage) {
  NSMutableDictionary *step = [NSMutableDictionary dictionary];
  step[@"scope"] = scope;
  step[@"type"] = type ?: @"";
  step[@"name"] = name ?: @"";
  if (usage) {
    NSMutableArray *supported = [NSMutableArray array];
    for (id<MLComputeDeviceProtocol> device in usage.supportedComputeDevices) {
      [supported addObject:@(cml_device_kind(device))];
    }
    step[@"preferred"] = @(cml_device_kind(usage.preferredComputeDevice));
    step[@"supported"] = supported;
  }
  [steps addObject:step];
  return step;
}

static void walk_block(MLComputePlan *plan, MLModelStructureProgramBlock *block, NSArray *scope,
                       NSMutableArray *steps) {
  for (MLModelStructureProgramOperation *operation in block.operations) {
    NSString *name = operation.outputs.firstObject.name ?: @"";
    NSMutableDictionary *step = add_step(steps, scope, operation.operatorName, name,
                                         [plan computeDeviceUsageForMLProgramOperation:operation]);
    MLComputePlanCost *cost = [plan estimatedCostOfMLProgramOperation:operation];
    /* JSON has no NaN. */
    if (cost && __builtin_isfinite(cost.weight)) step[@"cost"] = @(cost.weight);
    for (MLModelStructureProgramBlock *nested in operation.blocks) {
      walk_block(plan, nested, [scope arrayByAddingObject:name], steps);
    }
  }
}

/* At most one of the three parts is there; messages to the others give nothing. */
static void walk(MLComputePlan *plan, MLModelStructure *structure, NSArray *scope,
                 NSMutableArray *steps) {
  if (!structure.program && !structure.neuralNetwork && !structure.pipeline) {
    add_step(steps, scope, @"model", nil, nil);
  }
  NSDictionary<NSString *, MLModelStructureProgramFunction *> *functions =
      structure.program.functions;
  for (NSString *name in functions) {
    walk_block(plan, functions[name].block, [scope arrayByAddingObject:name], steps);
  }
  for (MLModelStructureNeuralNetworkLayer *layer in structure.neuralNetwork.layers) {
    add_step(steps, scope, layer.type, layer.name,
             [plan computeDeviceUsageForNeuralNetworkLayer:layer]);
  }
  NSArray<NSString *> *names = structure.pipeline.subModelNames;
  NSArray<MLModelStructure *> *stages = structure.pipeline.subModels;
  for (NSUInteger i = 0; i < stages.count; i++) {
    NSString *name = i < names.count ? names[i] : [NSString stringWithFormat:@"model%lu", i];
    walk(plan, stages[i], [scope arrayByAddingObject:name], steps);
  }
}

void cml_plan_read(const cml_model *model, cml_text *json, int64_t token) {
  cml_begin(token, ^cml_error *(cml_answer answer) {
    CML_TRY(cml_model_require_loaded(model));
    void (^handler)(MLComputePlan *, NSError *) = ^(MLComputePlan *plan, NSError *error) {
      answer(^{
        if (!plan) return cml_error_reported(error);
        NSMutableArray *steps = [NSMutableArray array];
        walk(plan, plan.modelStructure, [NSArray array], steps);
        return cml_text_set_json(json, steps);
      });
    };
    /* A copy holds the objects, should the answer release the model before Core ML returns. */
    cml_model source = *model;
    if (source.asset) {
      [MLComputePlan loadModelAsset:source.asset configuration:source.configuration
                  completionHandler:handler];
    } else {
      [MLComputePlan loadContentsOfURL:source.url configuration:source.configuration
                     completionHandler:handler];
    }
    return nullptr;
  });
}
