/* SPDX-License-Identifier: MIT */
#include "count/vendor.h"

#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>

#include "base/file.h"

/* pfm_perf_encode_arg_t. The header that declares it also redefines all of linux/perf_event.h. */
struct encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

/* libpfm4 is one per process, and only read once it has started. */
static struct {
    bool started;
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_get_pmu_info) *describe_pmu;
    __typeof__(pfm_get_event_next) *next_event;
    __typeof__(pfm_get_event_info) *describe_event;
    __typeof__(pfm_get_event_attr_info) *describe_attribute;
} pfm;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void start(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    __typeof__(pfm_initialize) *initialize = dlsym(library, "pfm_initialize");
    pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
    pfm.describe_pmu = dlsym(library, "pfm_get_pmu_info");
    pfm.next_event = dlsym(library, "pfm_get_event_next");
    pfm.describe_event = dlsym(library, "pfm_get_event_info");
    pfm.describe_attribute = dlsym(library, "pfm_get_event_attr_info");
    pfm.started = initialize && pfm.encode && pfm.describe_pmu && pfm.next_event && pfm.describe_event &&
                  pfm.describe_attribute && initialize() == PFM_SUCCESS;
}

bool rs_vendor_available(void)
{
    pthread_once(&once, start);
    return pfm.started;
}

/* Leaves out libpfm4's copies of the kernel's own names. */
static bool describe_vendor_pmu(int number, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm.describe_pmu((pfm_pmu_t)number, pmu) == PFM_SUCCESS && pmu->is_present &&
           pmu->type != PFM_PMU_TYPE_OS_GENERIC;
}

static bool encode(const char *name, struct perf_event_attr *attr)
{
    struct perf_event_attr encoded = {.size = sizeof encoded};
    struct encoding encoding = {.attr = &encoded, .size = sizeof encoding};
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu;
    /* The plain interface refuses period= and the like, which would be dropped here. */
    if (pfm.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS ||
        pfm.describe_event(encoding.index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS ||
        !describe_vendor_pmu((int)event.pmu, &pmu))
        return false;
    /* Levels in libpfm4's own notation would be dropped too. */
    if (pmu.type == PFM_PMU_TYPE_CORE && (encoded.exclude_user || encoded.exclude_kernel))
        return false;
    attr->type = encoded.type;
    attr->config = encoded.config;
    attr->config1 = encoded.config1;
    attr->config2 = encoded.config2;
    return true;
}

/* libpfm4 has other names for the kinds of core than sysfs, but gives each the type that sysfs does. */
static bool encode_for_core(const char *sysfs_name, const char *name, struct perf_event_attr *attr)
{
    int64_t type;
    if (rs_file_read_number(&type, "/sys/bus/event_source/devices/%s/type", sysfs_name) < 0)
        return false;
    for (int number = 0; number < PFM_PMU_MAX * 2; number++) {
        pfm_pmu_info_t pmu;
        char qualified[512];
        if (describe_vendor_pmu(number, &pmu) && pmu.type == PFM_PMU_TYPE_CORE &&
            (size_t)snprintf(qualified, sizeof qualified, "%s::%s", pmu.name, name) < sizeof qualified &&
            encode(qualified, attr) && attr->type == type)
            return true;
    }
    return false;
}

int rs_vendor_find(RS_UNUSED void *context, const char *pmu, const char *name, struct perf_event_attr *attr)
{
    return rs_vendor_available() && (pmu ? encode_for_core(pmu, name, attr) : encode(name, attr)) ? 0 : -ENOENT;
}

struct listing {
    const pfm_pmu_info_t *pmu;
    rs_event_visit_fn *visit;
    void *context;
};

/* perf's spelling: lower case, with a dot before the unit mask. */
static int visit_name(const struct listing *listing, const char *event, const char *mask, const char *description)
{
    char name[256];
    bool is_core = listing->pmu->type == PFM_PMU_TYPE_CORE;
    snprintf(name, sizeof name, "%s%s%s%s%s", is_core ? "" : listing->pmu->name, is_core ? "" : "::", event,
             mask ? "." : "", mask ? mask : "");
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct perf_event_attr attr;
    if (!encode(name, &attr))
        return 0;
    struct rs_event_entry entry = {RS_EVENT_VENDOR, name, .pmu = listing->pmu->name, .description = description};
    return listing->visit(listing->context, &entry);
}

static int list_event(const struct listing *listing, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (pfm.describe_event(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return 0;
    int result = 0;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs && result == 0; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.describe_attribute(index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS && mask.type == PFM_ATTR_UMASK) {
            has_masks = true;
            result = visit_name(listing, event.name, mask.name, mask.desc);
        }
    }
    return has_masks ? result : visit_name(listing, event.name, NULL, event.desc);
}

int rs_vendor_list(RS_UNUSED void *context, rs_event_visit_fn *visit, void *visit_context)
{
    int result = 0;
    /* A newer library than the header has more PMUs. */
    for (int number = 0; number < PFM_PMU_MAX * 2 && result == 0 && rs_vendor_available(); number++) {
        pfm_pmu_info_t pmu;
        struct listing listing = {&pmu, visit, visit_context};
        if (!describe_vendor_pmu(number, &pmu))
            continue;
        for (int index = pmu.first_event; index >= 0 && result == 0; index = pfm.next_event(index))
            result = list_event(&listing, index);
    }
    return result;
}
