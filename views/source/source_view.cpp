#include "views/source/source_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QScrollBar>
#include <set>

#include "views/common/pane.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr size_t kMaxFiles = 200, kMaxFollowed = 2000;

// "Line 21", "Lines 22–23, 28"
QString linesText(const std::vector<int>& lines) {
  QStringList runs;
  for (size_t start = 0, end = 0; start < lines.size() && runs.size() < 6; start = ++end) {
    while (end + 1 < lines.size() && lines[end + 1] == lines[end] + 1) ++end;
    runs << fromTo(QString::number(lines[start]), QString::number(lines[end])).replace(" → ", "–");
  }
  return (lines.size() == 1 ? "Line " : "Lines ") + runs.join(", ");
}

std::span<const std::string> listedFiles(const SourceIndex& index) {
  return std::span(index.files()).first(std::min(index.files().size(), kMaxFiles));
}

}  // namespace

SourceView::SourceView(Selection& selection)
    : selection_(selection),
      files_(new QComboBox),
      notice_(new Notice),
      pane_(new TextPane),
      status_(makePlainLabel()),
      locate_(makeAction(this, "Locate Source &File…", "locateSource", "")) {
  setAccessibleName("Source");
  files_->setAccessibleName("Source file");
  files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  pane_->setAccessibleName("Lines of the source");
  status_->setWordWrap(true);
  status_->setContentsMargins(10, 6, 10, 6);
  status_->setForegroundRole(QPalette::PlaceholderText);
  locate_->setIconText("Locate…");
  locate_->setEnabled(false);
  QWidget* bar = makeButtonBar({locate_});
  static_cast<QBoxLayout*>(bar->layout())->insertWidget(0, files_, 1);
  stackParts(this, {bar, notice_, pane_, status_}, pane_);

  connect(locate_, &QAction::triggered, this, &SourceView::askToLocate);
  connect(files_, &QComboBox::activated, this,
          [this](int index) { showLine(page_.input->files()[index], 0); });
  connect(pane_, &TextPane::rowsChosen, this, &SourceView::chooseRows);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    // While a new step is being indexed, the change is only the selection following into it.
    if (source == this || (job_.busy() && !chosen_.empty())) return;
    chosen_.clear();
    followSelection(true);
  });
}

void SourceView::setComparison(ComparisonPtr comparison) {
  comparison_ = std::move(comparison);
  // Our passes may go on from a snapshot, and the dump still has the program.
  if (!comparison_ || comparison_->branch().compilation)
    finder_.lookInside(comparison_ ? comparison_->branch().compilation : nullptr);
  if (comparison_) return refresh();
  job_.cancel();
  chosen_.clear();
  wantedFile_.clear();
  present({});
}

void SourceView::showLine(const std::string& file, int line) {
  if (file != page_.file) chosen_.clear();
  wantedFile_ = file;
  wantedLine_ = line;
  refresh();
}

void SourceView::locate(const QString& path) {
  finder_.locate(page_.file, path);
  wantedFile_ = page_.file;
  refresh();
}

void SourceView::showEvent(QShowEvent* /*event*/) { refresh(); }

void SourceView::refresh() {
  if (!comparison_) return;
  const ModulePtr input = comparison_->branch().steps.front()->module;
  const bool isNew = !page_.input || page_.input->module() != input;
  if (!isVisible() && !isNew) return;
  job_.run(
      [page = page_, finder = finder_, wanted = wantedFile_, input, isNew,
       module = isVisible() ? comparison_->after.module : input](const std::stop_token&) {
        Page next{isNew ? std::make_shared<const SourceIndex>(input) : page.input, page.index};
        if (module == input)
          next.index = next.input;
        else if (!next.index || next.index->module() != module)
          next.index = std::make_shared<const SourceIndex>(module);
        next.file = wanted.empty() ? page.file : wanted;
        fill(next, finder);
        return next;
      },
      [this, isNew](Page page) {
        present(std::move(page));
        if (isNew) Q_EMIT looked(page_.listing != nullptr);
      });
}

void SourceView::fill(Page& page, const SourceFinder& finder) {
  const std::span<const std::string> files = listedFiles(*page.input);
  if (files.empty()) {
    page.file.clear();
    page.problem = "The module's metadata names no source file.";
    return;
  }
  if (std::ranges::count(page.input->files(), page.file) == 0) {
    const auto found =
        std::ranges::find_if(files, [&](const auto& file) { return !finder.find(file).isEmpty(); });
    page.file = found == files.end() ? files.front() : *found;
  }
  page.path = finder.find(page.file);
  if (page.path.isEmpty()) {
    page.problem = shown(page.file, 300) + " is no Python file at that path or beside the input.";
    return;
  }
  Result<std::vector<ListingLine>> lines = finder.read(page.path);
  if (!lines) {
    page.problem = "Cannot read " + page.path + ": " + shown(lines.error().message) + ".";
    return;
  }
  const SourceIndex::Lines& named = page.input->linesIn(page.file);
  if (named.rbegin()->first > std::ssize(*lines))
    page.problem = "The module names lines past the end of this file, so it may have changed.";
  for (const auto& [number, line] : page.index->linesIn(page.file))
    if (number >= 1 && number <= std::ssize(*lines))
      (*lines)[number - 1].count = static_cast<int>(line.own.size());
  const std::shared_ptr<Listing> listing = makeListing({}, std::move(*lines));
  const auto first = std::ranges::find_if(listing->lines, std::mem_fn(&ListingLine::count));
  if (first != listing->lines.end()) listing->firstOfInterest = first->number - 1;
  page.listing = listing;
}

