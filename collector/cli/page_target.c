#include "cli/page_target.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/strings.h"
#include "cli/output.h"

static bool page_is_stdout(const struct options *options)
{
    return options->page && path_is_standard(options->page);
}

static bool json_is_stdout(const struct options *options)
{
    return options->json && path_is_standard(options->json);
}

bool page_target_takes_stdout(const struct options *options)
{
    return page_is_stdout(options) || json_is_stdout(options);
}

static bool refuse_pair(const char *flag, const char *other_flag, const char *reason,
                        struct error *error)
{
    error_set(error, "%s cannot go with %s: %s", flag, other_flag, reason);
    return error_advise(error, "Leave one of them out.");
}

bool page_target_check_flags(const struct options *options, bool json_goes_to_stdout,
                             struct error *error)
{
    const char *only_recording = "it writes only the recording";
    if (options->collects_only && (options->page || options->opens_page))
        return refuse_pair("--collect-only", options->page ? "--html" : "--open", only_recording,
                           error);
    if (options->collects_only && options_want_json(options))
        return refuse_pair("--collect-only", "--format json", only_recording, error);
    if (options->collects_only && options->json)
        return refuse_pair("--collect-only", "--json", only_recording, error);
    if (page_is_stdout(options) && json_is_stdout(options))
        return refuse_pair("--json -", "--html -", "both go to standard output", error);
    if (page_is_stdout(options) && options->opens_page)
        return refuse_pair("--open", "--html -", "a browser needs a file", error);
    if (page_is_stdout(options) && json_goes_to_stdout)
        return refuse_pair("--format json", "--html -", "both go to standard output", error);
    return true;
}

static bool check_named_file(struct page_target *target, const char *what, const char *recording,
                             const char *program, struct error *error)
{
    const char *path = target->path;
    struct stat status;
    if (!output_path_make_folders(path, &target->folders))
        return error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(error, "cannot write %s: %s", path, strerror(EISDIR));
    if (output_path_is_same(path, program))
        return error_set(error, "the %s would overwrite the program, %s", what, path);
    if (output_path_is_same(path, recording))
        return error_set(error, "the %s would overwrite the recording, %s", what, path);
    return output_check(path, error);
}

bool page_target_open(struct page_target *target, const struct options *options,
                      const struct destination *recording, const struct path_fields *fields,
                      const char *program, struct error *error)
{
    *target = (struct page_target){.was_named = options->page};
    bool ok = true;
    if (page_is_stdout(options)) {
        if (output_path_is_same(recording->path, "/dev/stdout"))
            ok = error_set(error, "the page and the recording cannot both go to standard output");
    } else if (options->page) {
        target->path = output_path_expand(options->page, fields);
        ok = check_named_file(target, "page", recording->path, program, error);
    } else if (recording->is_regular && !options->collects_only) {
        target->path = output_page_path(recording->path);
    } else if (options->opens_page) {
        ok = error_set(error, "there is no page to open, since %s is not a file", recording->path);
    }
    return ok || error_advise(error, "Name a file that the page can be written to, with --html.");
}

bool page_target_write(const struct page_target *target, struct report report, struct error *error)
{
    if (!target->was_named)
        return !target->path || output_write_page(target->path, report, error);
    return output_write(target->path, format_named("html"), report, error) ||
           error_advise(error, "The recording is kept: make the page with `prof view`.");
}

bool page_target_open_json(struct page_target *target, const struct page_target *page,
                           const struct options *options, const struct destination *recording,
                           const struct path_fields *fields, const char *program,
                           struct error *error)
{
    *target = (struct page_target){.was_named = options->json};
    bool ok = true;
    if (json_is_stdout(options)) {
        if (output_path_is_same(recording->path, "/dev/stdout"))
            ok = error_set(error, "the JSON and the recording cannot both go to standard output");
    } else if (options->json) {
        target->path = output_path_expand(options->json, fields);
        ok = check_named_file(target, "JSON", recording->path, program, error);
        if (ok && page->path && strcmp(page->path, target->path) == 0)
            ok = error_set(error, "the JSON would overwrite the page, %s", page->path);
    }
    return ok || error_advise(error, "Name a file that the JSON can be written to, with --json.");
}

bool page_target_write_json(const struct page_target *target, struct report report,
                            struct error *error)
{
    return !target->was_named || output_write(target->path, format_named("json"), report, error) ||
           error_advise(error, "The recording is kept: get the JSON with `prof report`.");
}

void page_target_close(struct page_target *target)
{
    output_path_drop_unused(&target->folders);
    free(target->path);
}
