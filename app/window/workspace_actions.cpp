// The workspace's commands, and which of them can be used.

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>

#include "app/window/workspace.h"
#include "core/text/printer.h"
#include "views/common/folding_corner.h"
#include "views/schedule/schedule_view.h"
#include "views/source/source_view.h"
#include "views/text/text_editor.h"
#include "views/xla/xla_view.h"

namespace hloscope {

using views::makeAction;
using views::Sides;

void Workspace::buildActions() {
  const auto addGroup = [&](const QList<QAction*>& actions) {
    if (!menuActions_.empty()) {
      menuActions_ << new QAction(this);
      menuActions_.back()->setSeparator(true);
    }
    menuActions_ += actions;
  };
  const auto addSubmenu = [&](const QString& title, const QList<QAction*>& actions) {
    auto* menu = new QMenu(title, this);
    menu->setAccessibleName(menu->menuAction()->iconText());
    menu->addActions(actions);
    return menu->menuAction();
  };

  QList<QAction*> tabs;
  for (int tab = 0; tab < indexOf(editor_); ++tab) {
    Page& page = pages_[tab];
    page.action = makeAction(this, page.title, qPrintable("tab" + page.title),
                             qPrintable(QString::number(tab + 1)));
    connect(page.action, &QAction::triggered, this, [this, tab] { setCurrentIndex(tab); });
    tabs << page.action;
  }
  addGroup(tabs);
  buildSideSwitch();
  addGroup(sideActions_->actions() << overlay_);

  showSource_ = makeAction(this, "Python &Source", "showSource", "S");
  showSource_->setCheckable(true);
  connect(showSource_, &QAction::toggled, source_, &QWidget::setVisible);
  connect(showSource_, &QAction::triggered, this, [this] {
    sourceChosen_ = true;
    // From another tab, the key always means "show it".
    if (currentIndex() != Graph) showSource_->setChecked(true);
    setCurrentIndex(Graph);
  });
  // Unless the user has asked for it, the source gives way to two graphs side by side.
  const auto offerSource = [this](bool wanted) {
    constexpr int kRoomForThree = 1400;
    const bool crowded = graph_->scenes().size() == 2 && width() < kRoomForThree;
    if (!sourceChosen_) showSource_->setChecked(wanted && !crowded);
  };
  connect(source_, &views::SourceView::looked, this, offerSource);
  connect(graph_, &views::GraphView::presented, this,
          [this, offerSource] { offerSource(showSource_->isChecked()); });
  addGroup(QList{showSource_} + source_->menuActions());

  QAction* editing = makeAction(this, "&Edit This Step's Text", "editText", "E");
  connect(editing, &QAction::triggered, this, &Workspace::edit);
  addGroup({addSubmenu("In the &Text", text_->menuActions()),
            addSubmenu("In the Sc&hedule", schedule_->menuActions()),
            addSubmenu("In the &Kernels", kernels_->menuActions()),
            addSubmenu("In &XLA's Reports", xla_->menuActions()),
            addSubmenu("E&ditor", QList{editing} + editor_->menuActions())});
  needingFile_ = QList{showSource_, editing} + text_->menuActions();
  needingPasses_ = schedule_->menuActions() + kernels_->menuActions();
}

void Workspace::buildSideSwitch() {
  for (const auto& [sides, title, name, key] : {std::tuple(Sides::Before, "Before", "before", "B"),
                                                {Sides::After, "After", "after", "A"},
                                                {Sides::Both, "Both", "both", "D"}}) {
    QAction* action = sideActions_->addAction(makeAction(this, title, name, key));
    action->setCheckable(true);
    action->setChecked(sides == sides_);
    connect(action, &QAction::triggered, this, [this, wanted = sides] {
      sides_ = wanted;
      restyle();
    });
  }
  overlay_ = makeAction(this, "Overlaid", "overlaid", "V");
  overlay_->setCheckable(true);
  overlay_->setToolTip("Both sides in one picture, or side by side (V)");
  connect(overlay_, &QAction::triggered, this, [this](bool overlaid) {
    pages_[currentIndex()].overlaid = overlaid;
    if (currentIndex() == Graph) graph_->setOverlaid(overlaid);
    sides_ = Sides::Both;
    sideActions_->actions().back()->setChecked(true);
    restyle();
  });
  QWidget* corner = views::makeButtonBar(sideActions_->actions() << overlay_);
  corner->layout()->setContentsMargins(0, 4, 8, 4);
  static_cast<QBoxLayout*>(corner->layout())->insertSpacing(3, 6);
  views::setFoldingCorner(*this, corner, "Sides", sideActions_->actions() << overlay_);
}

void Workspace::setDiffStyle(views::DiffStyle style) {
  sides_ = style.sides;
  sideActions_->actions()[static_cast<int>(sides_)]->setChecked(true);
  pages_[currentIndex()].overlaid = style.overlaid;
  restyle();
}

void Workspace::enableActions() {
  const int tab = currentIndex();
  if (overlay_ == nullptr || tab < 0) return;
  const bool twoSides = comparison_ && comparison_->changed() && tab <= Kernels &&
                        (tab != Graph || !comparison_->diff.empty());
  sideActions_->setEnabled(twoSides && tab != Fusions);
  overlay_->setEnabled(twoSides && tab != Kernels);
  if (tab == Graph) pages_[Graph].overlaid = graph_->options().overlaid;
  overlay_->setChecked(pages_[tab].overlaid && (sides_ == Sides::Both || tab == Fusions));
  for (int each = 0; each < count(); ++each)
    if (QAction* action = pages_[each].action)
      action->setEnabled(comparison_ && isTabVisible(each) && isTabEnabled(each));
  for (QAction* action : xla_->menuActions())
    action->setEnabled(comparison_ && comparison_->branch().compilation);
  for (QAction* action : needingFile_) action->setEnabled(comparison_ != nullptr);
  for (QAction* action : needingPasses_) action->setEnabled(comparison_ && comparison_->verified());
}

void Workspace::connectEditor() {
  const auto showState = [this] {
    const int tab = indexOf(editor_);
    if (!editor_->isOpen() && currentIndex() == tab) setCurrentIndex(Text);
    if (isTabVisible(tab) != editor_->isOpen()) setTabVisible(tab, editor_->isOpen());
    setTabText(tab, pages_[tab].title + (editor_->unsaved() ? " •" : ""));
    setTabToolTip(tab, editor_->unsaved() ? "Not saved" : "");
  };
  connect(editor_, &views::TextEditor::stateChanged, this, showState);
  showState();
  // Each may have something to say.
  for (QAction* action : editor_->menuActions())
    connect(action, &QAction::triggered, this, [this] {
      if (editor_->isOpen()) setCurrentWidget(editor_);
    });
}

void Workspace::edit() {
  const ModulePtr module = comparison_->after.module;
  const InstrId id = selection_.primary();
  const views::SourceTextPtr input =
      views::showsInput(*comparison_, sourceText_) ? sourceText_ : nullptr;
  editor_->edit(
      [module, id, input]() -> views::TextEditor::Start {
        const InstrId start = module->contains(id) ? id : module->entry().root;
        if (input) return {input->text, (*module)[start].span.line};
        std::vector<int> lines;
        std::string text = printModule(*module, {}, &lines);
        return {std::move(text), lines[hloscope::indexOf(start)]};
      },
      QString::fromStdString(module->header.name).replace('/', '_') + "-edited.hlo");
  setCurrentWidget(editor_);
  editor_->setFocus();
}

}  // namespace hloscope
