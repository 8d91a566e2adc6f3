/* Leaves only what libstdc++ and libc keep for themselves. */
#include <iostream>
#include <string>
#include <thread>

int main()
{
    std::string greeting(40, '!');
    std::thread([&] { greeting += "hello"; }).join();
    std::cout << greeting << std::endl;
}
