#pragma once

#include <QPointer>

#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/window_part.h"
#include "ui/state/current_diagnosis.h"

namespace kernelpad::ui {

/// What Causes, Traffic and Figures share. While one is in sight, results are diagnosed. It has a
/// bar that says where the figures come from, and a placeholder for each reason to have none.
class DiagnosisPane : public PlaceholderStack, protected WindowPart {
 protected:
  /// `purpose` is the sentence that it shows before any run.
  DiagnosisPane(Context& context, const QString& title, QString purpose);

  /// Takes ownership.
  void setBody(QWidget* body);
  /// Adds a chooser of the pane's own, which takes the place of the one for the variant.
  QComboBox* addOwnChooser(const QString& name, const QString& toolTip);
  void refresh();

  /// Whether there is anything to present yet.
  virtual bool canPresent(const Diagnosis& diagnosis) const = 0;
  virtual void present(const VariantResult& variant, const Diagnosis& diagnosis) = 0;

  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

  CurrentDiagnosis& current_ = context_.get<CurrentDiagnosis>();

 private:
  struct Notice {
    QString sentence;
    /// The id of a command, or empty.
    QString command;
  };

  /// On the state of the diagnosis.
  Notice notice() const;
  void listVariants();

  QString purpose_;
  QHBoxLayout* bar_ = new QHBoxLayout;
  QGridLayout* layers_ = new QGridLayout;
  PlainLabel* source_;
  QComboBox* variants_;
  bool offersVariants_ = true;
  QToolButton* resume_;
  QWidget* veil_;
  /// Whose diagnosis the body shows.
  QPointer<const Document> presented_;
};

}  // namespace kernelpad::ui
