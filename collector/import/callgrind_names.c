#include "import/callgrind_names.h"

#include "base/numbers.h"

#include <string.h>

#define UNKNOWN_NAME "???"

enum { MAX_NAMES = 10000000 };

/* "(3) name" defines an id, "(3)" uses it, and anything else is a name. */
static const char *resolve(struct callgrind_names *names, struct importer *importer,
                           enum name_role space, const char *value)
{
    struct names *interned = &importer->profile->code.names;
    size_t digits = *value == '(' ? strspn(value + 1, DIGITS) : 0;
    if (!digits || value[digits + 1] != ')')
        return names_raw(interned, value, strlen(value));
    uint64_t id = strtoull(value + 1, NULL, DECIMAL);
    const char *name = value + digits + 2;
    name += strspn(name, " \t");
    if (*name) {
        *map_at(&names->defined_index, id, space) = (uint32_t)names->defined.count;
        array_push(&names->defined, names_raw(interned, name, strlen(name)));
    }
    uint32_t index = map_get(&names->defined_index, id, space);
    if (index != MAP_ABSENT)
        return names->defined.items[index];
    importer_fail(importer, "the name %.60s is not defined", value);
    return NULL;
}

static const char *known(const char *name)
{
    return name && strcmp(name, UNKNOWN_NAME) != 0 ? name : NULL;
}

static uint32_t function_for(struct callgrind_names *names, struct importer *importer,
                             struct source_frame frame)
{
    frame.file = known(frame.file);
    frame.module = known(frame.module);
    uint64_t key = hash_pair((uintptr_t)frame.name, (uintptr_t)frame.file);
    /* Other tools do not say which object a callee is in. */
    if (names->is_from_valgrind)
        key = hash_mix(key, (uintptr_t)frame.module);
    uint32_t *index = map_at(&names->function_index, key, 0);
    if (*index != MAP_ABSENT)
        return *index;
    *index = (uint32_t)names->functions.count;
    /* Valgrind calls a nested `f` "f'2". */
    const char *mark = names->is_from_valgrind && frame.name ? strrchr(frame.name, '\'') : NULL;
    if (mark && mark[1] && has_only_digits(mark + 1))
        frame.name =
            names_raw(&importer->profile->code.names, frame.name, (size_t)(mark - frame.name));
    array_push(&names->functions, frame);
    return *index;
}

bool callgrind_names_set(struct callgrind_names *names, struct importer *importer, const char *key,
                         const char *value)
{
    static const struct {
        const char *key;
        enum name_role role;
        enum name_role space; /* Of its ids. */
    } keys[] = {
        {"fn", NAME_FUNCTION, NAME_FUNCTION},
        {"cfn", NAME_CALLED_FUNCTION, NAME_FUNCTION},
        {"fl", NAME_FILE, NAME_FILE},
        {"fi", NAME_FILE, NAME_FILE},
        {"fe", NAME_FILE, NAME_FILE},
        {"cfi", NAME_CALLED_FILE, NAME_FILE},
        {"cfl", NAME_CALLED_FILE, NAME_FILE},
        {"ob", NAME_OBJECT, NAME_OBJECT},
        {"cob", NAME_CALLED_OBJECT, NAME_OBJECT},
        {"jfi", NAME_UNUSED, NAME_FILE},
        {"jfn", NAME_UNUSED, NAME_FUNCTION},
    };
    size_t i = 0;
    while (i < LENGTH_OF(keys) && strcmp(key, keys[i].key) != 0)
        i++;
    if (i == LENGTH_OF(keys))
        return false;
    const char **current = names->current;
    current[keys[i].role] = resolve(names, importer, keys[i].space, value);
    if (keys[i].role == NAME_FUNCTION) {
        struct source_frame frame = {.name = current[NAME_FUNCTION],
                                     .file = current[NAME_FILE],
                                     .module = current[NAME_OBJECT]};
        names->function = function_for(names, importer, frame);
        names->functions.items[names->function].module = known(current[NAME_OBJECT]);
    }
    if (names->defined.count + names->functions.count > MAX_NAMES)
        importer_exceed(importer, MAX_NAMES, "names");
    return true;
}

uint32_t callgrind_names_take_callee(struct callgrind_names *names, struct importer *importer)
{
    const char **current = names->current;
    if (!current[NAME_CALLED_FUNCTION])
        return importer_fail(importer, "a call has no cfn= before it");
    struct source_frame frame = {
        .name = current[NAME_CALLED_FUNCTION],
        .file = current[current[NAME_CALLED_FILE] ? NAME_CALLED_FILE : NAME_FILE],
        .module = current[current[NAME_CALLED_OBJECT] ? NAME_CALLED_OBJECT : NAME_OBJECT]};
    current[NAME_CALLED_FILE] = current[NAME_CALLED_OBJECT] = NULL;
    return function_for(names, importer, frame);
}

uint32_t callgrind_names_location(const struct callgrind_names *names, struct importer *importer,
                                  uint32_t line)
{
    struct source_frame frame = names->functions.items[names->function];
    frame.line = line;
    frame.is_lasting = true;
    frame.line_file = known(names->current[NAME_FILE]);
    return importer_location(importer, &frame, 1);
}

void callgrind_names_free(struct callgrind_names *names)
{
    array_free(&names->defined);
    array_free(&names->functions);
    map_free(&names->defined_index);
    map_free(&names->function_index);
}
