#pragma once

#include <QDialog>

#include "views/common/background_job.h"
#include "views/export/image_file.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;

namespace hloscope {

namespace views {
class Notice;
}

// What the user last chose, which holds for the next export too.
struct ExportChoices {
  size_t preset = 0;
  bool dark = false, legend = true, annotations = true;
  std::optional<views::Labels> labels;
  views::ImageFormat format = views::ImageFormat::Svg;
  std::optional<double> scale;

  void applyTo(views::PictureRequest& request) const;
};

// The choices for one picture, beside that very picture.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  ExportDialog(views::PictureRequest view, std::vector<InstrId> selection,
               const ExportChoices& choices, views::LayoutServicePtr layouts, QWidget* parent);

  ExportChoices choices() const;
  views::PictureRequest request() const;
  const QImage& preview() const;

 Q_SIGNALS:
  void copyWanted();

 private:
  enum class Scope : uint8_t { AsShown, Everything, Changes, Selection, Neighbourhood };
  class Preview;
  struct Drawn;

  QFormLayout* buildForm(const ExportChoices& choices);
  void offerScopes();
  void offerSides();
  QWidget* buildButtons();
  void redraw();
  void present(const Result<Drawn>& drawn);

  views::PictureRequest view_;
  std::vector<InstrId> selection_;
  views::LayoutServicePtr layouts_;
  Preview* preview_;
  QFormLayout* form_ = nullptr;
  QComboBox *scope_, *sides_, *preset_, *labels_, *format_;
  QDoubleSpinBox* scale_;
  QCheckBox *dark_, *legend_, *annotations_;
  QLabel* size_;
  views::Notice* notice_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
