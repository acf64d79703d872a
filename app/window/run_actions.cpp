// The Run menu's actions, and which of them can be used.

#include <QAction>
#include <QComboBox>
#include <QFileDialog>

#include "app/window/run_controller.h"
#include "app/window/session.h"
#include "app/window/workspace.h"
#include "views/common/wording.h"

namespace hloscope {

void RunController::buildActions() {
  const auto add = [&](const QString& text, const char* name, const char* keys,
                       std::function<void()> act) {
    menuActions_ << views::makeAction(this, text, name, keys);
    connect(menuActions_.back(), &QAction::triggered, this, std::move(act));
    return menuActions_.back();
  };
  const auto separate = [&] {
    menuActions_ << new QAction(this);
    menuActions_.back()->setSeparator(true);
  };
  const auto start = [&](const QString& text, const char* name, const char* keys, Command how) {
    starts_ << add(text, name, keys, [this, how] {
      workspace_.setCurrentIndex(Workspace::Kernels);
      (this->*how)();
    });
    return starts_.back();
  };
  start("&Run Final Module", "runFinal", "Ctrl+R", &RunController::runFinal);
  start("Run This &Step", "runStep", "Ctrl+Shift+R", &RunController::runCurrent);
  both_ = start("Run &Both Sides", "runBoth", "Ctrl+Alt+R", &RunController::runBoth);
  start("Run &Each Step", "runEachStep", "Ctrl+Alt+A", &RunController::runEachStep);
  cancel_ = add("&Cancel Run", "cancelRun", "Ctrl+.", [this] { cancel(); });
  separate();

  for (const auto& [text, name, target] : {std::array{"On the GPU, if &Any", "runOnAny", "auto"},
                                           {"On the &GPU (cuda)", "runOnCuda", "cuda"},
                                           {"On the C&PU (host)", "runOnHost", "host"}}) {
    targets_ << add(text, name, "", [this, wanted = target] {
      settings_.target = wanted;
      setSettings(settings_);
    });
    targets_.back()->setData(target);
  }
  views::makeExclusive(targets_);
  separate();
  cold_ = add("Co&ld Cache", "coldCache", "", [this] {
    settings_.coldCache = cold_->isChecked();
    setSettings(settings_);
  });
  cold_->setCheckable(true);
  add("R&unner, Inputs and Limits…", "runSettings", "", [this] {
    askForRunSettings(workspace_, settings_, std::bind_front(&RunController::setSettings, this));
  });
  save_ = add("Save &Timings…", "saveTimings", "", [this] { askToSave(); });
  enableActions();
}

void RunController::enableActions() {
  const views::ComparisonPtr& comparison = session_.comparison();
  const bool runnable = comparison && comparison->after.module->header.verified;
  for (QAction* action : starts_) action->setEnabled(runnable);
  both_->setEnabled(runnable && comparison->verified() && comparison->changed());
  cancel_->setEnabled(busy());
  save_->setEnabled(timingsInView() || (comparison && !stepTimes().empty()));
  cold_->setChecked(settings_.coldCache);
  for (QAction* action : targets_)
    if (action->data() == settings_.target) action->setChecked(true);
}

QWidget* RunController::makeTargetChooser() {
  auto* chooser = new QComboBox;
  chooser->setAccessibleName("Target");
  chooser->setToolTip("Where Run times the kernels");
  chooser->setFocusPolicy(Qt::TabFocus);
  chooser->addItems({"on the GPU, if any", "on the GPU (cuda)", "on the CPU (host)"});
  for (int index = 0; index < targets_.size(); ++index) {
    if (targets_[index]->isChecked()) chooser->setCurrentIndex(index);
    connect(targets_[index], &QAction::toggled, chooser, [chooser, index](bool checked) {
      if (checked) chooser->setCurrentIndex(index);
    });
  }
  connect(chooser, &QComboBox::activated, this, [this](int index) { targets_[index]->trigger(); });
  return chooser;
}

void RunController::askToSave() {
  auto* dialog = new QFileDialog(&workspace_, "Save the Timings", {}, "JSON (*.json);;CSV (*.csv)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("json");
  dialog->selectFile("timings");
  connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section(' ', 0, 0).toLower());
  });
  connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
    const Status saved = saveTimings(path);
    if (saved) return;
    workspace_.setCurrentIndex(Workspace::Kernels);
    offer(views::Notice::Tone::Error,
          "Cannot save " + path + ": " + views::shown(saved.error().message), "Dismiss",
          [this] { refresh(); });
  });
  dialog->open();
}

}  // namespace hloscope
