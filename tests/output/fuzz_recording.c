/* SPDX-License-Identifier: MIT */
/* Any bytes as a recording, through every text output. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/analysis.h"
#include "render.h"
#include "stream/source.h"
#include "symbol/symbolizer.h"

/* Its parser leaks on formats that it rejects. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libtraceevent.so\n";
}

static struct rs_source *open_again(int fd)
{
    struct rs_error error;
    lseek(fd, 0, SEEK_SET);
    return rs_file_source_open(&(struct rs_file_source_settings){.fd = fd}, &error);
}

static void run_script(int fd, bool json, struct rs_sink *sink)
{
    struct rs_source *source = open_again(fd);
    if (!source)
        return;
    struct rs_script_options options = {.threads = 1, .json = json, .inline_frames = true, .records = ~0U};
    uint64_t sample_type = source->header->events.count ? source->header->events.items[0].attr.sample_type : 0;
    for (size_t type = 0; type <= PERF_TYPE_MAX; type++)
        options.fields.by_type[type].added = rs_fields_in(sample_type) & ~RS_FIELD_TOD;
    render_script(source, &options, sink);
    rs_source_close(source);
}

static void run_reports(struct rs_source *source, bool wall, struct rs_sink *sink)
{
    static rs_report_fn *const layouts[] = {rs_report_overview, rs_report_classic, rs_report_json,
                                            rs_report_stats,    rs_info_text,      rs_info_json};
    struct rs_error error;
    struct rs_analysis_options options = {.threads = 1, .stacks = true, .wall = wall};
    struct rs_objects *objects =
        rs_objects_new(&(struct rs_objects_options){.header = source->header, .symfs = "/usr/include"}, &error);
    struct rs_symbolizer *symbolizer = objects ? rs_symbolizer_new(objects, &error) : NULL;
    struct rs_analysis *analysis = symbolizer ? rs_analysis_new(source, objects, symbolizer, &options, &error) : NULL;
    int result = analysis ? 1 : -1;
    while (result > 0)
        result = rs_analysis_step(analysis, &error);
    struct rs_profile *profile = result == 0 ? rs_analysis_take(analysis, &error) : NULL;
    rs_put_header(&sink->buffer, source->header, wall);
    for (size_t i = 0; profile && i < RS_COUNT_OF(layouts); i++)
        render_report(profile, source->tally, layouts[i], (struct rs_text_style){100, 50, true, true}, sink);
    rs_profile_free(profile);
    rs_analysis_free(analysis);
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("recording", MFD_CLOEXEC);
    struct rs_sink sink;
    if (fd < 0 || rs_file_write_all(fd, data, size) < 0 || rs_sink_open(&sink, "/dev/null", NULL) < 0)
        abort();
    for (int variant = 0; variant < 2; variant++) {
        run_script(fd, variant, &sink);
        struct rs_source *source = open_again(fd);
        if (source)
            run_reports(source, variant, &sink);
        rs_source_close(source);
    }
    rs_sink_abandon(&sink);
    close(fd);
    return 0;
}
