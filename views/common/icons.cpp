#include "views/common/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace hloscope::views {
namespace {

class ThemedIcon final : public QIconEngine {
 public:
  ThemedIcon(QString path, QColor Theme::* color) : path_(std::move(path)), color_(color) {}

  QIconEngine* clone() const override { return new ThemedIcon(path_, color_); }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    QImage image(size, QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    QSvgRenderer(path_).render(&painter);
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(image.rect(), mode == QIcon::Disabled ? theme().faint : theme().*color_);
    painter.end();
    return QPixmap::fromImage(std::move(image));
  }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    const QSize pixels = rect.size() * painter->device()->devicePixelRatioF();
    if (!pixels.isEmpty()) painter->drawPixmap(rect, pixmap(pixels, mode, state));
  }

 private:
  QString path_;
  QColor Theme::* color_;
};

}  // namespace

QIcon icon(const QString& name, QColor Theme::* color) {
  return QIcon(new ThemedIcon(":/icons/" + name + ".svg", color));
}

}  // namespace hloscope::views
