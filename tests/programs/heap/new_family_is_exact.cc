// Every form of operator new, undone by every form of operator delete that goes with it.
#include <new>

#include "heap/account.h"

using std::nothrow;

constexpr std::align_val_t alignment{128};
constexpr size_t odd_size = 1001;
constexpr size_t aligned_size = 1280;

#define SITE(name, size, allocation, release)                                                      \
    FRAME void name()                                                                              \
    {                                                                                              \
        void *block = TEMPORARY(size, allocation);                                                 \
        release;                                                                                   \
        LASTING(size, allocation);                                                                 \
    }

SITE(plain, odd_size, operator new(odd_size), operator delete(block))
SITE(sized, odd_size, operator new(odd_size), operator delete(block, odd_size))
SITE(no_throw, odd_size, operator new(odd_size, nothrow), operator delete(block, nothrow))
SITE(aligned,
     aligned_size, operator new(aligned_size, alignment), operator delete(block, alignment))
SITE(aligned_sized, aligned_size, operator new(aligned_size, alignment),
                                  operator delete(block, aligned_size, alignment))
SITE(aligned_no_throw, aligned_size, operator new(aligned_size, alignment, nothrow),
                                     operator delete(block, alignment, nothrow))

SITE(array, odd_size, operator new[](odd_size), operator delete[](block))
SITE(array_sized, odd_size, operator new[](odd_size), operator delete[](block, odd_size))
SITE(array_no_throw, odd_size, operator new[](odd_size, nothrow), operator delete[](block, nothrow))
SITE(array_aligned,
     aligned_size, operator new[](aligned_size, alignment), operator delete[](block, alignment))
SITE(array_aligned_sized, aligned_size, operator new[](aligned_size, alignment),
                                        operator delete[](block, aligned_size, alignment))
SITE(array_aligned_no_throw, aligned_size, operator new[](aligned_size, alignment, nothrow),
                                           operator delete[](block, alignment, nothrow))

int main()
{
    plain();
    sized();
    no_throw();
    aligned();
    aligned_sized();
    aligned_no_throw();
    array();
    array_sized();
    array_no_throw();
    array_aligned();
    array_aligned_sized();
    array_aligned_no_throw();
}
