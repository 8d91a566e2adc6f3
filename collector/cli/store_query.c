#include "cli/store_query.h"

#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "store/folder.h"
#include "store/reader.h"

#define RANGE_MARK ".."

enum { MOST_SERVICES_NAMED = 8, DATE_BYTES = 32 };

struct asking {
    struct store_selection selection;
    ARRAY(struct store_matcher) matchers;
    struct names keys;
};

bool store_query_is_asked(const struct options *options)
{
    const struct store_options *store = &options->store;
    return store->folder || store->service || store->since_us || store->until_us;
}

static bool parse_date(const char *text, time_t *seconds)
{
    static const char *const layouts[] = {
        "@%s", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%F %H:%M:%S", "%F %H:%M",
        "%F",  "%H:%M:%S",          "%H:%M"};
    for (size_t i = 0; i < LENGTH_OF(layouts); i++) {
        struct tm date;
        localtime_r(&(time_t){time(NULL)}, &date);
        date.tm_hour = date.tm_min = date.tm_sec = 0;
        date.tm_isdst = -1;
        const char *rest = strptime(text, layouts[i], &date);
        if (!rest || (*rest && strcmp(rest, "Z") != 0))
            continue;
        *seconds = *rest ? timegm(&date) : mktime(&date);
        return *seconds > 0 && *seconds < UINT32_MAX;
    }
    return false;
}

bool store_query_parse_time(const char *text, int64_t *unix_us, struct error *error)
{
    static int64_t now_us; /* One reading, so that ranges which share an end meet. */
    if (!now_us)
        now_us = clock_unix_us();
    uint64_t ago_us = 0;
    time_t seconds;
    if (parse_date(text, &seconds)) {
        *unix_us = seconds * SECOND_US;
    } else if (strcmp(text, "now") == 0 || quantity_parse_time(text, &ago_us)) {
        *unix_us = ago_us < (uint64_t)now_us ? now_us - (int64_t)ago_us : 1;
    } else {
        error_set(error, "'%s' is not a time", text);
        return error_advise(error, "Give how long ago, such as 90s or 2h; or 14:30, 2025-03-01, "
                                   "2025-03-01T14:30:00Z or @SECONDS of Unix time.");
    }
    return true;
}

char *store_query_folder(const struct options *options, struct error *error)
{
    char *folder =
        options->store.folder ? memory_copy_string(options->store.folder) : store_folder_usual();
    if (!folder) {
        error_set(error, "there is no usual place for a store, since HOME is not set");
        error_advise(error, "Name one with --store.");
    }
    return folder;
}

char *store_query_as_flag(const struct options *options)
{
    char *folder = store_query_folder(options, &(struct error){0});
    char *flag = memory_format("--store=%s", folder ? folder : "");
    free(folder);
    return flag;
}

static bool add_operand(struct asking *asking, const char *operand, struct error *error)
{
    const char *equals = strchr(operand, '=');
    const char *mark = strstr(operand, RANGE_MARK);
    if (equals && equals != operand) {
        const char *key = names_clean(&asking->keys, operand, (size_t)(equals - operand));
        array_push(&asking->matchers, (struct store_matcher){key, equals + 1});
        return true;
    }
    if (!mark || strchr(operand, '/')) {
        error_set(error, "'%s' selects nothing in a store, and files cannot be read with one",
                  operand);
        return error_advise(error, "Give a label such as version=2, or a range such as 2h..1h.");
    }
    const char *since = names_raw(&asking->keys, operand, (size_t)(mark - operand));
    const char *until = mark + strlen(RANGE_MARK);
    return (!*since || store_query_parse_time(since, &asking->selection.from_us, error)) &&
           (!*until || store_query_parse_time(until, &asking->selection.to_us, error));
}

static bool ask(struct asking *asking, const struct options *options, struct error *error)
{
    struct store_selection *selection = &asking->selection;
    selection->from_us = options->store.since_us;
    selection->to_us = options->store.until_us;
    selection->wants_traces = query_names_traces(&options->query);
    if (options->store.service)
        array_push(&asking->matchers,
                   (struct store_matcher){STORE_SERVICE_KEY, options->store.service});
    for (size_t i = 0; i < options->operands.count; i++) {
        if (!add_operand(asking, options->operands.items[i], error))
            return false;
    }
    selection->matchers = asking->matchers.items;
    selection->matcher_count = asking->matchers.count;
    if (!selection->to_us || selection->from_us < selection->to_us)
        return true;
    error_set(error, "the range ends before it starts");
    return error_advise(error, "Give the earlier time first, as in --since 2h --until 1h.");
}

static void add_date(struct text *text, int64_t unix_us)
{
    struct tm date;
    char shown[DATE_BYTES] = "";
    if (localtime_r(&(time_t){unix_us / SECOND_US}, &date))
        strftime(shown, sizeof shown, "%FT%T", &date);
    text_add(text, shown);
}

static void explain_nothing(struct store_reader *reader, const char *folder, struct error *error)
{
    struct store_extent extent = {0};
    struct store_labels labels = {0};
    struct text held = {0};
    if (store_read_extent(reader, &extent, error) &&
        store_read_labels(reader, &(struct store_selection){0}, &labels, error)) {
        size_t count = 0;
        for (size_t i = 0; i < labels.pairs.count && count <= MOST_SERVICES_NAMED; i++) {
            const struct store_label *pair = &labels.pairs.items[i];
            if (strcmp(pair->key, STORE_SERVICE_KEY) == 0)
                text_format(&held, "%s, ",
                            count++ < MOST_SERVICES_NAMED ? pair->value : "and more");
        }
    }
    if (held.length) {
        text_add(&held, "from ");
        add_date(&held, extent.first_us);
        text_add(&held, " to ");
        add_date(&held, extent.last_us);
        error_set(error, "nothing in the store %s has those labels and times", folder);
        error_advise(error, "It holds %s.", held.bytes);
    } else {
        error_set(error, "the store %s is empty", folder);
        error_advise(error, "While `prof serve` runs, start a program with LD_PRELOAD=libprof.so.");
    }
    text_free(&held);
    store_labels_free(&labels);
}

struct profile *store_query_read(const struct options *options, struct error *error)
{
    struct asking asking = {0};
    char *folder = ask(&asking, options, error) ? store_query_folder(options, error) : NULL;
    struct store_reader *reader = folder ? store_reader_open(folder, error) : NULL;
    struct profile *profile = reader ? store_read_profile(reader, &asking.selection, error) : NULL;
    if (profile && profile->processes.count == 1) {
        explain_nothing(reader, folder, error);
        profile_free(profile);
        profile = NULL;
    }
    store_reader_close(reader);
    free(folder);
    array_free(&asking.matchers);
    names_free(&asking.keys);
    return profile;
}
