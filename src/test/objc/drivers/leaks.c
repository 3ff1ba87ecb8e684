/* Drives every call of the bridge through success and failure, and exits with 1 unless as many
 * objects and heap bytes are alive afterwards as before. Built with AddressSanitizer.
 *
 * usage: leaks ECHO.mlmodel ACCUMULATOR.mlpackage PREDICTIONS */
#define _GNU_SOURCE
#include <ftw.h>
#include <sanitizer/allocator_interface.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../coreml/stand_in.h"
#include "../runtime/accounting.h"
#include "cml_binding.h"
#include "cml_compiler.h"
#include "cml_description.h"
#include "cml_plan.h"
#include "cml_prediction.h"

enum { ANSWER_TOKEN = -1, ROUNDS_PER_LOAD = 250, WAIT_SECONDS = 30 };

#define FAILING                                                                             \
  (FAULT_RETURNS_ERRORS | FAULT_FAILS_SILENTLY | FAULT_THROWS | FAULT_THROWS_FROM_OUTPUTS | \
   FAULT_UNKNOWN_TYPE)

static const int32_t FAULTS[] = {
    0,
    FAULT_PADDED_ROWS | FAULT_IGNORES_BACKINGS | FAULT_RELEASES_INPUTS_LATE,
    FAULT_OTHER_TYPE | FAULT_COLUMN_MAJOR | FAULT_IGNORES_BACKINGS | FAULT_ARGB_IMAGES,
    FAULT_SERIAL_HANDLERS | FAULT_RELEASES_INPUTS_LATE,
    FAULT_ANSWERS_AT_ONCE | FAULT_ANSWERS_TWICE,
    FAULT_RETURNS_ERRORS,
    FAULT_FAILS_SILENTLY,
    FAULT_THROWS,
    FAULT_THROWS_FROM_OUTPUTS,
    FAULT_UNKNOWN_TYPE | FAULT_IGNORES_BACKINGS,
};

static sem_t answered;
static cml_error *answer;
static int32_t faults;
static long predictions;

static void require(bool condition, const char *problem) {
  if (condition) return;
  fprintf(stderr, "%s (faults %#x)\n", problem, faults);
  _Exit(1);
}

static void succeed(cml_error *error) { require(!error, error ? cml_error_text(error) : ""); }

static void predicted(cml_error *error, int count) {
  if (faults & FAILING) {
    require(error != nullptr, "a prediction succeeded that should have failed");
    cml_error_free(error);
  } else {
    succeed(error);
  }
  predictions += count;
}

/* Any other token is the address of a binding's memory. */
static void on_answer(int64_t token, cml_error *error) {
  if (token == ANSWER_TOKEN) {
    answer = error;
    sem_post(&answered);
  } else {
    free((void *)token);
  }
}

static cml_error *await_answer(void) {
  struct timespec deadline = {time(nullptr) + WAIT_SECONDS};
  require(sem_timedwait(&answered, &deadline) == 0, "no answer came");
  return answer;
}

