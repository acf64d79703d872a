#pragma once

#include "app/window/export_dialog.h"

namespace hloscope {

class MainWindow;

// The window's ways to export. The work is done in the background, and its outcome is a message.
class ExportController : public QObject {
  Q_OBJECT

 public:
  ExportController(MainWindow& window, views::LayoutServicePtr layouts);

  void openDialog();
  // These two take the current tab as it stands, with what was last chosen in the dialog.
  void save(const QString& path);
  void copy();

  void askForWalkthrough();
  void saveWalkthrough(const QString& path);  // once the branch in view has all its steps

  const QString& activity() const { return activity_; }
  void cancel();

 Q_SIGNALS:
  void activityChanged();

 private:
  std::optional<views::PictureRequest> view() const;
  QString suggestedName(const QString& ending) const;
  void savePicture(const views::PictureRequest& request, const QString& path);
  void copyPicture(const views::PictureRequest& request);
  void writeWalkthrough();
  void setActivity(const QString& activity);
  void report(const QString& what, const QString& done, const Result<QStringList>& warnings);

  MainWindow& window_;
  views::LayoutServicePtr layouts_;
  ExportChoices choices_;
  QString activity_;
  QString walkthrough_;  // the path of one that waits for its steps
};

}  // namespace hloscope
