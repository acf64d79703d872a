#pragma once

#include <QString>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace hloscope {

namespace views {
struct Listing;
struct SourceText;
using ListingPtr = std::shared_ptr<const Listing>;
using SourceTextPtr = std::shared_ptr<const SourceText>;
}  // namespace views
namespace xla {
struct Dump;
}
struct OpenedDocument;

// A file, a dump or some text, once it has been read.
struct OpenedInput {
  QString path;                 // empty for text that was pasted, dropped or edited
  views::SourceTextPtr source;  // for a dump, only its name and what is wrong with it
  std::vector<ModulePtr> modules;
  std::shared_ptr<const xla::Dump> dump;           // in place of the modules
  std::shared_ptr<const OpenedDocument> document;  // the rest of a session file, if it is one

  size_t moduleCount() const;
  std::string nameOf(size_t module) const;
  // As --module says it. Without a choice, a file's first and a dump's largest.
  Result<size_t> find(const std::optional<std::string>& choice) const;
};

using InputPtr = std::shared_ptr<const OpenedInput>;

// What did not open.
struct LoadFailure {
  QString path, name;  // the path is empty for text
  std::vector<Diagnostic> diagnostics;
  views::ListingPtr listing;  // null if it could not be read at all
};

using Reading = tl::expected<InputPtr, LoadFailure>;

// These take long. A path that starts with ":/" is a bundled example or lesson.
Reading readPath(const QString& path, const std::stop_token& stop);
Reading readText(const QString& name, std::string text);

QString displayName(const QString& path);
bool isOnDisk(const QString& path);  // not text, an example or standard input

}  // namespace hloscope
