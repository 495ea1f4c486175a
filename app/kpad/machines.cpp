#include "app/kpad/machines.h"

#include "app/kpad/terminal.h"

namespace kernelpad::cli {
namespace {

/// A login that takes less than this passes in silence, and its banner with it.
constexpr std::chrono::seconds kQuietWait{2};

void reportWaits(Link& link) {
  auto* clock = new QTimer(&link);
  clock->setInterval(kQuietWait);
  clock->callOnTimeout([&link, said = QString()]() mutable {
    if (std::exchange(said, link.describe()) != link.describe()) printLine("kpad: " + said, stderr);
  });
  QObject::connect(&link, &Link::changed, clock, [&link, clock] {
    if (link.state() != Link::State::Connecting) {
      clock->stop();
    } else if (!clock->isActive()) {
      clock->start();
    }
  });
}

}  // namespace

Result<void> Machines::add(const QStringList& commands, double waitSeconds) {
  LinkPatience patience;
  if (waitSeconds > 0) patience.start = std::chrono::milliseconds(qRound64(waitSeconds * 1000));
  for (const QString& command : commands) {
    KERNELPAD_TRY(wordsOfCommand(command));
    // Twice srun is two jobs.
    QString name = command.simplified();
    for (int copy = 2; Link::named(name) != nullptr; ++copy)
      name = command.simplified() + QString(" #%1").arg(copy);
    reportWaits(*links_.emplace_back(std::make_unique<Link>(Machine{name, command}, patience)));
  }
  return {};
}

QStringList Machines::names() const {
  QStringList names;
  for (const auto& link : links_) names.append(link->machine().name);
  return names.isEmpty() ? QStringList{QString()} : names;
}

}  // namespace kernelpad::cli
