/* The native methods of the test class StandIn. */
#include <jni.h>

#include "../coreml/stand_in.h"
#include "../plain/plain_prediction.h"
#include "../runtime/accounting.h"

#define METHOD(type, name, ...)                                                                   \
  JNIEXPORT type JNICALL Java_io_github_coreml4j_coreml_StandIn_##name(JNIEnv *env, jclass class, \
                                                                       ##__VA_ARGS__)

METHOD(void, setFaults, jint faults) { stand_in_set_faults(faults); }

METHOD(jboolean, trySettle) { return stand_in_settle(); }

METHOD(jboolean, tryAwaitHeld, jint count) { return stand_in_await_held(count); }

METHOD(jstring, takeViolation) {
  const char *rule = stand_in_take_violation();
  return rule ? (*env)->NewStringUTF(env, rule) : nullptr;
}

METHOD(jlong, readAt, jint reading) { return stand_in_read(reading); }

METHOD(jboolean, ownsThread) { return stand_in_owns_thread(); }

METHOD(void, startCountingObjects) { accounting_start(); }

METHOD(jlong, liveObjects) { return accounting_live_objects(); }

METHOD(jlong, createdObjects) { return accounting_created_objects(); }

METHOD(jlong, liveBlocks) { return accounting_live_blocks(); }

METHOD(jlong, createdBlocks) { return accounting_created_blocks(); }

METHOD(jlong, timePlainPredictions, jbyteArray model, jint count, jboolean with_handler) {
  jbyte *bytes = (*env)->GetByteArrayElements(env, model, nullptr);
  jlong nanoseconds =
      time_plain_predictions(bytes, (*env)->GetArrayLength(env, model), count, with_handler);
  (*env)->ReleaseByteArrayElements(env, model, bytes, JNI_ABORT);
  return nanoseconds;
}
