#include "cli/flags.h"
#include "cli/store_query.h"

enum { SMALLEST_STORE_BYTES = 256 << 10 };

static bool apply_max_size(const struct flag *flag, const char *value, struct options *options,
                           struct error *error)
{
    uint64_t *size_bytes = &options->store.max_size_bytes;
    if (quantity_parse_size(value, size_bytes) && *size_bytes >= SMALLEST_STORE_BYTES &&
        *size_bytes <= INT64_MAX)
        return true;
    return flag_refuse(flag, value, "a size of 256k or more, such as 500M or 10G", error);
}

static bool apply_since(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    (void)flag;
    return store_query_parse_time(value, &options->store.since_us, error);
}

static bool apply_until(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    (void)flag;
    return store_query_parse_time(value, &options->store.until_us, error);
}

static const struct flag serve_flags[] = {
    {"store", "DIR", "where profiles go; by default ~/.local/state/prof/store",
     .apply = flag_apply_text, .row = FLAG_FIELD(store.folder)},
    {"socket", "PATH", "where shims connect; by default serve.sock in PROF_DIR",
     .apply = flag_apply_text, .row = FLAG_FIELD(store.socket)},
    {"keep", "T", "remove what is older", SERVE_USUAL_KEEP, .apply = flag_apply_time,
     .row = FLAG_FIELD(store.keep_us)},
    {"max-size", "SIZE", "past it, remove detail and then what is oldest", SERVE_USUAL_SIZE,
     .apply = apply_max_size},
    {"group", "NAME", "let this group send to the socket and read the store",
     .apply = flag_apply_text, .row = FLAG_FIELD(store.group)},
};

static const struct flag store_flags[] = {
    {"store", "DIR", "read the store of `prof serve`, and no file", .apply = flag_apply_text,
     .row = FLAG_FIELD(store.folder)},
    {"service", "NAME", "read one service from the store", .apply = flag_apply_text,
     .row = FLAG_FIELD(store.service)},
    {"since", "WHEN", "read the store from 1h ago, 14:30 or 2025-03-01T14:30",
     .apply = apply_since},
    {"until", "WHEN", "read the store up to then", .apply = apply_until},
};

void flags_add_serve(struct flags *flags)
{
    flags_add_table(flags, serve_flags, LENGTH_OF(serve_flags));
}

void flags_add_store(struct flags *flags)
{
    flags_add_table(flags, store_flags, LENGTH_OF(store_flags));
}
