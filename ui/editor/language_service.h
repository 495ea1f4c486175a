#pragma once

#include "core/language/language_client.h"
#include "ui/kit/delay.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

/// The window's clangd, and the questions for it.
class LanguageService : public QObject {
 public:
  explicit LanguageService(Context& context);

  LanguageClient& client() { return client_; }
  /// Its others are the headers of the document that are open in tabs.
  CodeQuestion question(const Document& document, TextPosition position) const;
  /// Its others are all other tabs.
  CodeQuestion wideQuestion(const Document& document, TextPosition position) const;
  bool isLibraryHeader(const QString& path) const;

 private:
  Documents& documents_;
  LanguageClient client_;
  /// From the first edit on. Someone who only reads and runs never pays for clangd.
  Delay warmUp_{400, [this] { client_.prepare(question(documents_.current(), {})); }};
};

}  // namespace kernelpad::ui
