#pragma once

#include <QHash>

#include "core/model/buffer_query.h"
#include "core/model/warp_trace.h"
#include "core/source/source_file.h"

/// A warp's steps as sectors, banks and words.
namespace kernelpad {

/// The types and shapes of the arrays that a kernel touches, which its instructions do not carry.
class ArrayTypes {
 public:
  ArrayTypes() = default;
  /// Shared and constant arrays are known as far as plain declarations in `file` show them.
  ArrayTypes(const QList<BufferInfo>& buffers, const SourceFile& file);

  /// "x[3][17]". A shared or constant array has one flat index.
  QString nameOf(const WarpAccess& access, const WarpAccess::Lane& lane) const;
  /// Of a type that is unknown and not shown by the instruction, the bits in hexadecimal. Empty if
  /// there is no value.
  QString valueOf(const WarpAccess& access, const WarpAccess::Lane& lane) const;
  /// Opaque words if it is unknown.
  layout::ElementType typeOfShared(const QString& array) const;

 private:
  BufferInfo infoOf(const WarpAccess& access, const WarpAccess::Lane& lane) const;

  QHash<QString, BufferInfo> buffers_;
  /// The shared and constant ones, without dimensions.
  QHash<QString, BufferInfo> arrays_;
};

struct TouchedSector {
  /// Among the access's arrays, and from that one's start.
  qint64 array = 0;
  qint64 index = 0;
  /// A bit for each byte.
  quint32 used = 0;
};

/// In order of address.
QList<TouchedSector> sectorsOf(const WarpAccess& access);

struct BankWord {
  /// From the start of shared memory.
  qint64 index = 0;
  /// Those that want it.
  QList<int> lanes;
};

/// For each bank, the different words that a shared access wants of it.
QList<QList<BankWord>> banksOf(const WarpAccess& access);

namespace phrases {

/// "5", or "(5, 1)" where the extent has more than one dimension.
QString index(qint64 flat, const Extent& extent);

/// "Loads x", or "Stores to shared tile".
QString deed(const WarpAccess& access);
/// What an access does and costs: "Loads x: 32 sectors, 128 of 1,024 bytes used (12 %)."
QString cost(const WarpAccess& access);
/// What happens in a step, in sentences.
QString narration(const WarpStep& step);

}  // namespace phrases
}  // namespace kernelpad
