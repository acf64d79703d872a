#include "views/inspector/inspector.h"

#include "views/common/theme.h"
#include "views/inspector/inspection.h"

namespace hloscope::views {

Inspector::Inspector(Selection& selection, QWidget* parent)
    : QTextBrowser(parent), selection_(selection) {
  setAccessibleName("Inspector");
  setFrameShape(NoFrame);
  setOpenLinks(false);
  setAcceptDrops(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  document()->setDocumentMargin(12);
  document()->setDefaultStyleSheet(
      QString("h2 { font-size: large; margin: 0 0 2px 0; }"
              "h3 { font-size: medium; margin: 16px 0 5px 0; }"
              "p { margin: 0 0 6px 0; } table { margin: 4px 0; } td { padding: 2px 0; }"
              "td.label { color: %1; padding-right: 10px; white-space: nowrap; }"
              "a { color: %2; text-decoration: none; }"
              "code { font-family: '%3'; font-size: 11px; }")
          .arg(theme().muted.name(), theme().accent.name(), fontOf(Face::Mono).family()));
  connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow);
  connect(&selection, &Selection::changed, this, &Inspector::refresh);
}

void Inspector::setContext(ComparisonPtr comparison, std::vector<StepPtr> steps, TimingsPtr run) {
  comparison_ = std::move(comparison);
  steps_ = std::move(steps);
  run_ = std::move(run);
  refresh();
}

void Inspector::refresh() {
  if (!comparison_) return;
  job_.run(
      [comparison = comparison_, steps = steps_, run = run_,
       ids = selection_.ids()](const std::stop_token&) {
        return ids.empty() ? inspectStep(*comparison)
                           : inspectInstruction(*comparison, steps, run, ids);
      },
      [this](const QString& html) { setHtml(html); });
}

void Inspector::follow(const QUrl& link) {
  const uint number = link.path().toUInt();
  if (link.scheme() == "step")
    Q_EMIT stepChosen(number);
  else
    selection_.select({static_cast<InstrId>(number)}, this);
}

}  // namespace hloscope::views
