/* JavaCPP's glue calls these. JavaCPP's own library does their work, so they have none. */
#include <jni.h>

jint JNI_OnLoad_jnijavacpp(JavaVM *, void *) { return JNI_VERSION_1_6; }

void JNI_OnUnload_jnijavacpp(JavaVM *, void *) {}
