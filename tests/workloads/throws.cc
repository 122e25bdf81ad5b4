// Throws argv[1] exceptions. The C++ run time overwrites return addresses just before it jumps to a handler.
// Right answer: whole stacks, in which main appears once.
#include <cstdlib>

__attribute__((noipa)) void thrower(int i)
{
    if (i >= 0)
        throw i;
}
int main(int argc, char **argv)
{
    int caught = 0, count = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < count; i++)
        try {
            thrower(i);
        } catch (int) {
            caught++;
        }
    return caught != count;
}
