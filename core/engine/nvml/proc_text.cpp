#include "core/engine/nvml/proc_text.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

constexpr qsizetype kLongestValue = 200;

}  // namespace

std::optional<ProcessStat> parseStat(const QByteArray& text) {
  // A name may hold brackets, spaces and line ends.
  const qsizetype open = text.indexOf('(');
  const qsizetype close = text.lastIndexOf(") ");
  if (open < 0 || close < open) return std::nullopt;
  // By their numbers in proc(5), as far as the last one that is wanted.
  std::array<qint64, 25> fields{};
  qsizetype at = text.indexOf(' ', close + 2);
  for (size_t number = 4; number < fields.size(); ++number) {
    const qsizetype end = at < 0 ? -1 : text.indexOf(' ', at + 1);
    if (end < 0) return std::nullopt;
    constexpr qint64 kMost = qint64{1} << 40;
    fields[number] = std::clamp<qint64>(
        QByteArrayView(text).sliced(at + 1, end - at - 1).toLongLong(), 0, kMost);
    at = end;
  }
  return ProcessStat{printableText(QByteArrayView(text).sliced(open + 1, close - open - 1)),
                     text[close + 2],
                     fields[4],
                     fields[14] + fields[15],
                     fields[22],
                     fields[24]};
}

QString printableText(QByteArrayView bytes) {
  QString text = QString::fromUtf8(bytes);
  for (QChar& character : text) {
    if (character.isSpace()) {
      character = ' ';
    } else if (!character.isPrint() && !character.isSurrogate()) {
      character = '?';
    }
  }
  return text;
}

QString commandLineIn(const QByteArray& arguments) {
  static const QRegularExpression special(R"([ "'`$\\|&;<>(){}*?#]|^$)");
  // A process that has given itself a title leaves zeros after it.
  QByteArrayList words = arguments.split('\0');
  while (!words.isEmpty() && words.last().isEmpty()) words.removeLast();
  QStringList shown;
  for (const QByteArray& word : std::as_const(words)) {
    QString text = printableText(word);
    const bool quoted = words.size() > 1 && text.contains(special);
    shown.append(quoted ? '\'' + text.replace('\'', R"('\'')") + '\'' : text);
  }
  const QString line = shown.join(' ').trimmed();
  return line.size() > ProcessFacts::kLongestCommandLine
             ? line.left(ProcessFacts::kLongestCommandLine - 1) + u'…'
             : line;
}

QString variableIn(const QByteArray& environment, const QByteArray& name) {
  for (const QByteArray& entry : environment.split('\0')) {
    if (entry.startsWith(name + '='))
      return printableText(entry.mid(name.size() + 1, kLongestValue));
  }
  return {};
}

QString containerIn(const QByteArray& groups, const QByteArray& environment) {
  // Each names the group after the container, both under systemd and without it.
  static const std::pair<const char*, QRegularExpression> kRuntimes[] = {
      {"kubernetes", QRegularExpression(R"(kubepods.{0,300}[/-]([0-9a-f]{12})[0-9a-f]{52})")},
      {"docker", QRegularExpression(R"(/docker[/-]([0-9a-f]{12})[0-9a-f]{52})")},
      {"podman", QRegularExpression(R"(/libpod-([0-9a-f]{12})[0-9a-f]{52})")},
      {"containerd", QRegularExpression(R"((?:nerdctl|containerd)-([0-9a-f]{12})[0-9a-f]{52})")},
      {"lxc", QRegularExpression(R"(/lxc(?:\.payload)?[./]((?!monitor)[\w.-]{1,64}))")}};
  const QString text = QString::fromLatin1(groups);
  for (const auto& [runtime, pattern] : kRuntimes) {
    if (const auto match = pattern.match(text); match.hasMatch())
      return runtime + (' ' + match.captured(1));
  }
  // These have no group of their own.
  for (const auto& [runtime, variable] :
       {std::pair{"apptainer ", "APPTAINER_NAME"}, {"singularity ", "SINGULARITY_NAME"}}) {
    if (const QString image = variableIn(environment, variable); !image.isEmpty())
      return runtime + image;
  }
  return {};
}

QString slurmJobIn(const QByteArray& groups, const QByteArray& environment) {
  static const QRegularExpression job(R"(slurm.{0,200}/job_(\d{1,20})\b)");
  const auto match = job.match(QString::fromLatin1(groups));
  return match.hasMatch() ? match.captured(1) : variableIn(environment, "SLURM_JOB_ID");
}

std::optional<qint64> numberAfter(const QByteArray& text, const QByteArray& name) {
  const qsizetype start = ('\n' + text).indexOf('\n' + name + ':');
  if (start < 0) return std::nullopt;
  bool valid = false;
  const qint64 number =
      text.mid(start + name.size() + 1, 40).simplified().split(' ').first().toLongLong(&valid);
  return valid && number >= 0 && number < qint64{1} << 50 ? std::optional(number) : std::nullopt;
}

}  // namespace kernelpad
