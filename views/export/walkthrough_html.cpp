#include <QCryptographicHash>

#include "views/annotations/annotation_painter.h"
#include "views/common/wording.h"
#include "views/export/svg_writer.h"
#include "views/export/walkthrough.h"
#include "views/export/walkthrough_assets.h"
#include "views/text/text_diff.h"

namespace hloscope::views {
namespace {

// These keep the page of a large module within what a browser opens at once.
constexpr size_t kMostReasons = 300, kMostLines = 1500;
constexpr qsizetype kLongestLine = 400;
constexpr Preset kSheetRoom{.width = 700, .height = 3000};

struct View {
  QString title;
  std::string markup;
};

std::string tag(std::string_view name, std::string_view className, const QString& text) {
  const std::string attribute = className.empty() ? "" : fmt::format(" class=\"{}\"", className);
  return text.isEmpty() ? ""
                        : fmt::format("<{0}{1}>{2}</{0}>", name, attribute, escapeMarkup(text));
}

std::string colorsOfTheme() {
  const Theme& its = theme();
  std::string style = its.dark ? ":root { color-scheme: dark;" : ":root {";
  for (const auto& [name, color] :
       std::initializer_list<std::pair<const char*, QColor>>{{"paper", its.paper},
                                                             {"panel", its.panel},
                                                             {"rule", its.rule},
                                                             {"ink", its.ink},
                                                             {"muted", its.muted},
                                                             {"faint", its.faint},
                                                             {"accent", its.accent},
                                                             {"selected", its.selected},
                                                             {"good", its.good},
                                                             {"bad", its.bad},
                                                             {"warning", its.warning},
                                                             {"added", tint(its.good, 0.13)},
                                                             {"removed", tint(its.bad, 0.11)},
                                                             {"changed", tint(its.changed, 0.11)}})
    style += fmt::format(" --{}: {};", name, color.name().toStdString());
  for (size_t ink = 0; ink < kInkNames.size(); ++ink)
    style += fmt::format(" }}\n.notes .{} {{ border-color: {};", kInkNames[ink],
                         colorOf(static_cast<Annotation::Ink>(ink)).name().toStdString());
  return style + " }";
}

std::string lineMarkup(const ListingLine& line) {
  if (line.number == 0) return tag("div", "fold", "  " + line.text.trimmed());
  const QString text = line.text.left(kLongestLine);
  // As in a patch: a changed line is there twice, as it was and as it is.
  const bool before = line.side == Side::Before;
  const char* kind = line.mark != Mark::None ? (before ? "removed" : "added") : "changed";
  const char* sign = line.mark != Mark::None ? (before ? "− " : "+ ") : "↕ ";
  std::string markup =
      line.isChange() ? fmt::format("<div class=\"{}\">{}", kind, sign) : "<div>  ";
  qsizetype written = 0;
  for (const TextRange& word : line.changedWords) {
    if (word.start < written) continue;
    markup += escapeMarkup(text.mid(written, word.start - written)) +
              tag("mark", "", text.mid(word.start, word.length));
    written = word.start + word.length;
  }
  return markup + escapeMarkup(text.mid(written)) + (text.size() < line.text.size() ? "…" : "") +
         "</div>";
}

std::string textMarkup(const Comparison& comparison) {
  const Listings listings = listComparison(comparison, {Sides::Both, true}, comparison.changed());
  const std::vector<ListingLine>& lines = listings[1]->lines;
  std::string markup = "<div class=\"lines\">";
  for (const ListingLine& line : std::span(lines).first(std::min(lines.size(), kMostLines)))
    markup += lineMarkup(line);
  if (lines.size() > kMostLines)
    markup += tag("div", "fold",
                  "  … and " + counted(std::ssize(lines) - int64_t{kMostLines}, "more line"));
  return markup + "</div>";
}

// Beside its changes, in the order of their tabs.
std::vector<PictureKind> kindsFor(const WalkthroughRequest& request, const Comparison& comparison) {
  std::vector<PictureKind> kinds;
  const auto add = [&](PictureKind kind, bool wanted) {
    if (wanted && std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  };
  if (const std::optional<PictureKind> lead = leadIn(request, comparison)) add(*lead, true);
  add(PictureKind::Schedule, comparison.schedule.moves > 0 && comparison.diff.empty());
  add(PictureKind::Graph, true);
  add(PictureKind::Text, comparison.changed() || comparison.index == 0);
  add(PictureKind::Fusions, std::ranges::any_of(comparison.fusions, [](const KernelChange& change) {
        return !change.joined.empty();
      }));
  add(PictureKind::Layouts, !comparison.layouts.empty());
  add(PictureKind::Timings, request.runs.contains(comparison.after.module));
  return kinds;
}

Result<std::vector<View>> viewsOf(const WalkthroughRequest& request, const Chapter& chapter,
                                  LayoutClient& layouts) {
  const Comparison& comparison = *chapter.comparison;
  if (!comparison.changed() && comparison.index > 0 && chapter.remarks.empty() &&
      comparison.index != request.start)
    return std::vector<View>{{"", tag("p", "", "The module is unchanged.")}};
  std::vector<View> views;
  const auto draw = [&](PictureKind kind, bool changes) -> Result<std::string> {
    if (kind == PictureKind::Text) return textMarkup(comparison);
    PictureRequest picture = pictureOf(request, chapter, changes);
    picture.kind = kind;
    if (kind != PictureKind::Graph) (picture.style.preset = kSheetRoom).dark = request.dark;
    return toSvg(HLO_TRY(composePicture(picture, layouts)),
                 fmt::format("clip-{}-{}", comparison.index, views.size()));
  };
  for (const PictureKind kind : kindsFor(request, comparison)) {
    const QString name = shown(kPictureKindNames[static_cast<size_t>(kind)]);
    views.push_back(
        {name.front().toUpper() + name.mid(1), HLO_TRY(draw(kind, kind != PictureKind::Graph))});
  }
  if (!comparison.diff.empty())
    views.insert(views.begin() + (leadIn(request, comparison) ? 1 : 0),
                 {"Changes", HLO_TRY(draw(PictureKind::Graph, true))});
  return views;
}

std::string headMarkup(const Chapter& chapter, const std::vector<View>& views) {
  std::string markup =
      "<header>" + tag("h2", "", chapter.title) + tag("p", "caption", chapter.caption) + "<dl>";
  for (const Chapter::Figure& figure : chapter.figures)
    markup += "<div>" + tag("dt", "", figure.name) +
              tag("dd",
                  figure.change < 0   ? "good"
                  : figure.change > 0 ? "bad"
                                      : "",
                  figure.value) +
              "</div>";
  markup += "</dl>";
  if (views.front().title.isEmpty()) return markup + "</header>\n";
  markup += "<div class=\"tabs\">";
  for (const View& view : views) markup += tag("button", "tab", view.title);
  return markup + tag("button", "zoom", "Actual size") + "</div></header>\n";
}

std::string asideMarkup(const Chapter& chapter) {
  std::string markup;
  for (const QString& problem : chapter.problems) markup += tag("p", "warning", problem);
  if (!chapter.remarks.empty()) markup += "<h3>Notes</h3><ul class=\"notes\">";
  for (const Chapter::Remark& remark : chapter.remarks)
    markup += fmt::format("<li class=\"{}\">{}{}</li>", kInkNames[static_cast<size_t>(remark.ink)],
                          tag("b", "", remark.subject), escapeMarkup(remark.text));
  if (!chapter.remarks.empty()) markup += "</ul>";
  if (!chapter.reasons.empty()) markup += "<h3>Decisions</h3><ol class=\"reasons\">";
  for (const Chapter::Reason& reason : chapter.reasons)
    markup += fmt::format("<li>{}<div>{}{}</div></li>\n",
                          reason.accepted ? tag("b", "good", "✓") : tag("b", "bad", "✗"),
                          escapeMarkup(reason.sentence), tag("small", "", reason.credit));
  if (!chapter.reasons.empty()) markup += "</ol>";
  if (chapter.moreReasons > 0)
    markup += tag("p", "quiet", "… and " + numberText(chapter.moreReasons) + " more");
  return markup.empty() ? "" : "<aside>" + markup + "</aside>";
}

std::string contentsMarkup(const Branch& branch, const std::vector<size_t>& eventful) {
  std::string markup = "<nav aria-label=\"Steps\"><ol>\n";
  for (size_t step = 0; step < branch.steps.size(); ++step) {
    const std::string row =
        fmt::format("<i>{}</i>{}", step, escapeMarkup(shown(branch.steps[step]->pass, 80)));
    markup += std::ranges::binary_search(eventful, step)
                  ? fmt::format(
                        "<li><a href=\"#step-{}\"{}>{}</a></li>\n", step,
                        step == 0 || branch.steps[step]->changed() ? " class=\"changes\"" : "", row)
                  : fmt::format("<li><span title=\"Changed nothing\">{}</span></li>\n", row);
  }
  return markup + "</ol></nav>\n";
}

// Its policy lets the page load nothing, and run only its own script.
std::string topMarkup(const WalkthroughRequest& request) {
  const QByteArray hash = QCryptographicHash::hash(
      QByteArrayView(kWalkthroughScript.data(), std::ssize(kWalkthroughScript)),
      QCryptographicHash::Sha256);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{0}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="hloscope">
<title>{1}</title>
<style>{2}{3}</style></head>
<body><header><h1>{1}</h1><p class="quiet">{4}</p>
<small>← → steps · 1–9 views · z size</small><button>← Previous</button><button>Next →</button></header>
)",
                     hash.toBase64().toStdString(), escapeMarkup(titleOf(request)), colorsOfTheme(),
                     kWalkthroughStyle, escapeMarkup(footerOf(request)));
}

}  // namespace

Result<std::string> walkthroughHtml(const WalkthroughRequest& request, LayoutClient& layouts) {
  const std::vector<size_t> steps = eventfulSteps(request);
  std::string page = topMarkup(request) + contentsMarkup(*request.branch, steps) +
                     fmt::format("<main data-start=\"#step-{}\">\n", request.start);
  for (const size_t step : steps) {
    HLO_CHECK(layouts.stillWanted());
    Chapter chapter = chapterOf(request, step, step);
    chooseReasons(chapter, kMostReasons);
    const std::vector<View> views = HLO_TRY(viewsOf(request, chapter, layouts));
    page += fmt::format("<section id=\"step-{}\">{}", step, headMarkup(chapter, views));
    for (const View& view : views)
      page += "<div class=\"view\" tabindex=\"0\">" + view.markup + "</div>\n";
    page += asideMarkup(chapter) + "</section>\n";
  }
  return page += fmt::format("</main><script>{}</script></body></html>\n", kWalkthroughScript);
}

}  // namespace hloscope::views
