#import <CoreML/CoreML.h>

#import "callback.h"
#include "cml_compiler.h"
#import "text.h"

void cml_compiler_compile(const char *source_path, cml_text *compiled_path, int64_t token) {
  cml_begin(token, ^cml_error *(cml_answer answer) {
    NSString *path;
    CML_TRY(cml_string_from_chars(source_path, &path));
    [MLModel compileModelAtURL:[NSURL fileURLWithPath:path]
             completionHandler:^(NSURL *compiled, NSError *error) {
               answer(^{
                 return compiled ? cml_text_set(compiled_path, compiled.path)
                                 : cml_error_reported(error);
               });
             }];
    return nullptr;
  });
}
