/* The frames and stacks of a foreign file, which come with names and need no binary. */
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "import/importer.h"
#include "symbols/jit_name.h"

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

/* async-profiler marks how a method was compiled. Its "_[k]" stays, because a function of the
 * kernel's is not the program's function of the same name. */
static char *without_tier(const char *marked)
{
    static const char *const marks[] = {"_[j]", "_[i]", "_[0]", "_[1]"};
    char *name = memory_copy_string(marked);
    for (size_t i = 0; i < LENGTH_OF(marks); i++) {
        if (strlen(name) > strlen(marks[i]) && string_cut_suffix(name, marks[i]))
            break;
    }
    return name;
}

/* The name of code that has none, which holds its module's; NULL for any other code. */
static char *name_by_module(const char *name, const char *module)
{
    if (!*module)
        return NULL;
    if (!*name || strcmp(name, LABEL_UNKNOWN) == 0)
        return *module == '[' ? memory_copy_string(module) : memory_format("[%s]", module);
    if (string_starts_with(name, module) && string_starts_with(name + strlen(module), "+0x"))
        return memory_copy_string(name);
    if (!string_starts_with(name, "0x"))
        return NULL;
    char *end = NULL;
    unsigned long long address = strtoull(name, &end, HEXADECIMAL);
    return *end ? NULL : memory_format("%s+0x%llx", module, address);
}

static struct frame plain_frame(struct importer *importer, const struct source_frame *source,
                                const char *name)
{
    struct code *code = &importer->profile->code;
    const char *module = bounded(importer, source->module);
    char *stand_in = name_by_module(name, path_base_name(module));
    struct function function = {.name = stand_in ? stand_in : name,
                                .file = bounded(importer, source->file),
                                .line = source->declared_line,
                                .module = *module ? code_module(code, module, "", 0) : 0,
                                .language = source->is_script ? LANGUAGE_JIT : LANGUAGE_NATIVE};
    if (stand_in)
        function.kind = FUNCTION_UNNAMED;
    else if (!*name || is_label(name))
        function.kind = FUNCTION_LABEL;
    const char *file = source->line_file ? bounded(importer, source->line_file) : function.file;
    struct frame frame = {code_name(code, file), function.line, code_function(code, function)};
    free(stand_in);
    return frame;
}

static struct frame script_frame(struct code *code, const char *name)
{
    uint32_t index = jit_name_read(code, name).function;
    const struct function *function = &code->functions.items[index];
    return (struct frame){function->file, function->line, index};
}

static struct frame intern_frame(struct importer *importer, const struct source_frame *source)
{
    char *name = without_tier(bounded(importer, source->name));
    struct frame frame = jit_name_is_of_script(name) ? script_frame(&importer->profile->code, name)
                                                     : plain_frame(importer, source, name);
    free(name);
    return frame;
}

static struct frame lasting_frame(struct importer *importer, const struct source_frame *source)
{
    uint64_t key = hash_pair((uintptr_t)source->name, (uintptr_t)source->file);
    key = hash_mix(hash_mix(key, (uintptr_t)source->module), (uintptr_t)source->line_file);
    uint32_t *index = map_at(&importer->lasting_index, key, source->declared_line);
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
        interned[i].line = source->line ? source->line : interned[i].line;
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
