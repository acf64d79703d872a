#include "app/window/annotation_controller.h"

#include <QScrollBar>
#include <QTableView>

#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "views/annotations/annotation_editor.h"
#include "views/annotations/annotation_model.h"
#include "views/annotations/annotation_overlay.h"
#include "views/annotations/callout_button.h"
#include "views/annotations/callouts.h"
#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/decisions/decision_view.h"
#include "views/layouts/layout_sheet.h"

namespace hloscope {
namespace {

using views::Annotation;
using Kind = Annotation::Kind;
using Tone = views::Notice::Tone;

// Following a pin takes time in proportion to the module, at every step.
constexpr size_t kMostPins = 200;
constexpr int kLayoutTitleMiddle = 18;  // from the top of its row

void addRowButton(QTableView& table, const std::function<void(int row)>& act) {
  new views::CalloutButton(
      table,
      [&table](QPoint point) {
        const QModelIndex index = table.indexAt(point);
        return index.isValid() ? std::optional(table.visualRect(index).center().y()) : std::nullopt;
      },
      [&table, act](QPoint point) { act(table.indexAt(point).row()); });
}

std::vector<InstrId> instructionsAt(const views::SheetView& view, QPoint point) {
  if (!view.sheet()) return {};
  return view.sheet()->instructionsAt(point + QPoint(0, view.verticalScrollBar()->value()),
                                      view.viewport()->width());
}

}  // namespace

AnnotationController::AnnotationController(MainWindow& window, views::DecisionView& decisions)
    : QObject(&window),
      window_(window),
      decisions_(decisions),
      decisionTable_(*decisions.findChild<QTableView*>()),
      kernelTable_(*window.workspace().kernels().findChild<QTableView*>()),
      overlay_(new views::AnnotationOverlay(window.session().annotations(),
                                            window.workspace().graph())) {
  for (const auto signal : {&Session::opened, &Session::closed, &Session::compared})
    connect(&window.session(), signal, this,
            [this] { overlay_->setComparison(window_.session().comparison()); });
  connect(overlay_, &views::AnnotationOverlay::editWanted, this, &AnnotationController::edit);
  connect(&window.selection(), &views::Selection::changed, this,
          [this] { overlay_->pick(std::nullopt); });
  addButtons();
}

void AnnotationController::addButtons() {
  addRowButton(decisionTable_, [this](int row) { commitCallout(decisionCallout(row)); });
  addRowButton(kernelTable_, [this](int row) { commitCallout(kernelCallout(row)); });
  views::SheetView& layouts = window_.workspace().layouts();
  new views::CalloutButton(
      layouts,
      [&layouts](QPoint point) -> std::optional<int> {
        const std::vector<InstrId> ids = instructionsAt(layouts, point);
        if (ids.empty()) return std::nullopt;
        const int top = qRound(layouts.sheet()->locate(ids.front()).value_or(0));
        return std::max(top - layouts.verticalScrollBar()->value(), 0) + kLayoutTitleMiddle;
      },
      [this, &layouts](QPoint point) {
        commitCallout(layoutCallout(instructionsAt(layouts, point)));
      });
}

bool AnnotationController::canAdd(Kind kind) const {
  const size_t selected = window_.selection().ids().size();
  if (!window_.session().comparison()) return false;
  if (kind == Kind::Arrow) return selected == 2;
  return kind == Kind::Caption || (selected > 0 && selected <= kMostPins);
}

void AnnotationController::add(Kind kind) {
  if (!canAdd(kind)) return;
  const views::Comparison& comparison = *window_.session().comparison();
  Annotation annotation{.kind = kind};
  if (kind == Kind::Caption) {
    const auto shown = views::captionIn(window_.session().annotations().all(), comparison);
    if (shown) return edit(*shown);
    annotation.from = annotation.until = views::nameOfStep(comparison.after);
    return openEditor(std::move(annotation), std::nullopt);
  }
  views::pinTo(annotation, comparison, window_.selection().ids());
  if (annotation.pins.size() < (kind == Kind::Arrow ? 2 : 1))
    return window_.notice().post(Tone::Warning, "This step does not have what is selected.",
                                 "Dismiss");
  if (kind == Kind::Arrow || kind == Kind::Box) annotation.ink = Annotation::Ink::Blue;
  if (kind == Kind::Highlight || kind == Kind::Arrow) return commit(std::move(annotation));
  openEditor(std::move(annotation), std::nullopt);
}

void AnnotationController::edit(size_t index) {
  if (const views::Annotations& all = window_.session().annotations().all(); index < all.size())
    openEditor(all[index], index);
}

void AnnotationController::openEditor(Annotation annotation, std::optional<size_t> index) {
  Session& session = window_.session();
  if (!session.comparison()) return;
  auto* editor = new views::AnnotationEditor(
      std::move(annotation), views::nameOfStep(session.comparison()->after), !index, &window_);
  connect(editor, &QDialog::accepted, this, [this, &session, editor, index] {
    if (index)
      session.annotations().replace(*index, editor->annotation());
    else
      commit(editor->annotation());
  });
  connect(editor, &views::AnnotationEditor::removed, this,
          [&session, index] { session.annotations().remove(index.value_or(SIZE_MAX)); });
  editor->open();
}

void AnnotationController::commit(Annotation annotation) {
  views::AnnotationModel& model = window_.session().annotations();
  if (annotation.kind != Kind::Caption) overlay_->reveal(model.all().size());
  window_.workspace().setCurrentIndex(Workspace::Graph);
  model.add(std::move(annotation));
  Q_EMIT added();
}

void AnnotationController::commitCallout(Callout callout) {
  if (!callout)
    return window_.notice().post(Tone::Warning,
                                 "A callout needs a decision, a layout change or a kernel that is "
                                 "about an instruction of the graph.",
                                 "Dismiss");
  if (std::ranges::count(window_.session().annotations().all(), *callout) == 0)
    commit(std::move(*callout));
  else
    window_.workspace().setCurrentIndex(Workspace::Graph);
}

void AnnotationController::addCallout() {
  const Workspace& workspace = window_.workspace();
  const views::Selection& selection = window_.selection();
  const int tab = decisionTable_.hasFocus() ? Workspace::Graph : workspace.currentIndex();
  if (tab == Workspace::Layouts) return commitCallout(layoutCallout(selection.ids()));
  if (tab == Workspace::Kernels)
    return commitCallout(kernelCallout(workspace.kernels().model().rowOf(selection.primary())));
  commitCallout(decisionCallout(decisionTable_.currentIndex().row()));
}

AnnotationController::Callout AnnotationController::decisionCallout(int row) const {
  const views::ComparisonPtr& comparison = window_.session().comparison();
  if (!comparison || row < 0 || comparison->index != window_.session().currentStep())
    return std::nullopt;
  return views::calloutOf(*comparison, comparison->after.step(),
                          decisions_.model().decisionAt(row));
}

AnnotationController::Callout AnnotationController::layoutCallout(
    const std::vector<InstrId>& ids) const {
  const views::ComparisonPtr& comparison = window_.session().comparison();
  const auto* sheet =
      dynamic_cast<const views::LayoutSheet*>(window_.workspace().layouts().sheet().get());
  if (!comparison || sheet == nullptr || ids.empty()) return std::nullopt;
  const auto change = std::ranges::find(sheet->changes(), ids.front(), &LayoutChange::instruction);
  if (change == sheet->changes().end()) return std::nullopt;
  return views::calloutOf(*comparison, *sheet, change - sheet->changes().begin());
}

AnnotationController::Callout AnnotationController::kernelCallout(int row) const {
  const views::KernelModel& model = window_.workspace().kernels().model();
  if (model.report() == nullptr || row < 0) return std::nullopt;
  const QString name = model.index(row, views::KernelReport::Name).data().toString();
  for (const KernelTiming& kernel : model.report()->timings().kernels)
    if (views::shown(kernel.name) == name) return views::calloutOf(*model.report(), kernel);
  return std::nullopt;
}

}  // namespace hloscope
