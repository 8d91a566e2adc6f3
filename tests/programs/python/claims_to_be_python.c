/* Exports what CPython does, with the version that VERSION gives, and a runtime full of wild
 * pointers. */
#include "target.h"

#ifndef VERSION
#define VERSION 0x036300f0
#endif

const unsigned long Py_Version = VERSION;
uintptr_t _PyRuntime[1 << 12];
char PyCode_Type[1];

/* Words, in 3.11 and 3.12, that lead to this thread's state. All others are wild. */
enum { INTERPRETERS = 5, INTERPRETER = 100, STATE = 200 };
static const int threads_words[] = {2, 9};
static const int thread_id_words[] = {19, 17};

static void scramble(void)
{
    for (size_t i = 0; i < LENGTH(_PyRuntime); i++)
        _PyRuntime[i] = random() % 4 ? (uintptr_t)&_PyRuntime[(size_t)random() % LENGTH(_PyRuntime)]
                                     : (uintptr_t)random() << 12;
    _PyRuntime[INTERPRETERS] = (uintptr_t)&_PyRuntime[INTERPRETER];
    _PyRuntime[INTERPRETER] = _PyRuntime[STATE + 1] = 0;
    for (size_t i = 0; i < LENGTH(threads_words); i++) {
        _PyRuntime[INTERPRETER + threads_words[i]] = (uintptr_t)&_PyRuntime[STATE];
        _PyRuntime[STATE + thread_id_words[i]] = (uintptr_t)__builtin_thread_pointer();
    }
}

void PyEval_EvalCode(void);

void PyEval_EvalCode(void)
{
    for (int turn = 0; turn < 100; turn++) {
        scramble();
        burn(2 * MILLISECOND_NS);
        void *block = malloc(1 << 20);
        USE(block);
        free(block);
    }
}

int main(void)
{
    PyEval_EvalCode();
    return 0;
}
