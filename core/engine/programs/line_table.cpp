#include "core/engine/programs/line_table.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include <set>

#include "core/base/compiled_name.h"
#include "core/engine/cuda/nvcc.h"

namespace kernelpad {
namespace {

Result<QByteArray> outputOfBinutil(const cuda::ScratchFolder& folder, const QString& tool,
                                   const QStringList& arguments) {
  const QString path = QStandardPaths::findExecutable(tool);
  if (path.isEmpty()) return machineProblem(tool + " was not found.", "Install GNU binutils.");
  const auto outcome = cuda::Nvcc::runTool(folder, path, arguments);
  KERNELPAD_TRY(outcome);
  if (outcome->succeeded) return outcome->output;
  return machineProblem(tool + " failed: " + outcome->output.simplified().left(200));
}

}  // namespace

Result<LineTable> readLineTable(const cuda::ScratchFolder& folder, const QString& program,
                                const QStringList& files) {
  // readelf says where the line changes, but only addr2line says what was inlined there.
  const Result<QByteArray> rows =
      outputOfBinutil(folder, "readelf", {"--wide", "--debug-dump=decodedline", program});
  KERNELPAD_TRY(rows);
  static const QRegularExpression row(R"((?m) [\d-]+ +0x([0-9a-f]+)(?: +\d+)?(?: +x)? *$)");
  std::set<qint64> addresses;
  for (const auto& match : row.globalMatch(QString::fromLatin1(*rows)))
    addresses.insert(match.captured(1).toLongLong(nullptr, 16));
  LineTable table{files};
  if (addresses.empty()) return table;
  QByteArray list;
  for (const qint64 address : addresses) list += QByteArray::number(address, 16) + '\n';
  KERNELPAD_TRY(folder.put("addresses", list));
  const Result<QByteArray> places = outputOfBinutil(
      folder, "addr2line", {"--addresses", "--inlines", "-e", program, "@addresses"});
  KERNELPAD_TRY(places);

  QHash<QString, int> indexOfFile;
  for (int index = 0; index < files.size(); ++index)
    indexOfFile.insert(QDir::cleanPath(QDir(folder.path()).filePath(files[index])), index);
  static const QRegularExpression place(R"(\A(.*):(\d+)(?: \(discriminator \d+\))?\z)");
  // An address is followed by its places, the innermost first.
  for (const QString& text : QString::fromUtf8(*places).split('\n')) {
    if (text.startsWith("0x")) {
      // A row that says the same as the one before it is of no use.
      const qsizetype last = table.lines.size() - 1;
      if (last < 1 || table.lines[last] != table.lines[last - 1] ||
          table.fileIndices[last] != table.fileIndices[last - 1]) {
        table.addresses.append(0);
        table.fileIndices.append(0);
        table.lines.append(0);
      }
      table.addresses.last() = text.toLongLong(nullptr, 16);
      table.lines.last() = table.fileIndices.last() = 0;
    } else if (!table.lines.isEmpty() && table.lines.last() == 0) {
      const QRegularExpressionMatch match = place.match(text);
      const auto found =
          indexOfFile.constFind(QDir::cleanPath(pathOfCompiledName(match.captured(1))));
      if (found == indexOfFile.constEnd()) continue;
      table.fileIndices.last() = *found;
      table.lines.last() = match.captured(2).toInt();
    }
  }
  return table;
}

}  // namespace kernelpad
