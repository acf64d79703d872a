#pragma once

#include "views/common/background_job.h"
#include "views/text/text_pane.h"

namespace hloscope::views {

// One file of a dump as XLA wrote it, for checking an answer against what it rests on.
class DumpFileView : public TextPane {
 public:
  // It starts at the first line that has `name` as a word, if any does.
  void open(std::shared_ptr<const xla::Compilation> compilation, std::string file, QString name);
  void forget();

 private:
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
