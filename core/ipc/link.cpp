#include "core/ipc/link.h"

#include "core/base/logging.h"
#include "core/ipc/remote_stream.h"

namespace kernelpad {
namespace {

constexpr std::chrono::seconds kBeat{1};

QList<Link*>& allLinks() {
  static QList<Link*> links;
  return links;
}

Problem notConnected(const QString& name) {
  return {Problem::Cause::Machine, '"' + name + "\" is not connected."};
}

}  // namespace

Link::Link(Machine machine, LinkPatience patience)
    : machine_(std::move(machine)), patience_(patience) {
  allLinks().append(this);
  heart_.setInterval(kBeat);
  heart_.callOnTimeout(this, &Link::beat);
  startLimit_.setSingleShot(true);
  startLimit_.callOnTimeout(this, [this] {
    const QString line = launcher_->lastLine();
    end(Problem{Problem::Cause::Machine,
                QString("\"%1\" has not answered in %2 s.%3")
                    .arg(machine_.name, QString::number(startLimit_.interval() / 1000.0),
                         line.isEmpty() ? QString() : " It last said: " + line)});
  });
}

Link::~Link() {
  blockSignals(true);
  close();
  allLinks().removeOne(this);
}

Link* Link::named(const QString& name) {
  for (Link* link : std::as_const(allLinks())) {
    if (link->machine_.name == name) return link;
  }
  return nullptr;
}

void Link::wake(const QString& name) {
  if (Link* link = named(name); link != nullptr && link->state_ == State::Idle) link->open();
}

WorkerStream* Link::startWorker(const QString& name, const WorkerLaunch& launch, QObject* parent) {
  Link* link = named(name);
  if (link != nullptr && link->launcher_ != nullptr) return new RemoteStream(link, launch, parent);
  auto* stream = new RemoteStream(nullptr, launch, parent);
  stream->strand(link != nullptr && link->problem_ ? *link->problem_ : notConnected(name));
  return stream;
}

void Link::open() {
  if (launcher_ != nullptr) return;
  qCDebug(logging::link) << "connecting to" << machine_.name;
  launcher_ = new Launcher(machine_, this);
  reader_ = {};
  outbox_.emplace();
  problem_.reset();
  state_ = State::Connecting;
  connect(launcher_, &Launcher::spoke, this, &Link::changed);
  connect(launcher_, &Launcher::received, this, &Link::read);
  connect(launcher_, &Launcher::failed, this, &Link::end);
  connect(launcher_, &Launcher::greeted, this, [this] {
    state_ = State::Connected;
    qCDebug(logging::link) << describe();
    silentBeats_ = 0;
    startLimit_.stop();
    heart_.start();
    drain();
    emit changed();
  });
  connect(&launcher_->input(), &QIODevice::bytesWritten, this, &Link::drain);
  if (patience_.start) startLimit_.start(*patience_.start);
  emit changed();
}

void Link::close() {
  if (state_ != State::Idle) end(std::nullopt);
}

void Link::end(const std::optional<Problem>& problem) {
  loginWasRefused_ = problem && launcher_ != nullptr && launcher_->loginWasRefused();
  if (launcher_ != nullptr) std::exchange(launcher_, nullptr)->discard();
  heart_.stop();
  startLimit_.stop();
  state_ = problem ? State::Failed : State::Idle;
  problem_ = problem;
  qCDebug(logging::link) << describe();
  for (const auto& [number, stream] : std::exchange(streams_, {}))
    stream->strand(problem.value_or(notConnected(machine_.name)));
  echoes_.clear();
  outbox_.reset();
  reader_ = {};
  emit changed();
}

void Link::cut(const QString& why, const QString& remedy) {
  end(Problem{Problem::Cause::Machine,
              "The link to \"" + machine_.name + "\" dropped: " + why + '.', remedy});
}

QString Link::describe() const {
  if (problem_) return (problem_->message + ' ' + problem_->remedy).trimmed();
  if (state_ == State::Idle) return notConnected(machine_.name).message;
  if (state_ == State::Connected) return "Connected to \"" + machine_.name + "\".";
  const QString line = launcher_->lastLine();
  return "Waiting for \"" + machine_.name + (line.isEmpty() ? "\"…" : "\", which says: " + line);
}

bool Link::inUse() const {
  return std::ranges::any_of(streams_,
                             [](const auto& entry) { return entry.second->role() != "monitor"; });
}

void Link::send(const protocol::Message& message) {
  outbox_->add(message);
  drain();
}

void Link::drain() {
  // Before the greeting, a prompt might read it.
  if (state_ == State::Connected) outbox_->drainInto(launcher_->input());
}

void Link::beat() {
  if (++silentBeats_ * kBeat <= patience_.silence) {
    send({0, protocol::Kind::Pulse});
    return;
  }
  cut(QString("nothing has come over it for %1 s")
          .arg(std::chrono::duration<double>(patience_.silence).count()));
}

void Link::read(const QByteArray& bytes) {
  silentBeats_ = 0;
  reader_.append(bytes);
  const Launcher* source = launcher_;
  while (launcher_ == source) {  // a handler may close the link
    const auto next = reader_.next();
    if (next && !*next) return;
    if (!next || !dispatch(**next))
      cut(next ? "a message is malformed" : next.error(),
          "Once kpad has started there, nothing else may write to the command's output.");
  }
}

bool Link::dispatch(const protocol::Message& message) {
  if (message.kind == protocol::Kind::Pulse) {
    if (const auto echo = echoes_.extract(message.number)) echo.mapped()();
    return true;
  }
  if (message.kind == protocol::Kind::File) {
    cut("a file to load could not be stored there (" + message.body.toString().left(200) + ')',
        "Make room in its temporary folder, or set TMPDIR there.");
    return true;
  }
  const auto stream = streams_.find(message.number);
  if (stream != streams_.end()) return stream->second->take(message);
  // One that was killed may still have been speaking.
  return message.number > 0 && message.number <= lastNumber_;
}

}  // namespace kernelpad
