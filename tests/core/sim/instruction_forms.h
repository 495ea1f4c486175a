#pragma once

#include <QList>
#include <QStringList>

#include <optional>

#include "core/engine/sim/ptx/type.h"
#include "tests/core/sim/direct_run.h"

namespace kernelpad::test {

/// One instruction of tests/data/instructions.txt, with its braces expanded.
class InstructionForm {
 public:
  /// The file's lines, without its comments.
  static QStringList lines();
  static QList<InstructionForm> expand(const QString& line);
  /// A module with one kernel for each form, in which each thread runs it once.
  static QByteArray moduleOf(const QList<InstructionForm>& forms);

  /// Unique in the file.
  QString name() const;
  /// Over each pair of edge values for the first two operands, and then this many random sets.
  DirectLaunch launch(int randomSets) const;
  /// The first operands for which the outputs differ by more than is allowed, or empty.
  QString difference(const QByteArray& input, const QByteArray& gpu,
                     const QByteArray& simulator) const;

 private:
  struct Allowance {
    double relative = 0;
    double absolute = 0;
    double largestOperand = 0;
  };

  QByteArray symbol() const;
  QString kernel() const;
  bool agree(quint64 operand, quint64 gpu, quint64 simulator) const;

  QString opcode_;
  sim::Type result_;
  QList<sim::Type> operands_;
  QString immediate_;
  std::optional<Allowance> allowance_;
};

}  // namespace kernelpad::test
