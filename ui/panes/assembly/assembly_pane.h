#pragma once

#include <QComboBox>
#include <QPointer>
#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/panes/assembly/listing_view.h"
#include "ui/state/current_compile.h"

namespace kernelpad::ui {

/// The PTX or SASS of the kernel at the caret. It compiles only while it is shown, and in a worker
/// of its own, so that typing never waits for nvdisasm.
class AssemblyPane : public QWidget {
 public:
  explicit AssemblyPane(Context& context);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  struct Build {
    QString target;
    QList<Listing> listings;
    /// Why there are none.
    QString failure;
  };

  AssemblyLanguage language() const;
  void refresh();
  void listTargets(const QStringList& targets);
  void restart();
  void compile(const QString& target, const std::function<void(const Build&)>& done);
  void take(const Build& build);
  void followCaret();
  void present();
  QString compareWithBaseline(const Listing& listing);

  const CurrentCompile& compile_;
  QComboBox* language_;
  QComboBox* function_;
  QComboBox* target_;
  QComboBox* baseline_;
  QStackedWidget* body_;
  Placeholder* placeholder_;
  ListingView* view_;
  PlainLabel* mix_;
  CompileClient compiler_;
  /// The generation when the compile was asked for and when it was answered.
  int asked_ = -1;
  int answered_ = -1;
  QPointer<const Document> document_;
  std::optional<Build> shown_;
  /// The last that differed from `shown_`, and that of the target to compare with.
  std::optional<Build> previous_;
  std::optional<Build> other_;
  QString failure_;
  QList<ComparedLine> lines_;
  int caretLine_ = 0;
};

}  // namespace kernelpad::ui
