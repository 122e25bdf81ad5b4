/* SPDX-License-Identifier: MIT */
/* Reaches the files of running processes, in whatever namespaces they are. For the registry's thread, but as noted. */
#ifndef RS_OBJECT_LIVE_H
#define RS_OBJECT_LIVE_H

#include "object/state.h"

void rs_live_start(struct rs_objects *objects);

/* A new reference to the root of a process, or NULL if it is ours or out of reach. */
struct rs_root *rs_live_root(struct rs_objects *objects, uint32_t pid);
/* The same when reading a recording, for a process that still runs. Any thread. */
struct rs_root *rs_private_root(const struct rs_objects *objects, uint32_t pid);
/* The date at which a process started, or 0. Any thread. */
uint64_t rs_process_start_date(uint32_t pid);
/* Whether the process that has this pid now is one that a finished recording knows. Any thread. */
bool rs_process_outlived_recording(const struct rs_objects *objects, uint32_t pid);
#define RS_MAP_FILES_PATH_SIZE 96
/* The link in /proc to a mapping's file, which only a privileged user may follow. Returns `path`. Any thread. */
const char *rs_map_files_path(const struct rs_mapping_facts *facts, char path[RS_MAP_FILES_PATH_SIZE]);
/* NULL is fine. */
void rs_root_release(struct rs_root *root);
/* Closes the roots that nothing has used for a while, so that containers can be unmounted. UINT64_MAX closes all. */
void rs_live_drop_roots(struct rs_objects *objects, uint64_t now);

#endif
