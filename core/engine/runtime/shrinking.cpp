#include "core/engine/runtime/shrinking.h"

#include <QFileInfo>

#include <bit>
#include <cmath>

namespace kernelpad::runtime {
namespace {

/// Programs count on a size being a power of two, or a multiple of their block. So the smaller
/// value keeps the first, or else leaves the same remainder after dividing by any block.
qint64 smallerLike(qint64 value, double wanted) {
  constexpr quint64 kLargestBlock = 1024;
  const auto most = static_cast<quint64>(wanted);
  if (std::has_single_bit(static_cast<quint64>(value)))
    return static_cast<qint64>(std::bit_floor(most));
  const auto unit = static_cast<qint64>(std::min(std::bit_floor(most), kLargestBlock));
  return static_cast<qint64>(most) / unit * unit + value % unit;
}

using Origin = SizeConstant::Origin;

void offer(ProgramFault& fault, const SizeConstant& constant, qint64 value) {
  if (constant.exponent) value = std::ilogb(static_cast<double>(value));
  if (constant.origin == Origin::Argument) {
    fault.message +=
        QString(" Make %1 smaller: as the program's argument %2, give %3 in place of %4.")
            .arg(constant.name, QString::number(constant.argument), QString::number(value),
                 constant.edit.old);
    return;
  }
  FileEdit edit = constant.edit;
  // The suffix keeps the type, and with it the width of the arithmetic around it.
  const bool wide = edit.old.contains('L', Qt::CaseInsensitive) || edit.old.contains("size_t") ||
                    (!constant.exponent && constant.value > std::numeric_limits<int>::max());
  const bool isUnsigned =
      edit.old.contains('U', Qt::CaseInsensitive) || edit.old.contains("size_t");
  edit.replacement.text = QString::number(value) + (isUnsigned ? "U" : "") + (wide ? "L" : "");
  const bool elsewhere = !fault.place || fault.place->file != edit.file;
  fault.message += QString(" Make %1 smaller: on line %2%3, change %4 to %5.")
                       .arg(constant.name, QString::number(edit.replacement.line),
                            elsewhere ? " of " + QFileInfo(edit.file).fileName() : QString(),
                            edit.old, edit.replacement.text);
  fault.edit = edit;
}

/// For when no number can be offered.
bool nameWhatIsRead(ProgramFault& fault, const QList<SizeConstant>& constants) {
  const auto read = std::ranges::find_if(
      constants, [](const SizeConstant& constant) { return constant.origin != Origin::Source; });
  if (read == constants.end()) return false;
  QString where =
      read->origin == Origin::Input ? "what the program reads" : "the program's arguments";
  if (read->argument > 0) where = QString("the program's argument %1").arg(read->argument);
  fault.message += QString(" Make %1 smaller: it comes from %2.").arg(read->name, where);
  return true;
}

}  // namespace

bool offerSmallerSize(ProgramFault& fault, const QList<SizeConstant>& constants, double amount,
                      double factor) {
  // Any less would soon be less than a block, or than a tile. Work often grows with a side's cube.
  constexpr double kLeastLength = 4096;
  constexpr double kLeastSide = 64;
  constexpr double kMostForASide = 32;
  for (const SizeConstant& constant : constants) {
    const auto value = static_cast<double>(constant.value);
    // One whose square is about the amount is the side of a matrix. A thread may do several
    // elements.
    const bool isSide = value * value <= 64 * amount;
    const double wanted =
        isSide ? std::max(value / std::min(std::sqrt(factor), kMostForASide), kLeastSide)
               : std::max(value / factor, kLeastLength);
    const qint64 smaller = smallerLike(constant.value, wanted);
    if (static_cast<double>(smaller) > value * 0.75) continue;
    offer(fault, constant, smaller);
    return true;
  }
  return nameWhatIsRead(fault, constants);
}

void offerNoEdit(ProgramFault& fault) {
  fault.message += " Make the problem smaller, or run the program on a GPU.";
}

bool offerFewerRounds(ProgramFault& fault, const QList<SizeConstant>& constants, double factor) {
  constexpr qint64 kLeastRounds = 2;
  if (constants.isEmpty() || constants.first().value <= 2 * kLeastRounds)
    return nameWhatIsRead(fault, constants);
  const SizeConstant& rounds = constants.first();
  offer(fault, rounds,
        std::max(static_cast<qint64>(static_cast<double>(rounds.value) / factor), kLeastRounds));
  return true;
}

}  // namespace kernelpad::runtime
