#include "tests/support/recorded_counters.h"

#include <QDir>
#include <QRegularExpression>

#include "core/base/cbor.h"
#include "core/report/diagnoses.h"

namespace kernelpad::test {
namespace {

QByteArray plantedFile(const QString& name) {
  QFile file(":/causes/" + name);
  if (!file.open(QIODevice::ReadOnly)) qFatal("There is no %s.", qPrintable(file.fileName()));
  return file.readAll();
}

}  // namespace

RecordedCounters RecordedCounters::fromBytes(const QByteArray& bytes) {
  return cbor::read<RecordedCounters>(QCborValue::fromCbor(qUncompress(bytes)));
}

QByteArray RecordedCounters::toBytes() const { return qCompress(cbor::write(*this).toCbor(), 9); }

RunReport RecordedCounters::diagnosed() const {
  RunResult run{.device = source.device, .stage = RunStage::Finished, .variants = variants};
  run.request.program = compilation.program.value_or(Program());
  const RunReport bare{source, compilation, run};
  const QList<Listing> listings = readSass(sass, source.name);
  for (qsizetype at = 0; at < variants.size(); ++at) {
    Diagnosis diagnosis = diagnosisFromCounters(bare, variants[at].name, readings[at], listings);
    diagnosis.finished = true;
    run.variants[at].diagnosis = diagnosis;
  }
  return {source, compilation, run};
}

QStringList plantedNames(const QString& folder) {
  QStringList names;
  for (const QString& file : QDir(":/causes/" + folder).entryList({"*.cu"}))
    names << folder + file.chopped(3);
  return names;
}

QString plantedText(const QString& name) { return plantedFile(name + ".cu"); }

RecordedCounters recordedCounters(const QString& name) {
  return RecordedCounters::fromBytes(plantedFile(name + ".counters"));
}

PlantedCause::PlantedCause(const QString& text) {
  static const QRegularExpression first(R"(^// First cause: (\w+)(, at the launch)?)");
  const QRegularExpressionMatch match = first.match(text);
  if (match.captured(1) != "none") kind = match.captured(1);
  const QStringList all = text.split('\n');
  for (int line = 1; line <= all.size(); ++line) {
    if (all[line - 1].endsWith("// guilty")) lines << line;
    if (match.hasCaptured(2) && all[line - 1].startsWith("//> launch")) lines = {line};
  }
}

bool PlantedCause::isFoundBy(const Diagnosis& diagnosis) const {
  const Cause first = diagnosis.causes.value(0);
  return diagnosis.judged() && first.kind == kind &&
         (kind.isEmpty() || lines.contains(first.line.value_or(0)));
}

QString describe(const Diagnosis& diagnosis) {
  QStringList causes;
  for (const Cause& cause : diagnosis.causes) {
    causes << QString("%1 on line %2 costs %3")
                  .arg(cause.kind)
                  .arg(cause.line.value_or(0))
                  .arg(cause.cost, 0, 'f', 2);
  }
  if (causes.isEmpty()) causes << diagnosis.summary;
  if (diagnosis.refusal) causes << diagnosis.refusal->message;
  return causes.join("; ");
}

}  // namespace kernelpad::test
