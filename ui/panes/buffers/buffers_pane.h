#pragma once

#include <QBoxLayout>
#include <QStackedWidget>

#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/panes/buffers/buffer_chooser.h"
#include "ui/panes/buffers/let_sliders.h"
#include "ui/state/shown_result.h"
#include "ui/state/warp_tracer.h"

namespace kernelpad::ui {

/// What the shown variant left in a buffer, with the file's sliders beside it.
class BuffersPane : public QWidget {
 public:
  explicit BuffersPane(Context& context);

  /// The path's suffix says how: npy, csv or png.
  void saveTo(const QString& path);

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  BufferView& view() const;
  QString whyNothing(const VariantResult* variant) const;
  bool canAsk() const;
  void addCommands();
  void followResult();
  void followShowLines();
  /// It stands under the picture until the pointer is on another element.
  void describe(const QString& text);
  void refresh();
  void showSubject();
  void ask(const BufferQuery& query, const std::function<void(const BufferAnswer&)>& done);
  void probe(std::optional<qint64> point);

  Workbench& workbench_;
  Commands& commands_;
  DeviceLease& lease_;
  const CurrentCompile& compile_;
  const ShownResult& shown_;
  WarpTracer& tracer_;
  QActionGroup* formats_ = nullptr;
  QStackedWidget* states_;
  Placeholder* placeholder_;
  BufferChooser* chooser_;
  QStackedWidget* views_;
  PlainLabel* reading_;
  LetSliders* sliders_;
  /// The buffers that the last run's `show` lines named.
  QStringList named_;
  QPointer<const Document> document_;
  /// The run that is shown, and the name of its variant.
  RunResult run_;
  QString variant_;
  /// A question was dropped or not asked, so the view is behind.
  bool behind_ = false;
  std::optional<qint64> pointed_;
};

}  // namespace kernelpad::ui
