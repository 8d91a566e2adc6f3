/* The reader of import/heapprofile.c, then every analysis and format. */
#include "../fuzz.h"
#include "../support/imports.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    imports_feed(heapprofile_read, bytes, size_bytes);
    return 0;
}
