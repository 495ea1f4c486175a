#pragma once

#include <QTextBrowser>

namespace kernelpad::ui {

/// Markdown in the theme's type. It may be somebody else's, so it loads no file and follows no
/// link.
class MarkdownView : public QTextBrowser {
 public:
  explicit MarkdownView(const QString& accessibleName);

  /// It stays scrolled as far as it was.
  void present(const QString& markdown);
  void presentPlain(const QString& text);

  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }

 protected:
  /// Makes the document of it, while that is not being laid out.
  virtual void fill(const QString& markdown);
  void layOut();

 private:
  QString markdown_;
};

}  // namespace kernelpad::ui
