#pragma once

#include <QBoxLayout>
#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/panes/buffers/buffer_chooser.h"
#include "ui/panes/buffers/let_sliders.h"
#include "ui/shell/actions.h"

namespace kernelpad::ui {

/// What the shown variant left in a buffer, with the file's sliders beside it.
class BuffersPane : public QWidget {
  Q_OBJECT

 public:
  BuffersPane(Session& session, const Actions& actions);

  /// `variant` is null before any run.
  void present(const VariantResult* variant);
  /// The path's suffix says how: npy, csv or png.
  void saveTo(const QString& path);

  /// It stands under the picture until the pointer is on another element.
  void describe(const QString& text);

 signals:
  void elementClicked(const kernelpad::BufferInfo& buffer, qint64 element);

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  BufferView& view() const;
  QString whyNothing(const VariantResult* variant) const;
  bool canAsk() const;
  void refresh();
  void showSubject();
  void ask(const BufferQuery& query, const std::function<void(const BufferAnswer&)>& done);
  void probe(std::optional<qint64> point);

  Session& session_;
  const Actions& actions_;
  QStackedWidget* states_;
  Placeholder* placeholder_;
  BufferChooser* chooser_;
  QStackedWidget* views_;
  PlainLabel* reading_;
  LetSliders* sliders_;
  /// In the bar, or in the footer of a pane that is too narrow for that.
  QWidget* buttons_;
  QHBoxLayout* bar_;
  QHBoxLayout* footer_;
  QPointer<const Document> document_;
  /// The run that is shown, and the name of its variant.
  RunResult run_;
  QString variant_;
  /// A question was dropped or not asked, so the view is behind.
  bool behind_ = false;
  std::optional<qint64> pointed_;
};

}  // namespace kernelpad::ui
