/* The frames and stacks of a foreign file, which come with names and need no binary. */
#include <string.h>

#include "base/strings.h"
#include "import/importer.h"

enum { MAX_STACKS = 50000000, MAX_FRAMES = 10000000 };

static bool is_label(const char *name)
{
    static const char *const labels[] = {LABEL_TRUNCATED, LABEL_UNSAMPLED, LABEL_UNKNOWN,
                                         LABEL_PROFILER, LABEL_NO_STACK};
    return string_among(name, labels, LENGTH_OF(labels)) || string_starts_with(name, "[wait: ");
}

static const char *bounded(struct importer *importer, const char *string)
{
    if (!string || strnlen(string, WIRE_STRING_MAX_BYTES + 1) <= WIRE_STRING_MAX_BYTES)
        return string ? string : "";
    importer_exceed(importer, WIRE_STRING_MAX_BYTES, "bytes in a name");
    return "";
}

static struct frame intern_frame(struct importer *importer, const struct source_frame *source)
{
    struct code *code = &importer->profile->code;
    const char *module = bounded(importer, source->module);
    struct function function = {.name = bounded(importer, source->name),
                                .file = bounded(importer, source->file),
                                .line = source->declared_line,
                                .module = *module ? code_module(code, module, "", 0) : 0};
    function.kind = !*function.name || is_label(function.name) ? FUNCTION_LABEL : FUNCTION_NAMED;
    const char *file = source->line_file ? bounded(importer, source->line_file) : function.file;
    return (struct frame){.file = code_name(code, file), .function = code_function(code, function)};
}

static struct frame lasting_frame(struct importer *importer, const struct source_frame *source)
{
    uint64_t key = hash_pair((uintptr_t)source->name, (uintptr_t)source->file);
    key = hash_mix(hash_mix(key, (uintptr_t)source->module), (uintptr_t)source->line_file);
    uint32_t *index = map_at(&importer->lasting_index, key, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)importer->lasting_frames.count;
        struct frame frame = intern_frame(importer, source);
        array_push(&importer->lasting_frames, frame);
    }
    return importer->lasting_frames.items[*index];
}

uint32_t importer_location(struct importer *importer, const struct source_frame *frames,
                           size_t count)
{
    struct frame interned[LOCATION_MAX_FRAMES];
    if (count > LOCATION_MAX_FRAMES)
        importer_exceed(importer, LOCATION_MAX_FRAMES, "inlined frames at one address");
    if (importer->profile->code.frames.count > MAX_FRAMES)
        importer_exceed(importer, MAX_FRAMES, "distinct frames");
    if (importer->failed)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct source_frame *source = &frames[i];
        interned[i] =
            source->is_lasting ? lasting_frame(importer, source) : intern_frame(importer, source);
        interned[i].line = source->line ? source->line : source->declared_line;
    }
    return code_named_location(&importer->profile->code, interned, count);
}

uint32_t importer_stack(struct importer *importer, uint32_t parent, uint32_t location)
{
    struct code *code = &importer->profile->code;
    if (code->stacks.items[parent].depth >= IMPORT_MAX_DEPTH)
        importer_exceed(importer, IMPORT_MAX_DEPTH, "frames in a stack");
    if (code->stacks.count > MAX_STACKS)
        importer_exceed(importer, MAX_STACKS, "nodes in the call tree");
    return importer->failed ? 0 : code_stack(code, parent, location);
}
