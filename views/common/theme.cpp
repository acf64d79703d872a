#include "views/common/theme.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <QPainter>
#include <QPainterPath>
#include <array>
#include <atomic>

#include "views/common/shown_kind.h"

namespace hloscope::views {
namespace {

constexpr size_t kFaceCount = 5;

constexpr QColor rgb(int hex) { return {hex >> 16, (hex >> 8) & 0xff, hex & 0xff}; }

constexpr Theme kLight{.dark = false,
                       .paper = rgb(0xffffff),
                       .panel = rgb(0xf5f6f8),
                       .rule = rgb(0xdce0e5),
                       .ink = rgb(0x1f2328),
                       .muted = rgb(0x5f6975),
                       .faint = rgb(0x98a1ab),
                       .accent = rgb(0x0969da),
                       .selected = rgb(0xd8e9fd),
                       .match = rgb(0xffd33d),
                       .good = rgb(0x1a7f37),
                       .bad = rgb(0xcf222e),
                       .changed = rgb(0x8250df),
                       .warning = rgb(0x9a6700)};
constexpr Theme kDark{.dark = true,
                      .paper = rgb(0x16191e),
                      .panel = rgb(0x20242b),
                      .rule = rgb(0x363c46),
                      .ink = rgb(0xe4e8ed),
                      .muted = rgb(0xa0aab6),
                      .faint = rgb(0x6d7783),
                      .accent = rgb(0x5aa7ff),
                      .selected = rgb(0x1f3d63),
                      .match = rgb(0xd9a713),
                      .good = rgb(0x4fc46a),
                      .bad = rgb(0xff7168),
                      .changed = rgb(0xb995ff),
                      .warning = rgb(0xe0ad3f)};

std::atomic<const Theme*> windowTheme = &kLight;
thread_local const Theme* threadTheme = nullptr;

// An SVG has to name the very family that its labels were measured in.
QString installedFamily(const char* generic, QFont::StyleHint hint) {
  QFont font(generic);
  font.setStyleHint(hint);
  return QFontInfo(font).family();
}

double advanceOf(QChar c, Face face) {
  static const auto kAscii = [] {
    std::array<std::array<double, 128>, kFaceCount> table{};
    for (size_t index = 0; index < kFaceCount; ++index) {
      const QFontMetricsF metrics(fontOf(static_cast<Face>(index)));
      for (char16_t code = ' '; code <= '~'; ++code)
        table[index][code] = metrics.horizontalAdvance(QChar(code));
    }
    return table;
  }();
  if (c.unicode() < 128) return kAscii[static_cast<size_t>(face)][c.unicode()];
  return c.isSurrogate() ? 8 : QFontMetricsF(fontOf(face)).horizontalAdvance(c);
}

QString elided(const QString& text, Face face, double width) {
  if (textWidth(text, face) <= width + 0.5) return text;
  width -= advanceOf(u'…', face);
  // Names often differ only at the end.
  qsizetype tail = text.size();
  if (!text.contains(' '))
    for (const double rest = width / 2; tail > 0 && !text[tail - 1].isSurrogate() &&
                                        width - advanceOf(text[tail - 1], face) >= rest;)
      width -= advanceOf(text[--tail], face);
  qsizetype kept = 0;
  while (kept < tail && (width -= advanceOf(text[kept], face)) >= 0) ++kept;
  if (kept > 0 && text[kept - 1].isHighSurrogate()) --kept;
  return kept == 0 ? QString() : text.left(kept) + u'…' + text.mid(tail);
}

}  // namespace

const Theme& lightTheme() { return kLight; }
const Theme& darkTheme() { return kDark; }
const Theme& theme() { return threadTheme ? *threadTheme : *windowTheme.load(); }
void setTheme(const Theme& theme) { windowTheme = &theme; }

ThemeScope::ThemeScope(const Theme& theme) : outer_(std::exchange(threadTheme, &theme)) {}
ThemeScope::~ThemeScope() { threadTheme = outer_; }

QColor fillOf(const Instruction& instruction) {
  if (instruction.op == Op::Parameter) return {0xff, 0xb7, 0x4d};
  switch (shownKindOf(instruction)) {
    case OpKind::Broadcast: return {0xff, 0xf9, 0xc4};
    case OpKind::Reindex: return {0xc8, 0xe6, 0xc9};
    case OpKind::Contraction: return {0x15, 0x65, 0xc0};
    case OpKind::Reduction: return {0xe1, 0xbe, 0xe7};
    case OpKind::Fusion: return {0xcf, 0xd8, 0xdc};
    case OpKind::Collective:
    case OpKind::Transfer: return {0xbc, 0xaa, 0xa4};
    case OpKind::Control: return {0x2e, 0x7d, 0x32};
    case OpKind::Source:
    case OpKind::Elementwise:
    case OpKind::Tuple:
    case OpKind::Other: break;
  }
  return theme().paper;
}

QColor inkOn(const QColor& fill) { return qGray(fill.rgb()) < 128 ? kLight.paper : kLight.ink; }

QColor tint(const QColor& color, double strength) {
  const auto mix = [&](int paper, int ink) { return qRound(paper + (ink - paper) * strength); };
  const QColor& paper = theme().paper;
  return {mix(paper.red(), color.red()), mix(paper.green(), color.green()),
          mix(paper.blue(), color.blue())};
}

QColor colorOfChange(int64_t change) {
  return change < 0 ? theme().good : change > 0 ? theme().bad : theme().muted;
}

QColor colorOf(Mark mark) {
  const std::array colors{theme().faint, theme().good, theme().bad, theme().changed};
  return colors[static_cast<size_t>(mark)];
}

QString glyphOf(Mark mark) {
  constexpr std::array kGlyphs{"", "+", "−", "~"};
  return kGlyphs[static_cast<size_t>(mark)];
}

QFont fontOf(Face face) {
  static const QString kSans = installedFamily("sans-serif", QFont::SansSerif);
  static const QString kMono = installedFamily("monospace", QFont::Monospace);
  QFont font(face == Face::Mono ? kMono : kSans);
  font.setPixelSize(face == Face::Small ? 11 : face == Face::Title ? 14 : 12);
  font.setBold(face == Face::Bold || face == Face::Title);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setKerning(false);
  return font;
}

double textWidth(const QString& text, Face face) {
  double width = 0;
  for (const QChar c : text) width += advanceOf(c, face);
  return width;
}

double drawLabel(QPainter& painter, const QRectF& box, const QString& text, Face face,
                 const QColor& ink, Qt::Alignment alignment) {
  const QString fitted = elided(text, face, box.width());
  if (fitted.isEmpty()) return 0;
  const double width = textWidth(fitted, face);
  double left = box.left();
  if (alignment.testFlag(Qt::AlignRight)) left = box.right() - width;
  if (alignment.testFlag(Qt::AlignHCenter)) left = box.center().x() - width / 2;
  const QFont font = fontOf(face);
  if (painter.font() != font) painter.setFont(font);
  if (painter.pen() != QPen(ink)) painter.setPen(ink);
  painter.drawText(QPointF(left, std::round(box.center().y() + font.pixelSize() * 0.36)), fitted);
  return width;
}

void drawBadge(QPainter& painter, const QPointF& centre, Mark mark, double scale) {
  if (mark == Mark::None) return;
  painter.setPen(QPen(theme().paper, 1));
  painter.setBrush(colorOf(mark));
  painter.drawEllipse(centre, 9 * scale, 9 * scale);
  // Drawn by hand, because at this size a font's tilde cannot be told from its minus.
  QPainterPath glyph({-4.5, mark == Mark::Changed ? 1.5 : 0});
  if (mark == Mark::Changed)
    glyph.cubicTo({-1.5, -8}, {1.5, 8}, {4.5, -1.5});
  else
    glyph.lineTo(4.5, 0);
  if (mark == Mark::Added) glyph.addPolygon(QList<QPointF>{{0, -4.5}, {0, 4.5}});
  painter.strokePath(QTransform(scale, 0, 0, scale, centre.x(), centre.y()).map(glyph),
                     QPen(theme().paper, 1.9 * scale, Qt::SolidLine, Qt::RoundCap));
}

void drawBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
             double borderWidth) {
  painter.setPen(border.isValid() ? QPen(border, borderWidth) : QPen(Qt::NoPen));
  painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
  painter.drawRoundedRect(box, 4, 4);
}

void drawArrowHead(QPainter& painter, const QPointF& from, const QPointF& tip, const QColor& ink) {
  const double length = QLineF(from, tip).length();
  const QPointF along = length > 0 ? (tip - from) / length : QPointF(0, 1);
  const QPointF across(-along.y() * 3.2, along.x() * 3.2);
  const std::array corners{tip, tip - along * 7 + across, tip - along * 7 - across};
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  painter.drawPolygon(corners.data(), corners.size());
}

}  // namespace hloscope::views
