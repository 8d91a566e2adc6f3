/* The second takes the first one's address, with another name and frame size. */
#include "harmless/parts/plugins.h"

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    void *first = call_through(argv[1], at_first);
    void *second = call_through(argv[2], at_last);
    call_through(argv[1], in_child);
    CHECK(first == second);
    SAY("samples main first_inner at_first");
    SAY("samples main second_inner at_last");
    SAY("samples main first_inner in_child");
}
