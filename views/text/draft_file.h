#pragma once

#include <QString>
#include <memory>
#include <optional>

#include "core/support/result.h"

class QLockFile;

namespace hloscope::views {

// Keeps text that has not been saved, in the user's data folder. Each window locks its own draft,
// so that one without a lock was left by a window that has closed or crashed.
class DraftFile {
 public:
  DraftFile();
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  // Takes over the newest draft that was left behind, and returns its text.
  std::optional<QString> recover();
  Status keep(const QString& text);
  void remove();

 private:
  bool claim(const QString& path);

  QString path_;
  std::unique_ptr<QLockFile> lock_;
};

}  // namespace hloscope::views
