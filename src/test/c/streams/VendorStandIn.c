/* The native methods of the test class VendorStandIn. */
#include <jni.h>

#include "vendor.h"

#define METHOD(type, name, ...)                                                   \
  JNIEXPORT type JNICALL Java_io_github_coreml4j_device_gpu_VendorStandIn_##name( \
      JNIEnv *env, jclass class, ##__VA_ARGS__)

METHOD(void, failCall, jint n) { fault_arm(n); }

METHOD(jboolean, hasFailed) { return fault_fired() != nullptr; }

METHOD(jlong, live) { return stand_in_live(); }

METHOD(void, loseDevice, jint code) { lose_device(code); }

METHOD(void, setDriverVersion, jint version) { set_driver_version(version); }
