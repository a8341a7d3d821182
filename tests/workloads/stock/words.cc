// SPDX-License-Identifier: GPL-2.0
/* Containers, streams, regular expressions and exceptions, until it is killed. */
#include <algorithm>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

static std::vector<std::string> make_words(int count)
{
	std::vector<std::string> words;

	for (int i = 0; i < count; i++) {
		std::ostringstream word;

		word << "word" << i * 7919 % 1009 << '-' << i / 3.0;
		words.push_back(word.str());
	}
	std::sort(words.begin(), words.end());
	return words;
}

static void tally(std::map<std::string, int> &counts, const std::string &word)
{
	static const std::regex pattern("word([0-9]+)-.*");
	std::smatch match;

	if (!std::regex_match(word, match, pattern) || match.length(1) < 2)
		throw std::invalid_argument(word);
	counts[match[1]]++;
}

int main()
{
	for (;;) {
		std::map<std::string, int> counts;

		for (const auto &word : make_words(500)) {
			try {
				tally(counts, word);
			} catch (const std::invalid_argument &) {
				counts["other"]++;
			}
		}
	}
}
