/* Gzip, text encodings and the telling of formats. The file is given twice, so that it is merged.
 */
#include "import/import.h"

#include "../fuzz.h"
#include "../support/imports.h"
#include "../support/reports.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    const char *path = file_holding(bytes, size_bytes);
    struct profile *profile = profile_new();
    struct error error;
    bool ok = true;
    for (int copy = 0; ok && copy < 2; copy++)
        ok = import_read(profile, path, &error);
    imports_conclude(profile, ok, &error);
    return 0;
}
