/* Allocates through a namespace, a template and the standard library. */
#include <list>
#include <string>

#include "target.h"

namespace shop
{
template <typename Item> struct Cart {
    std::list<Item> items;

    __attribute__((noinline)) void add(const Item &item, int copies)
    {
        while (copies--)
            items.push_back(item); /* add allocates */
    }
};
} // namespace shop

int main(int count, char **)
{
    auto *cart = new shop::Cart<long>;
    cart->add(count, 10000 * count);
    USE(cart);
    return 0;
}
