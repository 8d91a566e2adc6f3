#include "cli/load.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/imported.h"
#include "base/memory.h"
#include "base/strings.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "cli/store_query.h"
#include "cli/symbol_sources.h"
#include "import/import.h"
#include "ingest/program.h"
#include "recording/file.h"

void loaded_analyse(struct loaded *loaded, const struct options *options, const char *recording)
{
    loaded->query = options->query;
    imported_choose_type(loaded->profile, &loaded->query);
    loaded->findings = findings_new(loaded->profile, &loaded->query);
    loaded->report = (struct report){.profile = loaded->profile,
                                     .query = &loaded->query,
                                     .findings = loaded->findings,
                                     .recording = code_name(&loaded->profile->code, recording),
                                     .limit = options->limit,
                                     .embeds_source = options->embeds_source};
}

static bool read_operands(struct profile *profile, const struct options *options,
                          struct error *error)
{
    profile->show_secrets = options->settings.show_secrets;
    for (size_t i = 0; i < options->operands.count; i++) {
        if (!import_read(profile, options->operands.items[i], error))
            return false;
    }
    return true;
}

static bool can_read_again(const struct options *options)
{
    for (size_t i = 0; i < options->operands.count; i++) {
        const char *path = options->operands.items[i];
        struct stat status;
        if (path_is_standard(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return false;
    }
    return true;
}

/* A range counts from the earliest time in any record, which only a first reading can tell. */
static bool sharpen_range(struct loaded *loaded, const struct options *options, struct error *error)
{
    const struct timeline *timeline = &loaded->profile->timeline;
    if (!timeline->sample_grain.shift && !timeline->heap_grain.shift)
        return true;
    int64_t start_us = loaded->profile->start_us;
    bool is_timeless = timeline->sample_grain.is_timeless;
    profile_free(loaded->profile);
    loaded->profile = profile_new();
    loaded->profile->timeline.sample_grain.is_timeless = is_timeless;
    timeline_cut_at(&loaded->profile->timeline, query_from_us(&options->query, start_us),
                    query_to_us(&options->query, start_us));
    return read_operands(loaded->profile, options, error);
}

static bool read_files(struct loaded *loaded, const struct options *options,
                       enum sample_times times, struct error *error)
{
    bool has_range = options->query.from_us || options->query.to_us;
    bool can_sharpen = has_range && can_read_again(options);
    *loaded = (struct loaded){.profile = profile_new()};
    loaded->profile->timeline.sample_grain.is_timeless =
        times == SAMPLE_TIMES_UNUSED && (!has_range || can_sharpen);
    if (!read_operands(loaded->profile, options, error) ||
        !imported_check_range(loaded->profile, &options->query, error) ||
        (can_sharpen && !sharpen_range(loaded, options, error)))
        return false;
    program_explain_unprofiled(loaded->profile);
    struct symbols *symbols = symbols_new(loaded->profile, getenv(SYMBOL_PATH_VARIABLE));
    symbol_sources_resolve(symbols);
    symbols_free(symbols);
    /* Past `ulimit -f`, a write should fail and not kill us. */
    signal(SIGXFSZ, SIG_IGN);
    if (options->operands.count == 1)
        recording_store_symbols(loaded->profile, options->operands.items[0]);
    return true;
}

bool loaded_read(struct loaded *loaded, const struct options *options, enum sample_times times,
                 struct error *error)
{
    bool is_stored = store_query_is_asked(options);
    *loaded = (struct loaded){.profile = is_stored ? store_query_read(options, error) : NULL};
    if (is_stored ? !loaded->profile : !read_files(loaded, options, times, error))
        return false;
    const struct format *format = output_format(options->format, options->output);
    bool is_view = times == SAMPLE_TIMES_SHOWN && format == format_named("text");
    enum arrangement arrangement = is_view ? ARRANGE_PAGE : format_arrangement(format);
    struct query query = options->query;
    imported_choose_type(loaded->profile, &query);
    if (!filters_apply(loaded->profile, &query, arrangement, error))
        return false;
    char *source =
        is_stored ? store_query_as_flag(options) : memory_copy_string(options->operands.items[0]);
    loaded_analyse(loaded, options, source);
    free(source);
    arrange_apply(loaded->profile, &loaded->query, loaded->findings, arrangement);
    return true;
}

void loaded_free(struct loaded *loaded)
{
    findings_free(loaded->findings);
    profile_free(loaded->profile);
}
