#include "cli/symbol_sources.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/flags.h"
#include "cli/terminal.h"

#define CLEAR_LINE "\r\033[K"

enum { MAX_NAME_CHARACTERS = 24 };

/* Like a setting's flag, it works through the environment, where every reader of symbols looks. */
static bool apply_symbols(const struct flag *flag, const char *value, struct options *options,
                          struct error *error)
{
    (void)options;
    DIR *listing = opendir(value);
    if (!listing) {
        error_set(error, "--%s cannot be '%s': %s", flag->name, value, strerror(errno));
        return error_advise(error, "Give a folder that holds binaries or debug files.");
    }
    closedir(listing);
    const char *earlier = getenv(SYMBOL_PATH_VARIABLE);
    struct text list = {0};
    text_add(&list, earlier ? earlier : "");
    shelf_list_add(&list, value);
    setenv(SYMBOL_PATH_VARIABLE, text_string(&list), true);
    text_free(&list);
    return true;
}

void flags_add_symbols(struct flags *flags)
{
    array_push(&flags->list,
               (struct flag){.name = "symbols",
                             .value_name = "DIR",
                             .meaning = "also look here for binaries and debug files; repeatable",
                             .apply = apply_symbols});
}

static void show_download(const char *module_name, int64_t done_bytes, int64_t total_bytes)
{
    static bool is_shown;
    if ((!module_name && !is_shown) || !terminal_is_capable(STDERR_FILENO))
        return;
    struct text line = {0};
    is_shown = module_name != NULL;
    if (module_name) {
        text_add(&line, "prof: asking debuginfod for ");
        text_add_cut(&line, module_name, MAX_NAME_CHARACTERS);
    }
    if (total_bytes)
        text_format(&line, ", %s of %s", units_size(done_bytes).text, units_size(total_bytes).text);
    fprintf(stderr, CLEAR_LINE "%s", text_string(&line));
    text_free(&line);
}

void symbol_sources_resolve(struct symbols *symbols)
{
    symbols_use_debuginfod(symbols, show_download);
    symbols_resolve(symbols);
}
