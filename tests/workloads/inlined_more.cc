// A second unit for inlined.cc: deep inlining, a lambda, and on request a large function that nothing calls.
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

#ifdef WITH_DISCARDED
#define TEN(code) code code code code code code code code code code
static volatile long sink;

long discarded(long value)
{
    TEN(TEN(sink = sink * 3 + value; sink = sink / 5; sink = sink % 7;))
    return value;
}
#endif

class Counter
{
    long *count = new long(descend<3>(sizeof(long)));

  public:
    ~Counter()
    {
        auto twice = [](long value) { return descend<12>(value) * 2; };
        if (*count == 1)
            std::printf("%ld\n", twice(*count));
        delete count;
    }
} counter;
