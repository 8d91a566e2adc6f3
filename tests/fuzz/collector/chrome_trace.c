/* The reader of import/chrome_trace.c, then every analysis and format. */
#include "../fuzz.h"
#include "../support/imports.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    imports_feed(chrome_trace_read, bytes, size_bytes);
    return 0;
}
