/* Maps and unmaps a page of code N times (argv[1]).
 * Right answer: N records of mappings, or a count of those that were lost. */
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--)
        munmap(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
    return 0;
}
