#include <QMenu>
#include <QToolBar>

#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/run_controller.h"
#include "app/window/workspace.h"
#include "views/common/icons.h"
#include "views/inspector/inspector.h"

namespace hloscope {

void Menus::buildViewMenus() {
  Workspace& workspace = *window_.workspace_;
  QMenu& view = addMenu("&View", isOpen_);
  view.addActions(workspace.menuActions());
  view.addActions(window_.inspector_->menuActions());
  addMenu("&Graph", isOpen_).addActions(workspace.graph().menuActions());
}

void Menus::addOverrides(QMenu& menu) {
  const std::vector<InstrId>& ids = window_.selection_.ids();
  QList<QAction*> actions;
  for (const auto& [kind, text, key] :
       {std::tuple(views::PairOverride::Veto, "&Veto: Keep These Two Apart", "Shift+V"),
        {views::PairOverride::Force, "&Force: Fuse These Two", "Shift+F"}})
    actions << add(
        menu, text, {{key}},
        [this, &ids, its = kind] { window_.session_.addOverride(its, ids[0], ids[1]); },
        [this, &ids] { return hasPasses_() && ids.size() == 2; });
  window_.workspace_->graph().addContextActions(actions);
}

void Menus::buildRunMenu() {
  RunController& runs = *window_.runs_;
  addMenu("&Run", isOpen_).addActions(runs.menuActions());
  runs.runAction()->setIcon(views::icon("run", &views::Theme::good));
  addTool(runs.runAction(), {}, "Run");
  conditions_.emplace_back(tools_->addWidget(runs.makeTargetChooser()), hasPasses_);
}

}  // namespace hloscope
