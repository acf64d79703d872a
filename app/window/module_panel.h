#pragma once

#include "app/window/session.h"
#include "views/timeline/choice_list.h"

namespace hloscope {

// The modules of the open file or dump, with what tells them apart. A dump's largest comes first.
class ModulePanel : public views::ChoiceList {
  Q_OBJECT

 public:
  explicit ModulePanel(Session& session);

  void advance(int direction);  // to the module below (+1) or above (-1)

 private:
  void list();

  Session& session_;
  InputPtr input_;
  std::vector<Row> rows_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
