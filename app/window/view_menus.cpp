#include <QActionGroup>
#include <QComboBox>
#include <QMenu>
#include <QToolBar>

#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/run_controller.h"
#include "app/window/workspace.h"
#include "views/common/icons.h"

namespace hloscope {

void Menus::buildViewMenus() {
  Workspace& workspace = *window_.workspace_;
  QMenu& view = addMenu("&View", isOpen_);
  for (int tab = 0; tab < workspace.count(); ++tab)
    add(
        view, workspace.tabText(tab), {{QString::number(tab + 1)}},
        [&workspace, tab] { workspace.setCurrentIndex(tab); },
        tab < Workspace::Fusions ? isOpen_ : hasPasses_);
  view.addSeparator();
  view.addActions(workspace.sideActions().actions());

  addMenu("&Graph", isOpen_).addActions(workspace.graph().menuActions());
  connect(&workspace.graph(), &views::GraphView::wanted, this,
          [&workspace] { workspace.setCurrentIndex(Workspace::Graph); });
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
  QMenu& menu = addMenu("&Run", isOpen_);
  const auto start = [this, &runs](void (RunController::*how)()) {
    return [this, &runs, how] {
      window_.workspace_->setCurrentIndex(Workspace::Kernels);
      (runs.*how)();
    };
  };
  QAction* run =
      add(menu, "&Run Final Module", {{"Ctrl+R"}}, start(&RunController::runFinal), hasPasses_);
  add(menu, "Run This &Step", {{"Ctrl+Shift+R"}}, start(&RunController::runCurrent), hasPasses_);
  add(
      menu, "&Cancel Run", {{"Ctrl+."}}, [&runs] { runs.cancel(); },
      [&runs] { return runs.busy(); });

  auto* target = new QComboBox;
  target->setAccessibleName("Target");
  target->setToolTip("Where Run times the kernels");
  target->setFocusPolicy(Qt::TabFocus);
  target->addItem("on the GPU, if any", "auto");
  target->addItem("on the GPU (cuda)", "cuda");
  target->addItem("on the CPU (host)", "host");
  connect(target, &QComboBox::currentIndexChanged, this,
          [&runs, target] { runs.runner().setTarget(target->currentData().toString()); });
  run->setIcon(views::icon("run", &views::Theme::good));
  addTool(run, {}, "Run");
  conditions_.emplace_back(tools_->addWidget(target), hasPasses_);
}

}  // namespace hloscope
