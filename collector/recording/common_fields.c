#include "recording/common_fields.h"

#include "base/numbers.h"

#include <stdlib.h>

const char *field_read_name(struct profile *profile, struct cursor *in)
{
    struct bytes name = cursor_string(in);
    return names_clean(&profile->code.names, name.start, name.length);
}

uint32_t field_read_module(struct profile *profile, struct cursor *in, uint32_t flags)
{
    struct cursor build_id = cursor_part(in, WIRE_BUILD_ID_MAX_BYTES);
    struct bytes path = cursor_string(in);
    if (in->failed)
        return 0;
    char *hex = hex_from_bytes(build_id.next, (size_t)(build_id.end - build_id.next));
    const char *raw_path = names_raw(&profile->code.names, path.start, path.length);
    uint32_t module = code_module(&profile->code, raw_path, hex, flags);
    free(hex);
    return module;
}

void field_write_module(struct encoder *out, const struct module *module)
{
    uint8_t build_id[WIRE_BUILD_ID_MAX_BYTES];
    encoder_bytes(out, build_id, hex_to_bytes(module->build_id, build_id, sizeof build_id));
    encoder_string(out, module->raw_path);
}
