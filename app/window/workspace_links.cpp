#include "app/window/workspace_links.h"

#include "app/window/session.h"
#include "app/window/workspace.h"
#include "views/compare/compare_view.h"
#include "views/inspector/inspector.h"
#include "views/source/source_view.h"
#include "views/text/text_editor.h"
#include "views/xla/xla_view.h"

namespace hloscope {

void linkPanes(Session& session, Workspace& workspace, views::Inspector& inspector) {
  using views::Inspector;
  QObject::connect(&inspector, &Inspector::stepChosen, &session, qOverload<size_t>(&Session::goTo));
  QObject::connect(&inspector, &Inspector::passesWanted, &session, &Session::computeAll);
  QObject::connect(&inspector, &Inspector::overrideWanted, &session, &Session::addOverride);
  QObject::connect(&inspector, &Inspector::codeWanted, &workspace.kernels(),
                   &views::KernelView::showCode);
  QObject::connect(&inspector, &Inspector::sourceWanted, &workspace, &Workspace::showSource);
  QObject::connect(&inspector, &Inspector::dumpFileWanted, &workspace, &Workspace::showDumpFile);
  QObject::connect(&workspace.kernels(), &views::KernelView::stepChosen, &session,
                   qOverload<size_t>(&Session::goTo));
  QObject::connect(&workspace.xla(), &views::XlaView::stepsWanted, &session, &Session::computeAll);
  QObject::connect(&workspace.xla(), &views::XlaView::finalStepWanted, &session,
                   &Session::goToLast);
  QObject::connect(&workspace.compare(), &views::CompareView::stepChosen, &session,
                   qOverload<size_t>(&Session::goTo));
  QObject::connect(&workspace.editor(), &views::TextEditor::applied, &session,
                   [&session](const QString& text) { session.openEdited(text.toStdString()); });
  for (const auto signal : {&Session::opened, &Session::branchChanged})
    QObject::connect(&session, signal, &workspace,
                     [&] { workspace.source().setInputPath(session.path()); });
}

}  // namespace hloscope
