#pragma once

#include <QObject>
#include <optional>

#include "app/document/saved_view.h"

namespace hloscope {

class MainWindow;

// Puts what the window shows into names, and shows it again.
class ViewKeeper : public QObject {
  Q_OBJECT

 public:
  ViewKeeper(MainWindow& window, QObject* parent);

  document::SavedView current() const;
  // Sets the tab, the selection and the graph, once the session has reached the step that it is
  // about to seek.
  void arrangeOnArrival(document::SavedView view);

 Q_SIGNALS:
  void arrived();

 private:
  void arrive();
  void showTab(const document::SavedView& view);
  void showGraph(const document::SavedGraph& graph, document::Names& missing);
  void savePlace(document::SavedView& view) const;
  void saveTab(document::SavedView& view) const;
  document::SavedGraph saveGraph() const;

  MainWindow& window_;
  std::optional<document::SavedView> awaited_;
};

}  // namespace hloscope
