#include "app/document/contents.h"

#include <archive.h>
#include <archive_entry.h>
#include <QDir>
#include <QTemporaryDir>
#include <QTemporaryFile>
#include <algorithm>

#include "core/support/files.h"
#include "core/text/printer.h"

namespace hloscope::document {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;

// The readers of dumps take a path. They keep nothing of the archive's own file.
Result<std::shared_ptr<const xla::Dump>> readDump(const Part& part, const std::string& name,
                                                  const std::stop_token& stop) {
  QTemporaryFile file;
  if (!file.open() || file.write(part.bytes.data(), std::ssize(part.bytes)) < 0 || !file.flush())
    return fail("cannot unpack into the temporary folder: {}", file.errorString().toStdString());
  const std::string path = file.fileName().toStdString();
  if (!xla::isDump(path)) return nullptr;
  xla::Dump dump = HLO_TRY(xla::openDump(path, stop));
  if (const auto& damage = dump.modules.front()->storage->problems; !damage.empty())
    return fail("{}", damage.front());
  dump.path = name;
  for (xla::CompilationPtr& module : dump.modules) {
    auto renamed = std::make_shared<xla::Compilation>(*module);
    renamed->dumpPath = name;
    module = std::move(renamed);
  }
  return std::make_shared<const xla::Dump>(std::move(dump));
}

bool hasElidedConstant(const Module& module) {
  return std::ranges::any_of(module.computations(), [&](CompId computation) {
    return std::ranges::any_of(module[computation].instructions,
                               [&](InstrId id) { return module[id].isElidedConstant(); });
  });
}

Status addMember(archive* writer, const xla::Storage& storage, const xla::File& file) {
  const Result<std::string> bytes = storage.read(file);
  if (!bytes) return fail("{} of the dump: {}", file.path, bytes.error().message);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), file.path.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(*bytes));
  // Where two runs are mixed in a dump, the times tell them apart.
  archive_entry_set_mtime(entry.get(), file.modifiedNs / kSecondNs, file.modifiedNs % kSecondNs);
  if (archive_write_header(writer, entry.get()) < ARCHIVE_WARN ||
      archive_write_data(writer, bytes->data(), bytes->size()) != std::ssize(*bytes))
    return fail("{} of the dump cannot be packed", file.path);
  return {};
}

}  // namespace

Result<size_t> Contents::findModule(const std::optional<std::string>& choice) const {
  if (!dump) return choice ? hloscope::findModule(loaded.modules, *choice) : 0;
  // An id loses its folder once its namesakes in other folders have been left behind.
  const auto found = std::ranges::find(dump->modules, choice.value_or(""), &xla::Compilation::stem);
  if (found != dump->modules.end()) return found - dump->modules.begin();
  return xla::findModule(*dump, choice);
}

SourceSpan placeInFile(const Part& part, SourceSpan where) {
  if (part.binary || !where.known()) return {part.line, 1};
  where.line += part.line;
  return where;
}

Result<Contents> readContents(const Part& part, const std::string& path,
                              const std::stop_token& stop) {
  Contents contents;
  if (part.binary) {
    const auto dump = readDump(part, fmt::format("{}({})", path, part.name), stop);
    if (!dump) return failAt({part.line, 1}, "{}: {}", part.name, dump.error().message);
    contents.dump = *dump;
  }
  if (contents.dump) return contents;
  contents.loaded = load(part.bytes);
  const auto& diagnostics = contents.loaded.diagnostics;
  const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  if (error == diagnostics.end()) return contents;
  return failAt(placeInFile(part, error->where), "{}: {}", part.name, error->message);
}

// The text that is made of a proto leaves out large constants, whose values the module has.
std::string textOf(std::span<const ModulePtr> modules, const std::string& source) {
  const bool abridged = modules.size() == 1 && source.find("constant({...})") != source.npos &&
                        !hasElidedConstant(*modules.front());
  return abridged ? printModule(*modules.front()) : source;
}

Result<std::string> packDump(std::span<const xla::CompilationPtr> modules) {
  std::string packed;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto append = [](archive*, void* out, const void* bytes, size_t count) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  };
  // Snapshots repeat one another. This is the largest dictionary among the quick presets.
  if (archive_write_set_format_pax(writer.get()) != ARCHIVE_OK ||
      archive_write_add_filter_xz(writer.get()) != ARCHIVE_OK ||
      archive_write_set_options(writer.get(), "xz:compression-level=3") != ARCHIVE_OK ||
      archive_write_set_bytes_in_last_block(writer.get(), 1) != ARCHIVE_OK ||
      archive_write_open(writer.get(), &packed, nullptr, append, nullptr) != ARCHIVE_OK)
    return fail("this libarchive cannot write a tar.xz, which a session with a dump needs");
  for (const xla::CompilationPtr& module : modules)
    for (const xla::File& file : module->files)
      if (!file.path.ends_with(".o")) HLO_CHECK(addMember(writer.get(), *module->storage, file));
  if (archive_write_close(writer.get()) != ARCHIVE_OK) return fail("the dump cannot be packed");
  return packed;
}

Status checkStart(const std::optional<int64_t>& from, const views::WhatIf& whatIf,
                  const xla::Compilation* compilation) {
  if (from && compilation == nullptr) return fail("'from' is only for a dump");
  if (from && *from >= std::ssize(compilation->snapshots))
    return fail("'from' is {}, but the last snapshot is {}", *from,
                compilation->snapshots.size() - 1);
  if (!from && compilation != nullptr && whatIf != views::WhatIf())
    return fail("XLA's steps cannot be steered; 'from' gives the snapshot where our passes start");
  return {};
}

DeviceFiles::DeviceFiles() = default;
DeviceFiles::~DeviceFiles() = default;

Result<views::WhatIf> DeviceFiles::usable(views::WhatIf whatIf, const Document& document) {
  if (isBuiltInDevice(whatIf.device)) return whatIf;
  const Part& part = *document.findPart(whatIf.device);
  if (!paths_.contains(part.name)) {
    if (!folder_) folder_ = std::make_unique<QTemporaryDir>();
    if (!folder_->isValid())
      return fail("cannot make a temporary folder: {}", folder_->errorString().toStdString());
    // A branch is called after its device's file, so that keeps the part's name.
    const QString own = folder_->filePath(QString::number(paths_.size()));
    QDir().mkdir(own);
    const std::string path =
        (own + '/' + QString::fromStdString(part.name).replace('/', '_')).toStdString();
    HLO_CHECK(writeFile(path, part.bytes));
    paths_[part.name] = path;
  }
  whatIf.device = paths_[part.name];
  return whatIf;
}

}  // namespace hloscope::document
