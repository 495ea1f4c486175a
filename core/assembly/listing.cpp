#include "core/assembly/listing.h"

#include <QRegularExpression>

#include "core/assembly/ptx_outline.h"
#include "core/assembly/symbols.h"

namespace kernelpad {
namespace {

/// `statement` is on one line, with single spaces.
AssemblyLine instructionOf(const QString& statement, std::optional<int> sourceLine) {
  constexpr int kGuardWidth = 7;
  constexpr int kOpcodeWidth = 17;
  const bool guarded = statement.startsWith('@');
  const QString guard = guarded ? statement.section(' ', 0, 0) : QString();
  const QString opcode = statement.section(' ', guarded ? 1 : 0, guarded ? 1 : 0);
  const QString operands = statement.section(' ', guarded ? 2 : 1);
  const QString text =
      operands.isEmpty() ? opcode : opcode.leftJustified(kOpcodeWidth) + ' ' + operands;
  return {guard.rightJustified(kGuardWidth - 1) + ' ' + text, opcode, sourceLine};
}

class PtxReader {
 public:
  PtxReader(const QByteArray& ptx, const QString& sourceName) : outline_(ptx, sourceName) {}

  QList<Listing> listings;

  void read(const QString& line, int number) {
    static const QRegularExpression head(
        R"(^(?:\.visible |\.weak )?\.(entry|func) .*?(?<![\w$])([\w$]++)\(\)?$)");
    if (const auto match = head.match(line); !inBody_ && match.hasMatch()) {
      symbol_ = match.captured(2);
      kernel_ = match.captured(1) == "entry";
    } else if (!inBody_ && line == "{" && !symbol_.isEmpty()) {
      listings.append({demangleFunction(symbol_.toLatin1()).name, kernel_});
      inBody_ = true;
      depth_ = 1;
    } else if (inBody_) {
      readBody(line.section("//", 0, 0).simplified(), number);
    }
  }

 private:
  /// A statement may span lines, as a call does, and inline assembly may put several on one.
  void readBody(const QString& line, int number) {
    if (line.startsWith(".loc ")) return;
    for (const QChar character : line + ' ') {
      const bool between = pending_.isEmpty();
      if (between && character == '{') ++depth_;
      if (between && character == '}' && --depth_ == 0) {
        inBody_ = false;
        symbol_.clear();
        return;
      }
      if (between && QStringView(u"{} ;").contains(character)) continue;
      if (character == ';') {
        add(std::exchange(pending_, {}).trimmed(), number);
      } else if (character == ':' && !pending_.contains(' ') && !pending_.contains('.')) {
        addLabel(std::exchange(pending_, {}));
      } else {
        pending_ += character;
      }
    }
  }

  void addLabel(const QString& name) {
    static const QRegularExpression ofDebugger(R"(^\$L__(tmp|func_))");
    if (!name.contains(ofDebugger)) listings.last().lines.append({shortened(name) + ':'});
  }

  QString shortened(QString text) const {
    // A label's first number is that of its function, which changes when another is added.
    static const QRegularExpression label(R"(\$L__BB\d+_)");
    static const QRegularExpression staticInFunction(R"(\b_ZZ\w+?E\d+([A-Za-z_]\w*))");
    text.replace(symbol_ + "_param_", "param_")
        .replace(label, "$L_")
        .replace(staticInFunction, "\\1");
    return demangleAll(text).replace("( ", "(").replace(" )", ")");
  }

  void add(const QString& statement, int number) {
    QList<AssemblyLine>& lines = listings.last().lines;
    if (statement.startsWith(".shared") || statement.startsWith(".local"))
      lines.append({shortened(statement)});
    if (!statement.startsWith('.'))
      lines.append(instructionOf(shortened(statement), outline_.sourceLine(number)));
  }

  PtxOutline outline_;
  QString symbol_;
  bool kernel_ = false;
  bool inBody_ = false;
  int depth_ = 0;
  QString pending_;
};

/// After a kernel's last instruction come a branch to itself and NOPs, which are never run.
void dropPadding(QList<AssemblyLine>& lines) {
  while (!lines.isEmpty() && (lines.last().opcode.isEmpty() || lines.last().opcode == "NOP"))
    lines.removeLast();
  const qsizetype count = lines.size();
  if (count >= 2 && lines.last().opcode == "BRA" && lines[count - 2].opcode.isEmpty() &&
      lines.last().text.endsWith(lines[count - 2].text.chopped(1)))
    lines.resize(count - 2);
}

}  // namespace

QList<Listing> readPtx(const QByteArray& ptx, const QString& sourceName) {
  PtxReader reader(ptx, sourceName);
  int number = 0;
  for (const QString& line : QString::fromLatin1(ptx).split('\n')) reader.read(line, ++number);
  return reader.listings;
}

QList<Listing> readSass(const QByteArray& sass, const QString& sourceName) {
  static const QRegularExpression section(R"(^\s\.section\s+\.text\.([^,]+),)");
  static const QRegularExpression place(R"re(^\s//## File "((?:[^"\\]|\\.)*)", line (\d+))re");
  static const QRegularExpression instruction(R"(^\s+/\*([0-9a-f]+)\*/[\s{]+(.*?)[\s;}]*$)");
  static const QRegularExpression label(R"(^(?:\.L_\w+|\$\S+):$)");
  static const QRegularExpression target(R"(`\(([^)]*)\))");
  static const QRegularExpression owner(R"(\$\w+\$)");
  const auto shortened = [](QString text) {
    return demangleAll(text.replace(target, "\\1").remove(owner).replace(".L_x_", ".L_"));
  };
  QList<Listing> listings;
  std::optional<int> sourceLine;
  // Code that was inlined has a place for each call that led to it, the innermost first.
  bool amongPlaces = false;
  for (const QString& line : QString::fromLatin1(sass).split('\n')) {
    if (const auto start = section.match(line); start.hasMatch()) {
      const QByteArray symbol = start.captured(1).toLatin1();
      listings.append({.name = demangleFunction(symbol).name, .symbol = symbol});
      sourceLine.reset();
    } else if (listings.isEmpty()) {
      continue;
    } else if (const auto from = place.match(line); from.hasMatch()) {
      if (!std::exchange(amongPlaces, true)) sourceLine.reset();
      if (!sourceLine && isPathOf(from.captured(1), sourceName))
        sourceLine = lineNumberIn(from.captured(2));
    } else if (const auto code = instruction.match(line); code.hasMatch()) {
      amongPlaces = false;
      listings.last().lines.append(
          instructionOf(shortened(code.captured(2).simplified()), sourceLine));
      listings.last().lines.last().offset = code.captured(1).toLongLong(nullptr, 16);
    } else if (label.match(line).hasMatch()) {
      if (line.startsWith('$'))
        sourceLine.reset();  // a subroutine, which may be the compiler's own
      listings.last().lines.append({shortened(line)});
    }
  }
  for (Listing& listing : listings) dropPadding(listing.lines);
  return listings;
}

}  // namespace kernelpad
