#include "core/compile/local_headers.h"

#include <QCryptographicHash>
#include <QDir>
#include <QSet>

#include "core/base/files.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

class HeaderHasher {
 public:
  explicit HeaderHasher(QStringList includeFolders) : includeFolders_(std::move(includeFolders)) {}

  /// False if what the tokens include cannot be told.
  bool follow(Tokens tokens, const QString& folder) {
    for (const std::vector<Token>& line : preprocessorLines(tokens)) {
      if (line.size() < 3 || line[1].text != "include") continue;
      const QByteArray written = spell(Tokens(line).subspan(2));
      if (!written.startsWith('"') && !written.startsWith('<')) return false;
      const QString name = QString::fromUtf8(written.mid(1, written.size() - 2));
      for (const QString& place : QStringList{folder} + includeFolders_) {
        if (!add(QFileInfo(QDir(place), name))) return false;
      }
    }
    return true;
  }

  QByteArray result() const { return hash_.result(); }

 private:
  bool add(const QFileInfo& header) {
    const QString path = header.canonicalFilePath();
    if (!header.isFile() || seen_.contains(path)) return true;
    seen_.insert(path);
    const Result<QByteArray> text = readFile(path, kMaxSourceBytes);
    if (!text) return false;
    hash_.addData(path.toUtf8());
    hash_.addData(*text);
    return follow(tokenize(*text), header.path());
  }

  QStringList includeFolders_;
  QSet<QString> seen_;
  QCryptographicHash hash_{QCryptographicHash::Sha1};
};

}  // namespace

std::optional<QByteArray> hashLocalHeaders(const SourceFile& file,
                                           const QStringList& includeFolders) {
  HeaderHasher hasher(includeFolders);
  if (!hasher.follow(file.tokens(), QFileInfo(file.name()).path())) return std::nullopt;
  return hasher.result();
}

}  // namespace kernelpad
