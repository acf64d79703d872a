#pragma once

#include <QTabWidget>

#include "views/common/sheet_view.h"
#include "views/export/picture.h"
#include "views/graph/graph_view.h"
#include "views/kernels/kernel_view.h"
#include "views/text/text_view.h"

class QActionGroup;

namespace hloscope {

namespace views {
class CompareView;
class DumpFileView;
class ScheduleView;
class SheetPane;
class SourceView;
class TextEditor;
class XlaView;
}  // namespace views

// The tabs in the centre of the window, and the switch between before, after and both. A tab is
// handed the comparison only once it is in front.
class Workspace : public QTabWidget {
 public:
  enum Tab : uint8_t { Graph, Text, Fusions, Layouts, Schedule, Kernels };

  // `program` is hloscope itself, which compiles kernels as a worker.
  Workspace(views::Selection& selection, views::LayoutServicePtr layouts, const QString& program);

  // `source` is the text of step 0, or null if that has none.
  void setComparison(views::ComparisonPtr comparison, views::SourceTextPtr source);
  void setRuns(views::Runs runs);
  void forgetFile();

  void showSource(const std::string& file, int line);
  void showDumpFile(const std::string& file);  // of the branch in view

  // What Export draws: the current tab as it stands, or the graph if the tab has no picture.
  std::optional<views::PictureRequest> pictureRequest() const;

  views::DiffStyle diffStyle() const { return {sides_, pages_[currentIndex()].overlaid}; }
  void setDiffStyle(views::DiffStyle style);  // the graph keeps its own overlay

  QList<QAction*> menuActions() const { return menuActions_; }
  QActionGroup& sideActions() const { return *sideActions_; }
  views::GraphView& graph() const { return *graph_; }
  views::SourceView& source() const { return *source_; }
  views::TextView& text() const { return *text_; }
  views::SheetView& fusions() const;
  views::SheetView& layouts() const;
  views::ScheduleView& schedule() const { return *schedule_; }
  views::KernelView& kernels() const { return *kernels_; }
  views::XlaView& xla() const { return *xla_; }
  views::CompareView& compare() const { return *compare_; }
  views::TextEditor& editor() const { return *editor_; }

 private:
  using Test = std::function<bool(const views::Comparison&)>;

  struct Page {
    QString title;
    QWidget* widget;
    // Null lets go of the last comparison. Empty for a tab that does not follow it.
    std::function<void(views::ComparisonPtr, views::DiffStyle)> present;
    std::function<std::vector<views::SheetPtr>()> sheets;
    Test applies;  // if there is one, the tab is there only while it holds
    bool overlaid = false, stale = false;
    QAction* action = nullptr;
  };

  void addPage(Page page);
  void addOwn(const QString& title, views::Pane* pane);
  // For any widget with setComparison(ComparisonPtr), which is never given null. If it also has
  // sheets(), those are its picture.
  template <typename View>
  void addPane(const QString& title, View* view, Test applies) {
    Page page{title, view};
    page.present = [view](const views::ComparisonPtr& comparison, views::DiffStyle) {
      if (comparison) view->setComparison(comparison);
    };
    if constexpr (requires { view->sheets(); }) page.sheets = [view] { return view->sheets(); };
    page.applies = std::move(applies);
    addPage(std::move(page));
  }

  // In workspace_actions.cpp.
  void buildActions();
  void buildSideSwitch();
  void connectEditor();
  void edit();
  void enableActions();

  void restyle();
  void presentCurrent();
  void showTabs();
  void showLayoutEvidence();
  views::Sides graphSides() const;

  views::Selection& selection_;
  views::ComparisonPtr comparison_;
  views::SourceTextPtr sourceText_;
  views::Runs runs_;
  views::Sides sides_ = views::Sides::Both;
  bool sourceChosen_ = false;  // by the user, so a new file no longer shows or hides it
  std::vector<Page> pages_;    // one for each tab
  QList<QAction*> menuActions_, needingFile_, needingPasses_;
  QActionGroup* sideActions_;
  QAction *overlay_ = nullptr, *showSource_ = nullptr;
  views::GraphView* graph_;
  views::SourceView* source_;
  views::TextView* text_;
  views::SheetPane *fusions_, *layouts_;
  views::ScheduleView* schedule_;
  views::KernelView* kernels_;
  views::XlaView* xla_;
  views::CompareView* compare_;
  views::TextEditor* editor_;
  views::DumpFileView* dumpFile_;
};

}  // namespace hloscope
