#include "core/xla_dump/storage.h"

#include <sys/stat.h>
#include <algorithm>
#include <filesystem>

#include "core/support/files.h"

namespace hloscope::xla {
namespace {

namespace fs = std::filesystem;

// A profile lies four folders down, and the dump may itself be in one or two.
constexpr int kMaxDepth = 6;

class Folder final : public Storage {
 public:
  explicit Folder(fs::path root) : root_(std::move(root)) {}

  Result<std::string> read(const File& file) const override { return readFile(root_ / file.path); }

  // Links to folders are not followed, so the walk ends. Pipes and devices would block a reader.
  Status list(const std::string& prefix, int depth, const std::stop_token& stop) {
    std::error_code error;
    for (fs::directory_iterator entry(root_ / prefix, error), end; !error && entry != end;
         entry.increment(error)) {
      if (stop.stop_requested()) return fail("cancelled");
      if (++entries_ > kMaxFiles)
        return fail("the folder holds more than the limit of 1,000,000 files");
      const std::string path = prefix + entry->path().filename().string();
      std::error_code unknown;
      struct stat info{};
      if (!isPlainName(path))
        problems.push_back(fmt::format("{:?} is left out: its name is not a plain one", path));
      else if (stat(entry->path().c_str(), &info) == 0 && S_ISREG(info.st_mode))
        files.push_back(
            {path, info.st_size, nanoseconds(info.st_mtim.tv_sec, info.st_mtim.tv_nsec)});
      else if (!S_ISDIR(info.st_mode) || entry->is_symlink(unknown))
        problems.push_back(fmt::format("{} is left out: it is not a plain file or folder", path));
      else if (depth < kMaxDepth)
        HLO_CHECK(list(path + '/', depth + 1, stop));
    }
    if (error && depth == 0) return fail("cannot read: {}", error.message());
    if (error) problems.push_back(fmt::format("cannot read {}: {}", prefix, error.message()));
    return {};
  }

 private:
  fs::path root_;
  int64_t entries_ = 0;
};

}  // namespace

bool isPlainName(std::string_view path) {
  constexpr size_t kMaxLength = 4096;
  const auto isControl = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  return !path.empty() && path.size() <= kMaxLength && !path.starts_with('/') &&
         std::ranges::none_of(path, isControl) &&
         fmt::format("/{}/", path).find("/../") == std::string::npos;
}

int64_t nanoseconds(int64_t seconds, int64_t fraction) {
  constexpr int64_t kSecond = 1'000'000'000;
  return std::clamp<int64_t>(seconds, 0, INT64_MAX / kSecond / 2) * kSecond +
         std::clamp<int64_t>(fraction, 0, kSecond);
}

Result<StoragePtr> openFolder(const std::string& path, const std::stop_token& stop) {
  std::error_code unresolved;
  const fs::path absolute = fs::absolute(path, unresolved);
  auto folder = std::make_shared<Folder>(unresolved ? fs::path(path) : absolute);
  HLO_CHECK(folder->list("", 0, stop));
  std::ranges::sort(folder->files, {}, &File::path);
  std::ranges::sort(folder->problems);
  return folder;
}

}  // namespace hloscope::xla
