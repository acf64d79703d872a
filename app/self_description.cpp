#include "app/self_description.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/analysis/device_reader.h"
#include "passes/pipeline.h"

namespace hloscope {
namespace {

std::vector<const CLI::App*> commandsOf(const CLI::App& program) {
  return program.get_subcommands(
      [](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> optionsOf(const CLI::App& command) {
  return command.get_options(
      [](const CLI::Option* option) { return !option->get_group().empty(); });
}

std::string valueOf(const CLI::Option& option) {
  return option.get_items_expected_max() == 0 ? "" : option.get_type_name();
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  return escaped;
}

std::string describeOptions(const CLI::App& command) {
  std::string text;
  for (const CLI::Option* option : optionsOf(command)) {
    if (option == command.get_help_ptr()) continue;
    text += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n",
                        roff(option->get_name(!option->nonpositional(), option->nonpositional())),
                        roff(valueOf(*option)), roff(option->get_description()));
  }
  return text;
}

constexpr std::string_view kManPageEnd = R"(.SH EXIT STATUS
0 when done, 1 for bad input or a failed check, 2 for wrong usage.
.SH ENVIRONMENT
.TP
.B CUDA_HOME
Where to look first for the CUDA toolkit.
.TP
.B OMP_NUM_THREADS
The threads of the host target.
.SH SEE ALSO
The manual is in share/doc/hloscope under the prefix that hloscope was installed to.
)";

// A value is either one of the lower-case words in its name, as in "warm|cold", or a known kind.
std::vector<std::string> valuesOf(const CLI::Option& option) {
  std::vector<std::string> values;
  const auto add = [&](const auto& names) {
    values.insert(values.end(), names.begin(), names.end());
  };
  if (option.check_lname("device")) add(deviceNames());
  if (option.check_lname("passes") || option.check_lname("step")) add(passNames());
  for (const std::string& word : CLI::detail::split(option.get_type_name(), '|'))
    if (!word.empty() &&
        std::ranges::none_of(word, [](unsigned char c) { return std::isupper(c); }))
      values.push_back(word);
  return values;
}

}  // namespace

std::string manPage(const CLI::App& program, std::string_view version) {
  std::string text = fmt::format(
      ".TH HLOSCOPE 1 \"\" \"hloscope {}\"\n.SH NAME\nhloscope \\- explorer for XLA's HLO\n"
      ".SH SYNOPSIS\n.B hloscope\n[OPTIONS] [PATH...]\n.br\n.B hloscope\nCOMMAND [OPTIONS] ...\n"
      ".SH DESCRIPTION\n{}\nWithout a command, hloscope opens its window. Commands need no "
      "display.\n"
      ".SH OPTIONS\n{}.SH COMMANDS\n",
      version, roff(program.get_description()), describeOptions(program));
  for (const CLI::App* command : commandsOf(program))
    text += fmt::format(".SS {}\n{}.\n{}", command->get_name(), roff(command->get_description()),
                        describeOptions(*command));
  return text + std::string(kManPageEnd);
}

std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words) {
  if (words.empty()) return {};
  const CLI::App* command = &program;
  std::vector<std::string> found;
  for (const CLI::App* candidate : commandsOf(program)) {
    if (words.size() == 1) found.push_back(candidate->get_name());
    if (words.size() > 1 && candidate->get_name() == words.front()) command = candidate;
  }
  const std::string& typed = words.back();
  const CLI::Option* flag = words.size() > 1 && words.end()[-2].starts_with('-')
                                ? command->get_option_no_throw(words.end()[-2])
                                : nullptr;
  if (flag != nullptr && !valueOf(*flag).empty()) {
    found = valuesOf(*flag);
    // In a list, only the last item is still open.
    if (const size_t comma = typed.rfind(','); comma != typed.npos)
      for (std::string& value : found) value.insert(0, typed, 0, comma + 1);
  } else if (typed.starts_with('-')) {
    for (const CLI::Option* option : optionsOf(*command))
      for (const std::string& name : option->get_lnames()) found.push_back("--" + name);
  }
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(typed); });
  return found;
}

}  // namespace hloscope
