#include <fmt/chrono.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "core/support/files.h"
#include "core/support/units.h"
#include "core/text/characters.h"
#include "core/xla_dump/file_names.h"

namespace hloscope {
namespace {

namespace fs = std::filesystem;

// Words as XLA splits them: at white space, except inside the quotes of a value.
std::vector<std::string> splitFlags(std::string_view text) {
  std::vector<std::string> flags;
  while (!(text = withoutLeadingSpace(text)).empty()) {
    size_t end = 0;
    for (char quote = 0; end < text.size() && (quote != 0 || !isSpace(text[end])); ++end) {
      if (quote == '"' && text[end] == '\\')
        ++end;
      else if (text[end] == quote)
        quote = 0;
      else if (quote == 0 && end > 0 && text[end - 1] == '=' && isOneOf(text[end], "'\""))
        quote = text[end];
    }
    flags.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end, text.size()));
  }
  return flags;
}

// XLA takes a value that is not a flag for the name of a file of them.
Result<std::vector<std::string>> usersFlags() {
  const char* given = std::getenv("XLA_FLAGS");
  const std::string text(trimmed(given != nullptr ? given : ""));
  if (text.empty() || text.starts_with('-')) return splitFlags(text);
  const Result<std::string> contents = readFile(text);
  if (!contents) return fail("XLA_FLAGS names the file {}: {}", text, contents.error().message);
  return splitFlags(*contents);
}

std::optional<std::string> valueOf(const std::vector<std::string>& flags, std::string_view name) {
  std::optional<std::string> value;
  for (const std::string_view flag : flags) {
    if (flag.substr(0, flag.find('=')) != name) continue;
    const std::string_view text = flag.substr(std::min(name.size() + 1, flag.size()));
    const bool quoted = text.size() >= 2 && isOneOf(text.front(), "'\"");
    value = quoted ? text.substr(1, text.size() - 2) : text;
  }
  return value;
}

std::string flagsFor(std::vector<std::string> flags, const fs::path& folder, bool fusionFrames) {
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("--xla_dump_to="); });
  std::string quoted;
  for (const char c : folder.string()) quoted.append(isOneOf(c, "\"\\") ? 1 : 0, '\\') += c;
  flags.push_back(fmt::format("--xla_dump_to=\"{}\"", quoted));
  const auto addUnlessGiven = [&](std::string_view name, std::string_view value) {
    if (!valueOf(flags, name)) flags.push_back(fmt::format("{}={}", name, value));
  };
  addUnlessGiven("--xla_dump_hlo_pass_re", ".*");
  // Any other format that the user asks for would otherwise switch the text off.
  addUnlessGiven("--xla_dump_hlo_as_text", "true");
  if (fusionFrames) addUnlessGiven("--xla_dump_fusion_visualization", "true");
  return fmt::format("{}", fmt::join(flags, " "));
}

fs::path unusedName() {
  const std::string name =
      fmt::format("xla-dump-{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
  std::error_code unreadable;
  fs::path path = name;
  for (int count = 2; fs::exists(path, unreadable); ++count)
    path = fmt::format("{}-{}", name, count);
  return path;
}

// Returns whether it made the folder.
Result<bool> prepare(const fs::path& folder) {
  std::error_code error;
  const bool made = fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) return fail("cannot write to {}: {}", folder.string(), error.message());
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (xla::parseModuleName(entry->path().filename().string()))
      return fail(
          "{} already holds a dump, and a second run would be mixed with it; give -o another "
          "folder",
          folder.string());
  return made;
}

// Ctrl+C ends only the program, so that a long training run can be cut short and still be opened.
Result<int> runAndWait(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const auto before = std::signal(SIGINT, [](int) {});
  pid_t child = 0;
  const int refused = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ);
  int status = 0;
  while (refused == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::signal(SIGINT, before);
  if (refused != 0)
    return fail("cannot run {}: {}", command[0], std::generic_category().message(refused));
  return status;
}

struct Captured {
  std::string folder;
  size_t modules = 0;
  bool succeeded = false;
};

Result<Captured> capture(const CaptureArguments& arguments) {
  const std::vector<std::string> flags = HLO_TRY(usersFlags());
  std::string folder = arguments.output;
  if (folder.empty()) folder = valueOf(flags, "--xla_dump_to").value_or("");
  if (folder.empty() || folder == "-") folder = unusedName();
  const bool made = HLO_TRY(prepare(folder));
  // The program may change its directory.
  std::error_code error;
  setenv("XLA_FLAGS", flagsFor(flags, fs::absolute(folder, error), arguments.fusionFrames).c_str(),
         1);
  // What JAX takes from its cache, XLA never sees.
  setenv("JAX_ENABLE_COMPILATION_CACHE", "false", 1);

  const Result<int> status = runAndWait(arguments.command);
  if (status && *status != 0)
    printWarning(
        "hloscope",
        WIFSIGNALED(*status)
            ? fmt::format("{} was ended by signal {}", arguments.command[0], WTERMSIG(*status))
            : fmt::format("{} ended with status {}", arguments.command[0], WEXITSTATUS(*status)));
  if (const Result<xla::Dump> dump = xla::openDump(folder))
    return Captured{folder, dump->modules.size(), status == 0};
  if (made) fs::remove(folder, error);  // only if it is empty
  HLO_CHECK(status);
  return fail(
      "XLA wrote nothing to {}. The program compiled nothing, or it sets XLA_FLAGS itself and "
      "should add to them instead",
      folder);
}

bool hasDisplay() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  });
}

}  // namespace

int captureCommand(const CaptureArguments& arguments, int (*show)(const std::string& folder)) {
  const Result<Captured> captured = capture(arguments);
  if (!captured) return reportError("hloscope", captured.error());
  const bool shows = arguments.opens && hasDisplay();
  fmt::print(stderr, "hloscope: XLA dumped {} to {}{}\n",
             countOf(static_cast<int64_t>(captured->modules), "module"), captured->folder,
             shows ? "" : "; give that folder to 'hloscope' or to 'hloscope steps'");
  const int status = shows ? show(captured->folder) : kExitDone;
  return captured->succeeded ? status : kExitBadInput;
}

}  // namespace hloscope
