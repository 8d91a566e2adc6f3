/* A collector's messages to a shim. The first byte says where they are split, which must not change
 * what they ask for. */
#include "../fuzz.h"
#include "stream/connection.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes < 2)
        return 0;
    size_t first_bytes = *bytes++ % --size_bytes;
    struct connection whole = {.state = CONNECTION_SILENT, .fd = -1};
    struct connection split = whole;
    bool is_valid = connection_parse(&whole, bytes, size_bytes);
    REQUIRE(is_valid == (connection_parse(&split, bytes, first_bytes) &&
                         connection_parse(&split, bytes + first_bytes, size_bytes - first_bytes)));
    REQUIRE(whole.state == split.state && whole.demand.cpu_hz == split.demand.cpu_hz &&
            whole.wants_scan == split.wants_scan && whole.wants_detach == split.wants_detach);
    REQUIRE(whole.demand.cpu_hz <= CONTROL_MAX_HZ && whole.demand.wall_hz <= CONTROL_MAX_HZ);
    REQUIRE(whole.state != CONNECTION_SILENT || (!whole.demand.any && !whole.wants_scan));
    return 0;
}
