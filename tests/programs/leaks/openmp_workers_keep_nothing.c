/* Each of three OpenMP threads loses 40,000 bytes, and the workers then wait in their pool. */
#include "node.h"

FRAME void lose(void)
{
    USE(node_new(40000, NULL));
}

int main(void)
{
#ifdef _OPENMP
#pragma omp parallel num_threads(3)
#endif
    lose();
    return 0;
}
