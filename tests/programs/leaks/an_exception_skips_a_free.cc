// Ten exceptions each skip the release of 120 bytes, and two shared pointers hold each other.
#include <memory>
#include <stdexcept>

#include "target.h"

struct Peer {
    std::shared_ptr<Peer> other;
};

FRAME void parse(bool is_bad)
{
    char *buffer = new char[120];
    USE(buffer);
    if (is_bad)
        throw std::runtime_error("bad input");
    delete[] buffer;
}

int main()
{
    for (int i = 0; i < 20; i++) {
        try {
            parse(i % 2 != 0);
        } catch (const std::runtime_error &error) {
            USE(&error);
        }
    }
    auto first = std::make_shared<Peer>();
    first->other = std::make_shared<Peer>(Peer{first});
}
