/* loop SIZE COUNT: nothing but malloc and free. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    static void *volatile kept;
    size_t size = argc > 2 ? strtoul(argv[1], NULL, 0) : 0;
    for (long left = argc > 2 ? atol(argv[2]) : 0; left > 0; left--) {
        kept = malloc(size);
        free(kept);
    }
    return 0;
}
