/* Sorts, hashes and matches text for S seconds (argv[1]). Built with -O2 -g, most of its frames are inlined.
 * Right answer: every stack reaches main, and its inline chain equals llvm-symbolizer's. */
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <unordered_map>

using Words = std::vector<std::string>;

static Words make_words(std::mt19937 &rng)
{
    Words words;
    for (int i = 0; i < 5000; i++) {
        std::ostringstream out;
        out << "key" << rng() % 2000 << '@' << std::hex << rng();
        words.push_back(out.str());
    }
    return words;
}

static size_t index_words(Words words)
{
    std::stable_sort(words.begin(), words.end());
    std::map<std::string, int> ordered;
    std::unordered_map<std::string, Words> buckets;
    for (const auto &word : words) {
        ordered[word]++;
        buckets[word.substr(0, 5)].push_back(word);
    }
    return ordered.size() + buckets.size();
}

static size_t match_words(const Words &words)
{
    const std::regex pattern("key([0-9]+)@([a-f]+|[0-9]+)[0-9a-f]*");
    return std::count_if(words.begin(), words.end(), [&](const auto &word) { return std::regex_match(word, pattern); });
}

int main(int argc, char **argv)
{
    using clock = std::chrono::steady_clock;
    const auto end = clock::now() + std::chrono::duration<double>(argc > 1 ? atof(argv[1]) : 1);
    std::mt19937 rng(1);
    size_t total = 0;
    while (clock::now() < end) {
        const Words words = make_words(rng);
        total += index_words(words) + match_words(words);
    }
    return total == 0;
}
