/* SPDX-License-Identifier: MIT */
#include "object/debuginfod.h"

#include <dlfcn.h>
#include <fcntl.h>

/* Linking to it would load libcurl and some thirty other libraries at every start. */
#define LIBRARY "libdebuginfod.so.1"

typedef int find_function(void *client, const unsigned char *id, int id_size, char **path);

struct rs_debuginfod {
    void *library;
    void *(*begin)(void);
    void (*end)(void *client);
    find_function *find_debuginfo, *find_executable;
};

void rs_debuginfod_free(struct rs_debuginfod *debuginfod)
{
    if (debuginfod && debuginfod->library)
        dlclose(debuginfod->library);
    free(debuginfod);
}

static struct rs_debuginfod *load(const char **complaint)
{
    const char *servers = secure_getenv("DEBUGINFOD_URLS");
    if (!servers || !*servers) {
        *complaint = "debuginfod has no server to ask: set DEBUGINFOD_URLS";
        return NULL;
    }
    struct rs_debuginfod *debuginfod = calloc(1, sizeof *debuginfod);
    if (debuginfod && (debuginfod->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))) {
        debuginfod->begin = dlsym(debuginfod->library, "debuginfod_begin");
        debuginfod->end = dlsym(debuginfod->library, "debuginfod_end");
        debuginfod->find_debuginfo = dlsym(debuginfod->library, "debuginfod_find_debuginfo");
        debuginfod->find_executable = dlsym(debuginfod->library, "debuginfod_find_executable");
        if (debuginfod->begin && debuginfod->end && debuginfod->find_debuginfo && debuginfod->find_executable)
            return debuginfod;
    }
    *complaint = "debuginfod needs " LIBRARY ", which cannot be loaded: install the libdebuginfod package";
    rs_debuginfod_free(debuginfod);
    return NULL;
}

struct rs_elf *rs_debuginfod_find(struct rs_objects *objects, const struct rs_binary_id *id, bool wants_debug_file)
{
    const char *complaint = NULL;
    if (!objects->options.debuginfod)
        return NULL;
    pthread_mutex_lock(&objects->lock);
    if (!objects->debuginfod_tried)
        objects->debuginfod = load(&complaint);
    objects->debuginfod_tried = true;
    const struct rs_debuginfod *debuginfod = objects->debuginfod;
    void *client = debuginfod ? debuginfod->begin() : NULL;
    pthread_mutex_unlock(&objects->lock);
    if (complaint)
        rs_objects_warn(objects, "%s", complaint);
    if (!client)
        return NULL;

    char *path = NULL, hex[RS_BINARY_ID_TEXT_SIZE];
    find_function *find = wants_debug_file ? debuginfod->find_debuginfo : debuginfod->find_executable;
    int fd = find(client, id->bytes, id->size, &path);
    debuginfod->end(client);
    if (fd < 0 && fd != -ENOENT)
        rs_objects_warn(objects, "debuginfod did not give build id %s: %s", rs_binary_id_format(id, hex),
                        strerror(-fd));
    if (fd < 0)
        return NULL;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    struct rs_elf *elf = rs_elf_adopt(fd, path, NULL);
    free(path);
    return elf;
}
