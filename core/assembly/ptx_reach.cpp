#include "core/assembly/ptx_reach.h"

#include <QHash>
#include <QRegularExpression>
#include <QSet>

namespace kernelpad {
namespace {

/// The words in each function's body and each variable's initialiser, by its name.
class PtxMentions {
 public:
  explicit PtxMentions(const QByteArray& ptx) {
    static const QRegularExpression token(R"(//[^\n]*|"[^"\n]*"|[\w$%.]+|[{}();])");
    for (const auto& match : token.globalMatch(QString::fromLatin1(ptx)))
      take(match.capturedView());
  }

  QHash<QString, QSet<QString>> words;
  QStringList variables;

 private:
  void take(QStringView token) {
    const char16_t first = token.front().unicode();
    if (first == '{' || first == '(') {
      ++(first == '{' ? braces_ : parentheses_);
    } else if (first == '}' || first == ')') {
      int& depth = first == '}' ? braces_ : parentheses_;
      depth = std::max(0, depth - 1);
    } else if (first == ';') {
      if (braces_ == 0) isVariable_ = false;
    } else if (braces_ > 0 || (isVariable_ && !awaitsName_)) {
      if (first != '/' && first != '"' && first != '%')
        words[owner_].insert(token.left(token.indexOf('.')).toString());
    } else if (parentheses_ == 0) {
      takeOutside(token);
    }
  }

  void takeOutside(QStringView token) {
    const QChar first = token.front();
    if (token == u".global" || token == u".const" || token == u".entry" || token == u".func" ||
        token == u".section") {
      awaitsName_ = token != u".section";
      isVariable_ = token == u".global" || token == u".const";
      owner_.clear();
    } else if (awaitsName_ && (first.isLetter() || first == '_' || first == '$')) {
      awaitsName_ = false;
      owner_ = token.toString();
      words[owner_];
      if (isVariable_) variables << owner_;
    }
  }

  QString owner_;
  int braces_ = 0;
  int parentheses_ = 0;
  bool awaitsName_ = false;
  bool isVariable_ = false;
};

}  // namespace

PtxReach reachOf(const QByteArray& ptx, const QByteArray& kernel) {
  const PtxMentions module(ptx);
  PtxReach reach{!kernel.isEmpty() && module.words.contains(kernel)};
  QStringList pending = reach.hasKernel ? QStringList{kernel} : module.words.keys();
  QSet<QString> reached(pending.begin(), pending.end());
  while (!pending.isEmpty()) {
    for (const QString& word : module.words.value(pending.takeLast())) {
      if (word.isEmpty() || reached.contains(word)) continue;
      reached.insert(word);
      pending << word;
    }
  }
  for (const QString& variable : module.variables)
    if (reached.contains(variable)) reach.variables << variable.toLatin1();
  for (const char* opcode : {"tex", "tld4", "txq", "suld", "sust", "sured", "suq"})
    reach.usesImages =
        reach.usesImages || (reached.contains(opcode) && !module.words.contains(opcode));
  return reach;
}

}  // namespace kernelpad
