// The commands for session files, lessons and presenting.

#include <QAction>
#include <QMenu>

#include "app/window/document_controller.h"
#include "app/window/lesson_catalogue.h"
#include "app/window/lesson_controller.h"
#include "app/window/main_window.h"
#include "app/window/menus.h"
#include "app/window/presentation.h"
#include "app/window/workspace.h"
#include "views/text/text_editor.h"

namespace hloscope {

void Menus::addSaving(QMenu& menu) {
  DocumentController& documents = window_.documents();
  add(
      menu, "&Save Session", {{"Ctrl+S"}},
      [this, &documents] {
        // In the editor, the key is about the text that is being typed.
        const Workspace& workspace = window_.workspace();
        if (workspace.currentWidget() == &workspace.editor())
          workspace.findChild<QAction*>("saveEdits")->trigger();
        else
          documents.save();
      },
      isOpen_);
  add(menu, "Sa&ve Session As…", {{"Ctrl+Shift+S"}}, [&documents] { documents.saveAs(); }, isOpen_);
}

void Menus::buildLessonMenu() {
  QMenu& menu = addMenu("&Lessons");
  for (const BundledLesson& lesson : bundledLessons())
    add(menu, lesson.title, {}, [this, path = lesson.path] { window_.open(path); });
  menu.addSeparator();
  menu.addActions(window_.lessons().menuActions());
  menu.addSeparator();
  menu.addActions(window_.presentation().menuActions());
}

}  // namespace hloscope
