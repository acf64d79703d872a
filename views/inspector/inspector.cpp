#include "views/inspector/inspector.h"

#include <QAction>
#include <QEvent>
#include <QScrollBar>

#include "views/common/pane.h"
#include "views/inspector/inspection.h"
#include "views/inspector/relations.h"

namespace hloscope::views {
namespace {

Page inspect(const Comparison& comparison, const TimingsPtr& run, const std::vector<InstrId>& ids,
             const std::stop_token& stop) {
  if (ids.empty()) return inspectStep(comparison);
  if (ids.size() > 2) return inspectGroup(comparison, ids, stop);
  return ids.front() == ids.back() ? inspectInstruction(comparison, run, ids.front())
                                   : inspectPair(comparison, ids.front(), ids.back());
}

}  // namespace

Inspector::Inspector(Selection& selection, QWidget* parent)
    : QTextBrowser(parent),
      selection_(selection),
      history_(makeAction(this, "&History: Where From?", "showHistory", "H")) {
  setAccessibleName("Inspector");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  setAcceptDrops(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setDocumentMargin(12);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
    // A copy, because following a link may replace the page.
    if (const std::shared_ptr<const Page> page = page_) follow(page->links.at(url.path().toUInt()));
  });
  connect(&selection, &Selection::changed, this, &Inspector::refresh);
  connect(history_, &QAction::triggered, this, [this] {
    Q_EMIT wanted();
    wantsHistory_ = job_.busy();
    scrollToAnchor("History");
  });
  refresh();
}

void Inspector::setContext(ComparisonPtr comparison, TimingsPtr run) {
  if (comparison == comparison_ && run == run_) return;
  comparison_ = std::move(comparison);
  run_ = std::move(run);
  if (const auto awaited = std::exchange(awaited_, std::nullopt);
      awaited && comparison_ && comparison_->index == awaited->first)
    return selection_.select(awaited->second, this);
  refresh();
}

void Inspector::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange && page_) refresh();
}

void Inspector::showEvent(QShowEvent* event) {
  QTextBrowser::showEvent(event);
  if (stale_) refresh();
}

void Inspector::refresh() {
  job_.cancel();
  const std::vector<InstrId>& ids = selection_.ids();
  history_->setEnabled(comparison_ && ids.size() == 1);
  // A pair's answer also gives the graph its evidence.
  stale_ = !isVisible() && ids.size() != 2;
  if (!comparison_) {
    page_.reset();
    return clear();
  }
  if (stale_) return;
  job_.run(
      [comparison = comparison_, run = run_, ids](const std::stop_token& stop) {
        return std::make_shared<const Page>(inspect(*comparison, run, ids, stop));
      },
      [this, ids](std::shared_ptr<const Page> page) { present(std::move(page), ids); });
}

void Inspector::present(std::shared_ptr<const Page> page, std::vector<InstrId> ids) {
  const bool same = page_ && ids == subjects_;
  const int top = same ? verticalScrollBar()->value() : 0;
  page_ = std::move(page);
  subjects_ = std::move(ids);
  document()->setDefaultStyleSheet(pageStyle());
  setHtml(page_->html);
  verticalScrollBar()->setValue(top);
  if (std::exchange(wantsHistory_, false)) scrollToAnchor("History");
  if (subjects_.size() == 2 && selection_.evidence().empty() && !page_->evidence.empty())
    selection_.setEvidence(page_->evidence);
}

void Inspector::follow(const Link& link) {
  switch (link.kind) {
    case Link::Kind::Select: return selection_.select(link.ids, this);
    case Link::Kind::Step:
      if (!link.ids.empty() && comparison_->index == link.number && !comparison_->rewrites)
        return selection_.select(link.ids, this);
      if (!link.ids.empty()) awaited_ = {link.number, link.ids};
      return Q_EMIT stepChosen(link.number);
    case Link::Kind::Evidence: return selection_.setEvidence(link.ids);
    case Link::Kind::Source:
      return Q_EMIT sourceWanted(link.file,
                                 static_cast<int>(std::min<size_t>(link.number, INT_MAX)));
    case Link::Kind::DumpFile: return Q_EMIT dumpFileWanted(link.file);
    case Link::Kind::Code: selection_.select(link.ids, this); return Q_EMIT codeWanted();
    case Link::Kind::Veto:
    case Link::Kind::Force:
      if (job_.busy() || subjects_.size() != 2) return;
      return Q_EMIT overrideWanted(
          link.kind == Link::Kind::Veto ? PairOverride::Veto : PairOverride::Force, subjects_[0],
          subjects_[1]);
    case Link::Kind::Passes: return Q_EMIT passesWanted();
  }
}

}  // namespace hloscope::views
