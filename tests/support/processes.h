#pragma once

#include <QList>

#include <csignal>

/// The processes of this machine, as /proc shows them.
namespace kernelpad::test {

void killProcess(qint64 id, int signal = SIGKILL);
/// False for one that has ended, even if nobody has collected it.
bool isAlive(qint64 id);
/// Parents come before their children.
QList<qint64> descendantsOf(qint64 id);
/// Its words, joined by spaces.
QByteArray commandLineOf(qint64 id);

}  // namespace kernelpad::test
