#include "imports.h"

#include "../fuzz.h"
#include "analysis/imported.h"
#include "reports.h"

void imports_conclude(struct profile *profile, bool ok, const struct error *error)
{
    if (ok) {
        struct query query = {0};
        imported_choose_type(profile, &query);
        reports_write_all(profile, &query);
    } else {
        REQUIRE(*error->cause && *error->next_step);
        require_clean(error->cause, strlen(error->cause));
    }
    profile_free(profile);
}

void imports_feed(bool (*read)(struct importer *importer, struct text_file *file),
                  const uint8_t *bytes, size_t size_bytes)
{
    struct profile *profile = profile_new();
    struct error error;
    struct text_file file = {0};
    text_add_bytes(&file.text, bytes, size_bytes);
    struct importer importer = importer_start(profile, "input", "fuzzed", &error);
    bool ok = read(&importer, &file) && importer_finish(&importer);
    importer_free(&importer);
    text_file_free(&file);
    imports_conclude(profile, ok, &error);
}
