/* SPDX-License-Identifier: MIT */
/* A Node add-on. Right answer: call(f) runs f under addon_call. Node-API is stable, so it needs no header here. */
#include <stddef.h>

typedef void *callback(void *env, void *info);

int napi_create_function(void *env, const char *name, size_t length, callback *function, void *data, void **result);
int napi_set_named_property(void *env, void *object, const char *name, void *value);
int napi_get_cb_info(void *env, void *info, size_t *count, void **arguments, void **receiver, void **data);
int napi_call_function(void *env, void *receiver, void *function, size_t count, void *const *arguments, void **result);
void *napi_register_module_v1(void *env, void *exports);

static void *addon_call(void *env, void *info)
{
    size_t count = 1;
    void *function, *receiver, *result = NULL;
    napi_get_cb_info(env, info, &count, &function, &receiver, NULL);
    napi_call_function(env, receiver, function, 0, NULL, &result);
    return result;
}

void *napi_register_module_v1(void *env, void *exports)
{
    void *function;
    napi_create_function(env, "call", 4, addon_call, NULL, &function);
    napi_set_named_property(env, exports, "call", function);
    return exports;
}
