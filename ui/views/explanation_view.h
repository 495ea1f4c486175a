#pragma once

#include <QTextBrowser>

namespace kernelpad::ui {

/// A lesson's Markdown. A course is somebody else's text, so it loads no file and follows no link.
class ExplanationView : public QTextBrowser {
 public:
  explicit ExplanationView(const QString& accessibleName);

  /// The same text again keeps its place.
  void present(const QString& markdown);
  void presentPlain(const QString& text);

  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }

 private:
  void layOut();

  QString markdown_;
};

}  // namespace kernelpad::ui
