// A second unit for inlined.cc: deep inlining, shared inline functions, and a large function that nothing calls.
#include <cstdio>
#include <new>

template <int depth>
[[gnu::always_inline]] inline long descend(long value)
{
    if (value % (depth + 7) == 0)
        std::printf("%ld\n", value);
    return descend<depth - 1>(value * 3 + depth) ^ value;
}

template <>
[[gnu::always_inline]] inline long descend<0>(long value)
{
    return value;
}

long discarded(long value)
{
    return descend<150>(value);
}

struct Counter {
    long *count = new long(descend<3>(sizeof(long)));
    ~Counter()
    {
        auto twice = [](long value) { return descend<12>(value) * 2; };
        if (*count == 1)
            std::printf("%ld\n", twice(*count));
        delete count;
    }
} counter;
