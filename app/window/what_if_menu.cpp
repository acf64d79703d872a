#include <QActionGroup>
#include <QMenu>
#include <algorithm>

#include "app/window/branch_panel.h"
#include "app/window/file_dialogs.h"
#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/pipeline_dialog.h"
#include "app/window/run_controller.h"
#include "app/window/timeline_panel.h"
#include "core/analysis/device_reader.h"
#include "passes/pipeline.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

void switchOffCurrentPass(Session& session) {
  const views::Branch& branch = session.run()->branch();
  const std::vector<std::string_view> all = passNames();
  auto passes = branch.whatIf.passes.value_or(std::vector<std::string>(all.begin(), all.end()));
  std::erase(passes, branch.steps[session.currentStep()]->pass);
  session.setPasses(std::move(passes));
}

// The first branch is the file as it is, and so the natural measure of all the others.
void compareBranches(Session& session) {
  const std::vector<RunPtr> runs = session.branches();
  session.compareWith(Baseline{(session.run() == runs.front() ? runs.back() : runs.front())->id()});
}

}  // namespace

void Menus::buildWhatIfMenu() {
  Session& session = window_.session_;
  QMenu& menu = addMenu("&What If", isOpen_);
  addOverrides(menu);
  menu.addSeparator();
  addTool(add(
              menu, "&Passes…", {{"Ctrl+P"}},
              [this, &session] {
                auto* dialog = new PipelineDialog(session.run()->branch().whatIf.passes, &window_);
                dialog->setAttribute(Qt::WA_DeleteOnClose);
                connect(dialog, &QDialog::accepted, this,
                        [&session, dialog] { session.setPasses(dialog->passes()); });
                dialog->open();
              },
              hasPasses_),
          "passes", "Passes…");
  QAction* off = add(
      menu, "Switch &Off This Pass", {{"Ctrl+K"}}, [&session] { switchOffCurrentPass(session); },
      [&session] {
        return session.verified() && session.origin() == Origin::Hloscope &&
               session.currentStep() > 0;
      });
  buildDeviceMenu(*menu.addMenu("&Device"));
  QAction* onward = add(
      menu, "Continue with Our Passes from &Here", {{"Ctrl+Shift+K"}},
      [&session] { session.continueWithOurPasses(); },
      [&session] { return session.verified() && session.origin() == Origin::Xla; });
  window_.timeline_->addContextActions({off, onward});
  menu.addSeparator();
  buildBranchActions(menu);
}

void Menus::buildDeviceMenu(QMenu& menu) {
  Session& session = window_.session_;
  conditions_.emplace_back(menu.menuAction(), hasPasses_);
  for (const std::string_view name : deviceNames()) {
    const std::string title = findDevice(name)->name;
    QAction* action = add(menu, views::shown(title), {},
                          [&session, name] { session.setDevice(std::string(name)); });
    action->setCheckable(true);
    connect(&menu, &QMenu::aboutToShow, action, [&session, action, title] {
      action->setChecked(session.run() && session.run()->branch().device.name == title);
    });
  }
  menu.addSeparator();
  add(menu, "From a &Description File…", {}, [this, &session] {
    askForFile(window_, "Open a GPU's Description", session.path(), "Text protos (*.txtpb *.pbtxt)",
               [&session](const QString& path) { session.setDevice(path.toStdString()); });
  });
}

void Menus::buildBranchActions(QMenu& menu) {
  Session& session = window_.session_;
  BranchPanel& panel = *window_.branches_;
  const auto several = [&session] { return session.branches().size() > 1; };
  add(menu, "&Next Branch", {{"Ctrl+]"}}, [&panel] { panel.advance(+1); }, several);
  add(menu, "Previous &Branch", {{"Ctrl+["}}, [&panel] { panel.advance(-1); }, several);
  QAction* compare = add(
      menu, "&Compare Branches", {{"Ctrl+B"}}, [&session] { compareBranches(session); }, several);
  QAction* remove = add(
      menu, "&Remove This Branch", {{"Ctrl+Shift+B"}}, [&session] { session.removeBranch(); },
      [&session] { return session.canRemoveBranch(); });
  compare->setIconText("Compare");
  remove->setIconText("Remove");
  QAction* runBoth = window_.runs_->findChild<QAction*>("runBoth");
  runBoth->setIconText("Run Both");
  panel.addButtons({compare, runBoth, remove});
}

}  // namespace hloscope
