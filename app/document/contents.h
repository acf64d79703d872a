#pragma once

#include <map>
#include <memory>
#include <span>

#include "app/document/document.h"
#include "core/xla_dump/dump.h"

class QTemporaryDir;

// Between the parts of a session file and what the rest of the program works on.

namespace hloscope::document {

// A part that is an input, once it has been read.
struct Contents {
  Loaded loaded;                          // its positions are those within the part
  std::shared_ptr<const xla::Dump> dump;  // in place of that

  // As --module says it. Without a choice, a text's first and a dump's largest.
  Result<size_t> findModule(const std::optional<std::string>& choice) const;
};

// `path` is that of the session file. An error's position is one in that file.
Result<Contents> readContents(const Part& part, const std::string& path,
                              const std::stop_token& stop = {});
// Where one of the part's positions is in its file.
SourceSpan placeInFile(const Part& part, SourceSpan where);

// The text that gives these modules again, which is mostly the text that they were read from.
std::string textOf(std::span<const ModulePtr> modules, const std::string& source);
// A tar.xz of these modules' files. The same files give the same bytes.
Result<std::string> packDump(std::span<const xla::CompilationPtr> modules);

// Whether the branch's recipe suits its input, of which `compilation` is null unless it is a dump.
Status checkStart(const std::optional<int64_t>& from, const views::WhatIf& whatIf,
                  const xla::Compilation* compilation);

// Passes and workers take a device's description by its path, so those in a session file are
// written to a temporary folder, which lasts as long as this does.
class DeviceFiles {
 public:
  DeviceFiles();
  ~DeviceFiles();

  // With the path of its description, if its device is a part.
  Result<views::WhatIf> usable(views::WhatIf whatIf, const Document& document);

 private:
  std::unique_ptr<QTemporaryDir> folder_;
  std::map<std::string, std::string> paths_;  // by part
};

}  // namespace hloscope::document
