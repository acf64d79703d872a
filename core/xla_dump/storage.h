#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/support/result.h"

// The files of a dump, wherever they are kept: in a folder, or in an archive.

namespace hloscope::xla {

struct File {
  std::string path;  // inside the dump, with / between folders
  int64_t bytes = 0;
  int64_t modifiedNs = 0;
  int64_t offset = 0;  // of an archive's member, in the file that it was unpacked to

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

// Read-only, and safe to use from several threads.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual Result<std::string> read(const File& file) const = 0;

  std::vector<File> files;            // by path
  std::vector<std::string> problems;  // what was left out, and why
};

using StoragePtr = std::shared_ptr<const Storage>;

inline constexpr int64_t kMaxFiles = 1'000'000;
inline constexpr int64_t kMaxArchiveBytes = int64_t{8} << 30;

// Relative, without "..", and safe to print.
bool isPlainName(std::string_view path);
int64_t nanoseconds(int64_t seconds, int64_t fraction);

Result<StoragePtr> openFolder(const std::string& path, const std::stop_token& stop = {});

// Whether the file is a tar or zip archive, perhaps compressed. It reads only the start.
bool isArchive(const std::string& path);
// Members are unpacked end to end into one temporary file that has no name, so none of their own
// names reaches the file system, and nothing is left behind however the process ends.
Result<StoragePtr> openArchive(const std::string& path, const std::stop_token& stop = {},
                               int64_t maxBytes = kMaxArchiveBytes);

}  // namespace hloscope::xla