static cml_model *load(const char *source, cml_text *compiled) {
  cml_compiler_compile(source, compiled, ANSWER_TOKEN);
  succeed(await_answer());
  cml_model *model = cml_model_new();
  succeed(cml_model_configure(model, CML_UNITS_ALL, CML_HINT_FAST_PREDICTION, nullptr));
  cml_model_load_compiled(model, cml_text_chars(compiled), ANSWER_TOKEN);
  succeed(await_answer());
  cml_text *json = cml_text_new();
  succeed(cml_description_read(model, json));
  succeed(cml_device_list(json));
  cml_plan_read(model, json, ANSWER_TOKEN);
  succeed(await_answer());
  cml_text_free(json);
  return model;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

static void unload(cml_model *model, cml_text *compiled) {
  cml_model_release(model);
  nftw(cml_text_chars(compiled), remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  cml_text_free(compiled);
}

static void add(cml_features *to, const char *name, int32_t kind, int32_t format,
                const int64_t *shape, int32_t rank, const void *bytes, int64_t size) {
  succeed(cml_features_add(to, name, kind, format, shape, rank, size));
  memcpy(cml_value_bytes(cml_features_get(to, cml_features_count(to) - 1)), bytes, size);
}

static const float FOUR[] = {0, 1, -1, 0.5};
static const int64_t FOUR_SHAPE[] = {4};

/* The inputs of TestModels.echo. */
static void add_every_kind(cml_features *to) {
  static const int64_t square[] = {2, 2};
  static const int64_t one[] = {1};
  /* As an item, a string of eight letters; with the rest, a dictionary's entry. */
  static const struct {
    int64_t length;
    char letters[8];
    double number;
  } entry = {8, "a letter", 0.5};
  add(to, "array", CML_KIND_ARRAY, CML_ELEMENT_FLOAT32, square, 2, FOUR, sizeof FOUR);
  add(to, "colour", CML_KIND_IMAGE, CML_PIXELS_BGRA, square, 2, FOUR, sizeof FOUR);
  add(to, "integer", CML_KIND_INT64, 0, nullptr, 0, &entry.length, 8);
  add(to, "real", CML_KIND_DOUBLE, 0, nullptr, 0, &entry.number, 8);
  add(to, "text", CML_KIND_STRING, 0, nullptr, 0, entry.letters, 8);
  add(to, "byWord", CML_KIND_DICTIONARY, CML_KIND_STRING, one, 1, &entry, sizeof entry);
  add(to, "words", CML_KIND_SEQUENCE, CML_KIND_STRING, one, 1, &entry, 16);
}

static void predict_both_ways(cml_model *model, cml_features *inputs, cml_state *state) {
  cml_features *outputs = cml_features_new();
  predicted(cml_prediction_run(model, inputs, state, outputs), 1);
  cml_prediction_start(model, inputs, state, outputs, ANSWER_TOKEN);
  cml_features_free(inputs);
  predicted(await_answer(), 1);
  cml_features_free(outputs);
}

static void echo_round(cml_model *echo) {
  cml_features *inputs = cml_features_new();
  add_every_kind(inputs);
  predict_both_ways(echo, inputs, nullptr);

  cml_batch *rows = cml_batch_new(2);
  cml_batch *results = cml_batch_new(2);
  for (int i = 0; i < 2; i++) add_every_kind(cml_batch_row(rows, i));
  predicted(cml_prediction_run_batch(echo, rows, results), 2);
  cml_batch_free(rows);
  cml_batch_free(results);
}

static void state_round(cml_model *accumulator, cml_state *state, bool shares_memory) {
  cml_features *inputs = cml_features_new();
  add(inputs, "x", CML_KIND_ARRAY, CML_ELEMENT_FLOAT32, FOUR_SHAPE, 1, FOUR, sizeof FOUR);
  predict_both_ways(accumulator, inputs, state);

  float *memory = calloc(2, sizeof FOUR);
  cml_binding *binding = cml_binding_new((int64_t)memory);
  succeed(
      cml_binding_add_input(binding, "x", CML_ELEMENT_FLOAT32, FOUR_SHAPE, 1, memory, sizeof FOUR));
  succeed(cml_binding_add_output(binding, "y", CML_ELEMENT_FLOAT32, FOUR_SHAPE, 1,
                                 shares_memory ? memory : memory + 4, sizeof FOUR));
  succeed(cml_binding_seal(binding, accumulator, state));
  predicted(cml_binding_run(binding), 1);
  cml_binding_start(binding, ANSWER_TOKEN);
  predicted(await_answer(), 1);
  cml_binding_release(binding);

  if (faults & FAILING) return;
  cml_features *contents = cml_features_new();
  succeed(cml_state_read(state, "total", contents));
  succeed(cml_state_write(state, cml_features_get(contents, 0)));
  succeed(cml_state_reset(state));
  cml_features_free(contents);
}

static void load_and_predict(const char *echo_path, const char *accumulator_path) {
  stand_in_set_faults(faults = FAULT_DIRTY_STATE | FAULT_PADDED_ROWS);
  cml_text *echo_folder = cml_text_new();
  cml_text *accumulator_folder = cml_text_new();
  cml_model *echo = load(echo_path, echo_folder);
  cml_model *accumulator = load(accumulator_path, accumulator_folder);
  cml_state *state = cml_state_new();
  succeed(cml_state_allocate(state, accumulator));
  for (int round = 0; round < ROUNDS_PER_LOAD; round++) {
    stand_in_set_faults(faults = FAULTS[round % (sizeof FAULTS / sizeof *FAULTS)]);
    echo_round(echo);
    state_round(accumulator, state, round % 3 == 0);
  }
  cml_state_release(state);
  unload(echo, echo_folder);
  unload(accumulator, accumulator_folder);
  require(stand_in_settle(), "the stand-in did not come to rest");
  const char *violation = stand_in_take_violation();
  require(!violation, violation);
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: leaks ECHO.mlmodel ACCUMULATOR.mlpackage PREDICTIONS");
  sem_init(&answered, 0, 0);
  cml_callback_set(on_answer);
  accounting_start();

  /* Foundation fills caches of its own at first. */
  for (int i = 0; i < 2; i++) load_and_predict(argv[1], argv[2]);
  int64_t objects = accounting_live_objects();
  int64_t bytes = __sanitizer_get_current_allocated_bytes();
  for (predictions = 0; predictions < atol(argv[3]);) load_and_predict(argv[1], argv[2]);
  objects = accounting_live_objects() - objects;
  bytes = __sanitizer_get_current_allocated_bytes() - bytes;

  printf("%ld predictions left %lld objects and %lld bytes\n", predictions, (long long)objects,
         (long long)bytes);
  return objects != 0 || bytes != 0;
}
