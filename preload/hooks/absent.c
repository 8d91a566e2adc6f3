#include "hooks/absent.h"

#include <string.h>

#include "hooks/image.h"
#include "hooks/next.h"

/* More than any libc lacks. */
enum { MAX_ABSENT = 48 };

struct absent_function {
    const char *name;
    void *next_member;
};

struct absences {
    struct absent_function functions[MAX_ABSENT];
    size_t count;
    struct image shim;
    bool is_past_shim;
};

/* Unlike dlsym, this finds a function that only old programs can link with, and does not allocate
 * when it finds none. */
static bool find_definitions(const struct image *image, void *context)
{
    struct absences *absences = context;
    for (size_t i = absences->count; absences->is_past_shim && i-- > 0;) {
        void *address = image_function_address(image, absences->functions[i].name);
        if (address) {
            memcpy(absences->functions[i].next_member, &address, sizeof address);
            absences->functions[i] = absences->functions[--absences->count];
        }
    }
    if (image_contains(image, (uintptr_t)&next)) {
        absences->shim = *image;
        absences->is_past_shim = true;
    }
    return absences->count > 0;
}

struct withdrawal {
    uint64_t hooks[MAX_ABSENT];
    size_t count;
};

static void clear_slot(const struct image *image, const Elf64_Rela *relocation, uint64_t *slot,
                       void *context)
{
    const struct withdrawal *withdrawal = context;
    (void)relocation;
    for (size_t i = 0; i < withdrawal->count; i++) {
        if (*slot == withdrawal->hooks[i])
            image_write(image, slot, 0);
    }
}

static bool clear_slots(const struct image *image, void *context)
{
    image_walk_slots(image, clear_slot, context);
    return true;
}

static void add_if_absent(struct absences *absences, const char *name, void *next_member)
{
    void *address;
    memcpy(&address, next_member, sizeof address);
    if (!address && absences->count < MAX_ABSENT)
        absences->functions[absences->count++] = (struct absent_function){name, next_member};
}

/* The loader takes a symbol with no value for one that is not defined. */
void absent_withdraw_hooks(void)
{
    struct absences absences = {0};
#define ADD_IF_ABSENT(name) add_if_absent(&absences, #name, &next.name);
    NEXT_FUNCTIONS(ADD_IF_ABSENT)
    NEXT_RECENT_FUNCTIONS(ADD_IF_ABSENT)
#undef ADD_IF_ABSENT
    images_walk(find_definitions, &absences);

    struct withdrawal withdrawal = {0};
    for (size_t i = 0; i < absences.count; i++) {
        Elf64_Sym *symbol = image_function(&absences.shim, absences.functions[i].name);
        if (symbol) {
            withdrawal.hooks[withdrawal.count++] = absences.shim.info.dlpi_addr + symbol->st_value;
            image_write(&absences.shim, &symbol->st_value, 0);
        }
    }
    if (withdrawal.count)
        images_walk(clear_slots, &withdrawal);
}
