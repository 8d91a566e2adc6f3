#include "cli/load.h"

#include <signal.h>

#include "ingest/program.h"
#include "recording/file.h"
#include "symbols/symbols.h"

void loaded_analyse(struct loaded *loaded, const struct options *options, const char *recording)
{
    loaded->findings = findings_new(loaded->profile, &options->query);
    loaded->report = (struct report){.profile = loaded->profile,
                                     .query = &options->query,
                                     .findings = loaded->findings,
                                     .recording = code_name(&loaded->profile->code, recording),
                                     .limit = options->limit,
                                     .embeds_source = options->embeds_source};
}

bool loaded_read(struct loaded *loaded, const struct options *options, struct error *error)
{
    *loaded = (struct loaded){.profile = profile_new()};
    loaded->profile->show_secrets = options->show_secrets;
    for (size_t i = 0; i < options->operands.count; i++) {
        if (!recording_read(loaded->profile, options->operands.items[i], error))
            return false;
    }
    program_explain_unprofiled(loaded->profile);
    struct symbols *symbols = symbols_new(loaded->profile, getenv(SYMBOL_PATH_VARIABLE));
    symbols_resolve(symbols);
    symbols_free(symbols);
    /* Past `ulimit -f`, a write should fail and not kill us. */
    signal(SIGXFSZ, SIG_IGN);
    if (options->operands.count == 1)
        recording_store_symbols(loaded->profile, options->operands.items[0]);
    loaded_analyse(loaded, options, options->operands.items[0]);
    return true;
}

void loaded_free(struct loaded *loaded)
{
    findings_free(loaded->findings);
    profile_free(loaded->profile);
}
