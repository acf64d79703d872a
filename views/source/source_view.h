#pragma once

#include "views/common/background_job.h"
#include "views/common/notice.h"
#include "views/common/selection.h"
#include "views/source/source_file.h"
#include "views/source/source_index.h"
#include "views/text/text_pane.h"

class QComboBox;

namespace hloscope::views {

// The program that a module was made from. Choosing lines selects what they made, and selecting
// instructions lights their lines.
class SourceView : public QWidget {
  Q_OBJECT

 public:
  explicit SourceView(Selection& selection);

  // A file that is not at its path is looked for around this one, which may be empty.
  void setInputPath(const QString& path) { finder_.lookAround(path); }
  // While it is hidden, it only looks whether the input's files are there. Null for no file.
  void setComparison(ComparisonPtr comparison);
  void showLine(const std::string& file, int line);
  // Takes `path` for the file in view, and looks for the others around it.
  void locate(const QString& path);

  TextPane& pane() const { return *pane_; }
  Notice& notice() const { return *notice_; }
  QString status() const;
  QList<QAction*> menuActions() const { return {locate_}; }
  QSize sizeHint() const override { return {360, 400}; }

 Q_SIGNALS:
  // For each new input: whether any file that it names could be found.
  void looked(bool found);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  // All that the pane shows. Each is made from the one before, in the background.
  struct Page {
    std::shared_ptr<const SourceIndex> input, index;  // of the first step, and of the one in view
    std::string file;                                 // as the metadata names it
    QString path, problem;
    ListingPtr listing;
  };

  static void fill(Page& page, const SourceFinder& finder);
  void refresh();
  void present(Page page);
  void chooseRows(int first, int last, bool adding);
  QString describeLines(size_t instructions) const;
  void followSelection(bool mayChangeFile);
  void askToLocate();

  Selection& selection_;
  ComparisonPtr comparison_;
  SourceFinder finder_;
  Page page_;
  std::string wantedFile_;
  int wantedLine_ = 0;
  std::vector<int> chosen_;  // the lines behind the selection, if it was made here
  QComboBox* files_;
  Notice* notice_;
  TextPane* pane_;
  QLabel* status_;
  QAction* locate_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
