// Right answer: nearly all the time is in work::mix<unsigned long>, inlined through work::round into work::spin.
// The argument is the CPU time to take, in seconds.
#include <cstdlib>
#include <ctime>

namespace work
{
static volatile unsigned long sink;

template <typename T>
[[gnu::always_inline]] inline T mix(T value)
{
    for (int i = 0; i < 1000; i++)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9 + sink;
    return value;
}

[[gnu::always_inline]] inline void round()
{
    if (__builtin_expect(sink == 1, 0))
        std::abort();
    sink = mix(sink + 2) | 2;
}

[[gnu::noinline]] void spin(double seconds)
{
    while (static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC)
        for (int i = 0; i < 500; i++)
            round();
}
} // namespace work

int main(int argc, char **argv)
{
    work::spin(argc > 1 ? std::atof(argv[1]) : 0.1);
    return 0;
}