void SourceView::present(Page page) {
  const bool sameFile = page_.listing && page.path == page_.path;
  const int top = pane_->verticalScrollBar()->value();
  releaseInBackground(std::make_shared<const Page>(std::exchange(page_, std::move(page))));
  files_->clear();
  if (page_.input)
    for (const std::string& file : listedFiles(*page_.input)) {
      files_->addItem(fileNameOf(file));
      files_->setItemData(files_->count() - 1, plainTip(shown(file)), Qt::ToolTipRole);
      if (file == page_.file) files_->setCurrentIndex(files_->count() - 1);
    }
  files_->setToolTip(page_.path.isEmpty() ? QString() : plainTip(page_.path));
  locate_->setEnabled(!page_.file.empty());
  if (page_.problem.isEmpty())
    notice_->hide();
  else
    notice_->post(page_.file.empty() ? Notice::Tone::Information : Notice::Tone::Warning,
                  page_.problem);
  pane_->setListing(page_.listing);
  if (sameFile) pane_->verticalScrollBar()->setValue(top);
  // Chosen lines stay chosen while the user steps.
  if (chosen_.empty() || !page_.listing)
    followSelection(false);
  else
    chooseRows(0, -1, true);
  if (wantedLine_ > 0) pane_->revealLine(std::exchange(wantedLine_, 0));
}

void SourceView::chooseRows(int first, int last, bool adding) {
  std::set<int> lines(chosen_.begin(), adding ? chosen_.end() : chosen_.begin());
  for (int row = first; row <= last; ++row)
    if (!lines.insert(row + 1).second && first == last) lines.erase(row + 1);
  chosen_.assign(lines.begin(), lines.end());
  std::vector<InstrId> ids;
  std::set<InstrId> seen;
  for (const auto& [number, line] : page_.index->linesIn(page_.file))
    if (number <= INT_MAX && lines.contains(static_cast<int>(number)))
      for (const InstrId id : line.made())
        if (seen.insert(id).second) ids.push_back(id);
  pane_->emphasiseLines(chosen_);
  status_->setText(describeLines(ids.size()));
  if (ids != selection_.ids()) selection_.select(std::move(ids), this);
}

QString SourceView::describeLines(size_t instructions) const {
  if (chosen_.empty()) return {};
  const auto anyLine = [&](const SourceIndex& index, auto holds) {
    const SourceIndex::Lines& lines = index.linesIn(page_.file);
    return std::ranges::any_of(chosen_, [&](int number) {
      const auto found = lines.find(number);
      return found != lines.end() && holds(found->second);
    });
  };
  const QString where = linesText(chosen_) + ": ";
  if (instructions > 0)
    return where + counted(static_cast<int64_t>(instructions), "instruction") + " at this step" +
           (anyLine(*page_.index, [](const auto& line) { return !line.own.empty(); })
                ? "."
                : ", all from the functions called there.");
  return where + (anyLine(*page_.input, [](const auto&) { return true; })
                      ? "in the input HLO, but nothing at this step names it."
                      : "not in the input HLO.");
}

void SourceView::followSelection(bool mayChangeFile) {
  if (!isVisible() || !page_.index || !comparison_) return status_->clear();
  std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), Side::After);
  ids.resize(std::min(ids.size(), kMaxFollowed));
  std::set<int> here;
  std::string elsewhere;
  for (const InstrId id : ids)
    for (const SourceLine& line : page_.index->linesOf(id)) {
      if (line.file == page_.file)
        here.insert(static_cast<int>(std::min<int64_t>(line.line, INT_MAX)));
      else if (elsewhere.empty())
        elsewhere = line.file;
    }
  const std::vector<int> lines(here.begin(), here.end());
  pane_->emphasiseLines(lines);
  if (!lines.empty()) pane_->revealLine(lines.front());
  status_->setText(!page_.listing      ? ""
                   : !lines.empty()    ? linesText(lines) + " made the selection."
                   : ids.empty()       ? "Choose lines to select what they made."
                   : elsewhere.empty() ? "The selection names no source line."
                                       : "The selection is from " + fileNameOf(elsewhere) + ".");
  if (lines.empty() && !elsewhere.empty() && mayChangeFile) showLine(elsewhere, 0);
}

QString SourceView::status() const { return status_->text(); }

void SourceView::askToLocate() {
  auto* dialog = new QFileDialog(this, "Locate " + fileNameOf(page_.file), finder_.nearestFolder(),
                                 "Python (*.py);;All files (*)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &SourceView::locate);
  dialog->open();
}

}  // namespace hloscope::views
