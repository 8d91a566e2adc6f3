#include "recording/common_fields.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { VARIANCE_BITS = 32, SCALED_BLOCKS_SQUARED = WIRE_BLOCK_SCALE * WIRE_BLOCK_SCALE };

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

static double read_variance(struct cursor *in)
{
    uint64_t number = (uint64_t)cursor_amount(in);
    return ldexp((double)(number >> WIRE_VARIANCE_SHIFT_BITS),
                 (int)(number % (1 << WIRE_VARIANCE_SHIFT_BITS)));
}

void field_read_variances(struct cursor *in, struct heap_change *change)
{
    change->bytes_variance = read_variance(in);
    change->blocks_variance = read_variance(in) / SCALED_BLOCKS_SQUARED;
}

static void write_variance(struct encoder *out, double variance)
{
    int bits = 0;
    frexp(variance, &bits);
    int shift = (int)lesser(greater(bits - VARIANCE_BITS, 0), (1 << WIRE_VARIANCE_SHIFT_BITS) - 1);
    double leading = fmin(fmax(round(ldexp(variance, -shift)), 0), UINT32_MAX);
    encoder_number(out, (uint64_t)leading << WIRE_VARIANCE_SHIFT_BITS | (uint64_t)shift);
}

void field_write_variances(struct encoder *out, const struct heap_change *change)
{
    write_variance(out, change->bytes_variance);
    write_variance(out, change->blocks_variance * SCALED_BLOCKS_SQUARED);
}

enum wire_runtime field_read_runtime(struct cursor *in)
{
    uint64_t runtime = cursor_has_more(in) ? cursor_number(in) : WIRE_RUNTIME_NONE;
    return runtime < WIRE_RUNTIMES ? runtime : WIRE_RUNTIME_NONE;
}
