/* Frees in destructors and exit handlers, and loses only an array and a map. */
#include <map>
#include <string>

#include "node.h"

static std::map<int, std::string> table;
static void *late;

__attribute__((destructor)) static void free_late()
{
    free(late);
}

FRAME void lose()
{
    USE(new int[25]());
    USE((new std::map<int, std::string>{{1, std::string(50, 'x')}}));
}

int main()
{
    late = node_new(64, nullptr);
    table[1] = std::string(100, 'y');
    lose();
}
