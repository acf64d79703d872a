#pragma once

#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

// The man page and the shells' completions, both read off the command line's own definition.

namespace hloscope {

std::string manPage(const CLI::App& program, std::string_view version);

// For the last of the words after the program's name. Empty where a file is the best guess.
std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words);

}  // namespace hloscope
