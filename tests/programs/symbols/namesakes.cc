/* Functions that share a name, or have none. Each allocates a size of its own. */
#include <functional>
#include <string>

#include "target.h"

#define ALLOCATE(bytes)                                                                            \
    do {                                                                                           \
        void *block = malloc(bytes);                                                               \
        USE(block);                                                                                \
    } while (0)

FRAME void run(const std::function<void()> &work)
{
    work();
}

namespace shop
{
struct Cart {
    void add(int);
    void add(double);
};

__attribute__((noinline)) void Cart::add(int)
{
    ALLOCATE(1001);
    run([] { ALLOCATE(1002); }); /* first lambda */
    run([] { ALLOCATE(1003); });
}

__attribute__((noinline)) void Cart::add(double)
{
    ALLOCATE(1004);
    run([] { ALLOCATE(1005); }); /* third lambda */
}

INLINE void weigh(int)
{
    ALLOCATE(1006);
}

INLINE void weigh(const Cart &)
{
    ALLOCATE(1007);
}
} // namespace shop

template <typename Item> __attribute__((noinline)) void process(size_t bytes)
{
    ALLOCATE(bytes + sizeof(Item));
}

int main(int count, char **)
{
    shop::Cart cart;
    cart.add(count);
    cart.add(1.0 * count);
    shop::weigh(count);
    shop::weigh(cart);
    /* The same function, this time through a pointer. */
    void (*volatile weigh)(int) = shop::weigh;
    weigh(count);
    process<int>(3000 * count);
    process<std::string>(4000 * count);
    return 0;
}
