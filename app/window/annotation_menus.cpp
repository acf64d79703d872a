// The menus for making a picture and for taking it away.

#include <QMenu>
#include <QToolBar>

#include "app/window/annotation_controller.h"
#include "app/window/export_controller.h"
#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/workspace.h"
#include "views/annotations/annotation_editor.h"
#include "views/annotations/annotation_model.h"
#include "views/annotations/annotation_overlay.h"

namespace hloscope {

using Kind = views::Annotation::Kind;

void Menus::addExporting(QMenu& menu) {
  ExportController& exports = *window_.exports_;
  const auto hasView = [this] { return window_.session_.comparison() != nullptr; };
  addTool(add(
              menu, "&Export…", {{"Ctrl+E"}}, [&exports] { exports.openDialog(); }, hasView),
          "export", "Export…");
  add(menu, "Cop&y as Picture", {{"Ctrl+Shift+C"}}, [&exports] { exports.copy(); }, hasView);
  add(
      menu, "Export a Wal&kthrough…", {{"Ctrl+Shift+E"}},
      [&exports] { exports.askForWalkthrough(); }, hasView);
}

void Menus::buildAnnotationMenu() {
  AnnotationController& controller = *window_.annotations_;
  QMenu& menu = addMenu("&Annotate", isOpen_);
  QList<QAction*> onSelection;
  for (const auto& [kind, text, key] : {std::tuple(Kind::Note, "Add &Note…", "Ctrl+T"),
                                        {Kind::Highlight, "Add &Highlight", "Ctrl+H"},
                                        {Kind::Arrow, "Add &Arrow", "Ctrl+L"},
                                        {Kind::Box, "Add Group &Box…", "Ctrl+G"},
                                        {Kind::Caption, "&Caption…", "Ctrl+Shift+T"}})
    onSelection << add(
        menu, text, {{key}}, [&controller, its = kind] { controller.add(its); },
        [&controller, its = kind] { return controller.canAdd(its); });
  add(menu, "Make a Call&out of This Row", {{"Ctrl+J"}},
      [&controller] { controller.addCallout(); });
  menu.addSeparator();
  addAnnotationEditing(menu);
  window_.workspace_->graph().addContextActions(onSelection);

  QAction* visible = menu.addAction("&Show Annotations");
  visible->setShortcut({"Ctrl+Shift+H"});
  visible->setCheckable(true);
  visible->setChecked(true);
  connect(visible, &QAction::toggled, &controller.overlay(), &views::AnnotationOverlay::setVisible);
  connect(&controller, &AnnotationController::added, visible,
          [visible] { visible->setChecked(true); });
}

void Menus::addAnnotationEditing(QMenu& menu) {
  AnnotationController& controller = *window_.annotations_;
  views::AnnotationOverlay& overlay = controller.overlay();
  views::AnnotationModel& model = window_.session_.annotations();
  const auto hasAny = [&model] { return !model.all().empty(); };
  const auto hasPick = [&overlay] { return overlay.picked().has_value(); };
  for (const auto& [direction, text, key] : {std::tuple(+1, "Pick the Ne&xt Annotation", "F4"),
                                             {-1, "Pick the &Previous Annotation", "Shift+F4"}})
    add(
        menu, text, {{key}},
        [this, &overlay, its = direction] {
          window_.workspace_->setCurrentIndex(Workspace::Graph);
          overlay.pickNext(its);
        },
        hasAny);
  window_.workspace_->graph().addContextActions(
      {add(
           menu, "&Edit the Annotation…", {{"F2"}}, [&] { controller.edit(*overlay.picked()); },
           hasPick),
       add(
           menu, "&Remove the Annotation", {{"Del"}}, [&] { model.remove(*overlay.picked()); },
           hasPick)});

  // The way to those that this step, branch or focus does not show.
  QMenu& all = *menu.addMenu("Edit An&y");
  conditions_.emplace_back(all.menuAction(), hasAny);
  connect(&all, &QMenu::aboutToShow, this, [this, &all, &model, &controller] {
    all.clear();
    for (size_t index = 0; index < model.all().size(); ++index)
      add(all, views::summaryOf(model.all()[index]).replace("&", "&&"), {},
          [&controller, index] { controller.edit(index); });
  });
  add(menu, "Remove A&ll Annotations", {}, [&model] { model.removeAll(); }, hasAny);
  menu.addSeparator();
  connect(&overlay, &views::AnnotationOverlay::pickChanged, this, &Menus::refresh);
  connect(&model, &views::AnnotationModel::changed, this, &Menus::refresh);
}

}  // namespace hloscope
