/* SPDX-License-Identifier: MIT */
/* The native method of Hard.java. Right answer: Java_Hard_down calls native_work, and Hard.up. */
#include <jni.h>
#include <stdlib.h>

JNIEXPORT void JNICALL Java_Hard_down(JNIEnv *env, jclass class, jboolean crash);

__attribute__((noinline)) static void native_work(void)
{
    for (volatile int i = 0; i < 3000; i++)
        continue;
}

JNIEXPORT void JNICALL Java_Hard_down(JNIEnv *env, jclass class, jboolean crash)
{
    if (crash)
        abort();
    (*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "up", "()V"));
    native_work();
    (*env)->ExceptionCheck(env);
}
