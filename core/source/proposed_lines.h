#pragma once

#include "core/source/host_steps.h"

namespace kernelpad {

/// `pattern` is a literal. Case does not matter.
bool matchesPattern(const QString& text, const char* pattern);
bool namesWord(const QString& text, const QString& word);
QString unqualified(QString type);
bool isIntegerType(const QString& type);
bool isRealType(const QString& type);
/// An expression for the larger of two sizes of any types.
QString largerOf(const QString& one, const QString& other);
/// "n" for "n * sizeof(float)".
QString elementsIn(QString bytes, const QString& type);

struct ProposedBuffer {
  QString name;
  QString element;
  /// The outermost first.
  QStringList extents;
  /// The host code does not show them.
  bool guessed = false;
  /// It starts with random values, and not with zeros.
  bool input = false;
  HostVariable origin;
};

/// The //> lines of a proposal as they grow, and what its launches share: names, sizes and buffers.
class ProposedLines {
 public:
  /// It views the set. `hostNames` has buffers named as the host code names them.
  ProposedLines(const SourceSet& sources, std::vector<HostCall> hostCalls, bool hostNames);

  std::optional<QString> valueOf(const HostExpression& expression);
  /// The name, or one like it that nothing else has.
  QString freeName(const QString& wanted);
  /// Adds a let, unless there is one like it. Returns its name.
  QString declare(const QString& wanted, const QString& value);
  /// Whether it names a loop's counter, or a let that was made from one.
  bool varies(const QString& value) const;

  /// Null if no launch has used it yet.
  ProposedBuffer* bufferOf(const HostVariable& origin);
  /// The buffer that is there for its origin, or else the new one. That lasts as long as this does.
  ProposedBuffer& addBuffer(ProposedBuffer buffer);
  /// The call that allocated it, or null.
  const HostCall* allocationOf(const HostVariable& origin) const;
  /// "texture", "surface" or "tensormap", and what follows the "=". Returns its name.
  QString addView(const QString& word, const QString& wanted, const QString& value,
                  const QString& remark);
  /// Adds a line after the declarations. Returns its place.
  qsizetype addStep(const QString& text, const QStringList& remarks = {});

  /// Without the lets that nothing names.
  QStringList lines() const;

  const SourceSet& set;
  const std::vector<HostCall> calls;
  HostValues host;
  /// Without their "//> ", and with their remarks.
  QList<std::pair<QString, QStringList>> steps;
  /// The names that hold only within the loops that are open.
  QStringList loopNames;
  /// The buffers that launches were given as one of a group, with that group.
  QList<std::pair<QByteArray, ProposedBuffer*>> picked;
  /// The names of the textures, surfaces and tensor maps, by the keys of the host's variables.
  QHash<QByteArray, QString> viewOfHandle;

 private:
  bool hostNames_;
  QSet<QString> taken_{"i",       "simulated", "ceil_div", "min",  "max",
                       "uniform", "randint",   "sm_count", "with", "half"};
  /// By what was asked for.
  QHash<QString, QString> declared_;
  /// The classes that no line can construct.
  QSet<QString> builtByHost_;
  /// Each a name and its value.
  QList<std::pair<QString, QString>> lets_;
  std::deque<ProposedBuffer> buffers_;
  QStringList views_;
};

}  // namespace kernelpad
