/* bad_alloc, the new-handler, and the C functions' errors. */
#include <new>

#include "harmless/witness.h"

static int handled;

static void give_up()
{
    handled++;
    std::set_new_handler(nullptr);
}

int main()
{
    volatile size_t huge = PTRDIFF_MAX / 2;
    void *block = realloc(nullptr, 1);
    void *volatile result = calloc(huge, huge);
    CHECK(!result);
    result = realloc(block, huge);
    CHECK(!result);
    CHECK(posix_memalign(&block, 3, 1) == EINVAL);
    result = operator new(huge, std::nothrow);
    CHECK(!result);
    std::set_new_handler(give_up);
    try {
        result = operator new(huge);
        return 1;
    } catch (const std::bad_alloc &) {
        CHECK(handled == 1);
    }
    at_last();
}
