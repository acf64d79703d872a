#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <system_error>

#include "core/support/files.h"
#include "core/support/units.h"
#include "core/xla_dump/storage.h"

namespace hloscope::xla {
namespace {

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

constexpr size_t kChunkBytes = 1 << 16;

std::string lastError() { return std::generic_category().message(errno); }

std::string_view causeOf(archive* reader) {
  const char* cause = archive_error_string(reader);
  return cause != nullptr ? cause : "it is damaged";
}

// For a filter that it was built without, libarchive would start a program.
Reader openReader(const std::string& path) {
  Reader reader(archive_read_new(), archive_read_free);
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  if (archive_zlib_version() != nullptr) archive_read_support_filter_gzip(reader.get());
  if (archive_liblzma_version() != nullptr) archive_read_support_filter_xz(reader.get());
  if (archive_bzlib_version() != nullptr) archive_read_support_filter_bzip2(reader.get());
  if (archive_libzstd_version() != nullptr) archive_read_support_filter_zstd(reader.get());
  if (archive_read_open_filename(reader.get(), path.c_str(), kChunkBytes) != ARCHIVE_OK)
    reader.reset();
  return reader;
}

std::string nameOf(archive_entry* entry) {
  const char* given = archive_entry_pathname(entry);
  if (given == nullptr) given = archive_entry_pathname_utf8(entry);
  std::string name = given != nullptr ? given : "";
  std::ranges::replace(name, '\\', '/');
  size_t start = 0;
  while (name.compare(start, 2, "./") == 0) start += 2;
  return name.substr(start);
}

class Unpacked final : public Storage {
 public:
  explicit Unpacked(int descriptor) : descriptor_(descriptor) {}
  Unpacked(const Unpacked&) = delete;
  Unpacked& operator=(const Unpacked&) = delete;
  ~Unpacked() override { close(descriptor_); }

  Result<std::string> read(const File& file) const override {
    std::string bytes(file.bytes, '\0');
    for (int64_t done = 0; done < file.bytes;) {
      const ssize_t count = pread(descriptor_, &bytes[done], file.bytes - done, file.offset + done);
      if (count <= 0 && errno != EINTR) return fail("cannot read: {}", lastError());
      done += std::max<ssize_t>(count, 0);
    }
    return bytes;
  }

  Status append(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR)
        return fail("cannot unpack into the temporary folder: {}", lastError());
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      size_ += std::max<ssize_t>(count, 0);
    }
    return {};
  }
  int64_t size() const { return size_; }

 private:
  int descriptor_;
  int64_t size_ = 0;
};

Result<int> makeNamelessFile() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "hloscope-XXXXXX";
  if (error) return fail("there is no temporary folder to unpack into: {}", error.message());
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return fail("cannot unpack into the temporary folder: {}", lastError());
  unlink(name.c_str());
  return descriptor;
}

// A limit is an error. Damage is a problem, and what came before it is kept.
class Unpacker {
 public:
  Unpacker(archive* reader, Unpacked& out, std::stop_token stop, int64_t maxBytes)
      : reader_(reader), out_(out), stop_(std::move(stop)), maxBytes_(maxBytes) {}

  Status run() {
    archive_entry* entry = nullptr;
    for (int64_t count = 1; !ended_; ++count) {
      const int status = archive_read_next_header(reader_, &entry);
      if (status == ARCHIVE_EOF) break;
      if (count > kMaxFiles)
        return fail("the archive holds more than the limit of 1,000,000 files");
      if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        HLO_CHECK(readMember(entry));
      else
        endEarly();
    }
    for (auto& [path, file] : members_) out_.files.push_back(std::move(file));
    return {};
  }

 private:
  Status readMember(archive_entry* entry) {
    File file{
        .path = nameOf(entry),
        .modifiedNs = nanoseconds(archive_entry_mtime(entry), archive_entry_mtime_nsec(entry)),
        .offset = out_.size()};
    HLO_CHECK(checkSize(file, archive_entry_size(entry)));
    const bool keeps = accepts(entry, file.path);
    // Even what is left out is read, since a size in a header may lie.
    while (true) {
      if (stop_.stop_requested()) return fail("cancelled");
      const la_ssize_t count = archive_read_data(reader_, chunk_.data(), chunk_.size());
      if (count == 0) break;
      if (count < 0) {
        note(fmt::format("{:?} cannot be unpacked: {}", file.path, causeOf(reader_)));
        if (count == ARCHIVE_FATAL) endEarly();
        unpacked_ += file.bytes;
        return {};
      }
      HLO_CHECK(checkSize(file, file.bytes += count));
      if (keeps) HLO_CHECK(out_.append({chunk_.data(), static_cast<size_t>(count)}));
    }
    unpacked_ += file.bytes;
    if (keeps) members_.insert_or_assign(file.path, file);
    return {};
  }

  bool accepts(archive_entry* entry, const std::string& path) {
    if (archive_entry_filetype(entry) == AE_IFDIR) return false;
    if (!isPlainName(path))
      note(fmt::format("{:?} is left out: its name is not a plain one", path.substr(0, 200)));
    else if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      note(fmt::format("{} is left out: it is a link or a device, not a plain file", path));
    else
      return true;
    return false;
  }

  Status checkSize(const File& file, int64_t bytes) const {
    if (bytes > kMaxTextBytes)
      return fail("{:?} unpacks to more than the limit of 1 GiB", file.path.substr(0, 200));
    if (bytes > maxBytes_ - unpacked_)
      return fail("the archive unpacks to more than the limit of {}; unpack it and open the folder",
                  formatBytes(maxBytes_));
    return {};
  }

  void endEarly() {
    out_.problems.push_back(fmt::format("the archive is cut short or damaged after {}: {}",
                                        countOf(std::ssize(members_), "file"), causeOf(reader_)));
    ended_ = true;
  }

  void note(std::string problem) {
    constexpr size_t kMaxNoted = 20;
    if (out_.problems.size() < kMaxNoted)
      out_.problems.push_back(std::move(problem));
    else if (out_.problems.size() == kMaxNoted)
      out_.problems.emplace_back("more files are left out");
  }

  archive* reader_;
  Unpacked& out_;
  std::stop_token stop_;
  int64_t maxBytes_, unpacked_ = 0;
  bool ended_ = false;
  std::map<std::string, File> members_;  // of two with one name, the later counts, as for tar
  std::string chunk_ = std::string(kChunkBytes, '\0');
};

}  // namespace

bool isArchive(const std::string& path) {
  // What is read from a pipe is gone.
  std::error_code unreadable;
  if (path == "-" || !std::filesystem::is_regular_file(path, unreadable)) return false;
  const Reader reader = openReader(path);
  archive_entry* entry = nullptr;
  if (!reader) return false;
  const int status = archive_read_next_header(reader.get(), &entry);
  return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

Result<StoragePtr> openArchive(const std::string& path, const std::stop_token& stop,
                               int64_t maxBytes) {
  const Reader reader = openReader(path);
  if (!reader) return fail("this is not a tar or zip archive that can be read");
  auto unpacked = std::make_shared<Unpacked>(HLO_TRY(makeNamelessFile()));
  HLO_CHECK(Unpacker(reader.get(), *unpacked, stop, maxBytes).run());
  return unpacked;
}

}  // namespace hloscope::xla
