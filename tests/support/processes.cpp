#include "tests/support/processes.h"

#include <QDir>
#include <QMultiHash>

#include "core/base/files.h"

namespace kernelpad::test {
namespace {

QByteArray procFile(qint64 id, const char* name) {
  return readFile(QString("/proc/%1/%2").arg(id).arg(name), 1 << 16).value_or(QByteArray());
}

/// From the state on, which the parent's id follows. The name before it may have spaces.
QByteArrayList statusFields(qint64 id) {
  const QByteArray line = procFile(id, "stat");
  return line.mid(line.lastIndexOf(')') + 2).split(' ');
}

}  // namespace

void killProcess(qint64 id, int signal) {
  if (id > 0) kill(static_cast<pid_t>(id), signal);
}

bool isAlive(qint64 id) {
  const QByteArray state = statusFields(id).first();
  return !state.isEmpty() && state != "Z";
}

QList<qint64> descendantsOf(qint64 id) {
  QMultiHash<qint64, qint64> children;
  for (const QString& name : QDir("/proc").entryList({"[1-9]*"}))
    children.insert(statusFields(name.toLongLong()).value(1).toLongLong(), name.toLongLong());
  QList<qint64> found = children.values(id);
  for (qsizetype at = 0; at < found.size(); ++at) found += children.values(found[at]);
  return found;
}

QByteArray commandLineOf(qint64 id) { return procFile(id, "cmdline").replace('\0', ' ').trimmed(); }

}  // namespace kernelpad::test
