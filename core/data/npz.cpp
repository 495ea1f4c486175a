#include <stb/stb_image.h>

#include <QBuffer>

#include "core/base/bytes.h"
#include "core/data/archive.h"
#include "core/data/npy.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostDirectoryBytes = 16 << 20;
/// stb counts in ints.
constexpr qint64 kMostDeflatedBytes = (qint64{1} << 31) - 64;
/// Stands for a size or an offset that is given in 64 bits elsewhere.
constexpr qint64 kSeeZip64 = 0xFFFFFFFF;

tl::unexpected<Problem> damagedZip() { return usageProblem("is a damaged or incomplete archive"); }

/// 0 beyond the end, and never so large that a few of them overflow.
qint64 zipNumber(QByteArrayView bytes, qsizetype at, qsizetype size) {
  if (at + size > bytes.size()) return 0;
  return static_cast<qint64>(
      std::min(fromBytes<quint64>(bytes.sliced(at, size)), quint64{1} << 60));
}

QByteArray partOfFile(QIODevice& file, qint64 offset, qint64 size) {
  if (offset < 0 || offset > file.size() || !file.seek(offset)) return {};
  return file.read(std::min(size, file.size() - offset));
}

quint32 zipChecksum(QByteArrayView bytes) {
  static constexpr auto kTable = [] {
    std::array<quint32, 256> table{};
    for (quint32 byte = 0; byte < table.size(); ++byte) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit)
        table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xEDB88320;
    }
    return table;
  }();
  quint32 sum = ~0U;
  for (const char byte : bytes) sum = sum >> 8 ^ kTable[(sum ^ static_cast<quint8>(byte)) & 0xFF];
  return ~sum;
}

class ZipEntry {
 public:
  /// From its record in the directory.
  ZipEntry(QIODevice& file, QByteArrayView record, QByteArrayView extras)
      : file_(&file),
        encrypted_((zipNumber(record, 8, 2) & 1) != 0),
        method_(zipNumber(record, 10, 2)),
        checksum_(zipNumber(record, 16, 4)),
        packedBytes_(zipNumber(record, 20, 4)),
        bytes_(zipNumber(record, 24, 4)),
        offset_(zipNumber(record, 42, 4)) {
    qsizetype at = 0;
    while (at < extras.size() && zipNumber(extras, at, 2) != 1)
      at += 4 + zipNumber(extras, at + 2, 2);
    at += 4;
    for (qint64* number : {&bytes_, &packedBytes_, &offset_}) {
      if (*number == kSeeZip64) *number = zipNumber(extras, std::exchange(at, at + 8), 8);
    }
  }

  Result<StoredArray> operator()() const {
    if (encrypted_ || (method_ != 0 && method_ != 8))
      return usageProblem("is encrypted, or compressed in a way that NumPy does not use");
    const QByteArray local = partOfFile(*file_, offset_, 30);
    const qint64 start = offset_ + 30 + zipNumber(local, 26, 2) + zipNumber(local, 28, 2);
    if (!local.startsWith("PK\3\4") || start + packedBytes_ > file_->size()) return damagedZip();
    QBuffer header;
    header.setData(beginning(start));
    header.open(QIODevice::ReadOnly);
    if (!header.data().startsWith(npy::kMagic)) return damagedZip();
    Result<StoredArray> array = npy::open(header);
    KERNELPAD_TRY(array);
    array->read = [entry = *this, start, skipped = header.pos()](qint64 size) {
      return entry.data(start, skipped, size);
    };
    return array;
  }

 private:
  /// It fills `out` as far as it gets, and returns whether that was the whole of both.
  static bool inflate(QByteArray packed, QByteArray& out) {
    // stb reads a little past the end.
    packed.append(8, '\0');
    return stbi_zlib_decode_noheader_buffer(out.data(), static_cast<int>(out.size()),
                                            packed.constData(),
                                            static_cast<int>(packed.size())) == out.size();
  }

  /// Enough for any header.
  QByteArray beginning(qint64 start) const {
    QByteArray packed =
        partOfFile(*file_, start, std::min(packedBytes_, 2 * npy::kMostHeaderBytes));
    if (method_ == 0) return packed;
    QByteArray out(std::min(bytes_, 2 * npy::kMostHeaderBytes), '\0');
    inflate(packed, out);
    return out;
  }

  Result<QByteArray> data(qint64 start, qint64 skipped, qint64 size) const {
    constexpr qint64 kBestRatio = 1032;
    if (bytes_ - skipped != size || bytes_ / kBestRatio > packedBytes_) return damagedZip();
    if (method_ != 0 && std::max(bytes_, packedBytes_) > kMostDeflatedBytes)
      return usageProblem("is compressed and has 2 GiB or more", "Save it with numpy.savez.");
    QByteArray whole = partOfFile(*file_, start, packedBytes_);
    if (method_ != 0) {
      QByteArray out(bytes_, Qt::Uninitialized);
      if (!inflate(std::move(whole), out)) return damagedZip();
      whole = std::move(out);
    }
    if (whole.size() != bytes_ || zipChecksum(whole) != checksum_) return damagedZip();
    return whole.remove(0, skipped);
  }

  QIODevice* file_;
  bool encrypted_;
  qint64 method_;
  qint64 checksum_;
  qint64 packedBytes_;
  qint64 bytes_;
  qint64 offset_;
};

Result<QByteArray> zipDirectory(QIODevice& file) {
  constexpr qint64 kMostTailBytes = 0xFFFF + 22 + 20;
  const QByteArray tail =
      partOfFile(file, std::max<qint64>(0, file.size() - kMostTailBytes), kMostTailBytes);
  const qsizetype end = tail.lastIndexOf("PK\5\6");
  if (end < 0) return damagedZip();
  qint64 size = zipNumber(tail, end + 12, 4);
  qint64 offset = zipNumber(tail, end + 16, 4);
  if (end >= 20 && tail.sliced(end - 20).startsWith("PK\6\7")) {
    const QByteArray record = partOfFile(file, zipNumber(tail, end - 12, 8), 56);
    if (!record.startsWith("PK\6\6")) return damagedZip();
    size = zipNumber(record, 40, 8);
    offset = zipNumber(record, 48, 8);
  }
  QByteArray directory = partOfFile(file, offset, std::min(size, kMostDirectoryBytes));
  if (directory.size() != size) return damagedZip();
  return directory;
}

}  // namespace

Result<Archive> openNpz(QIODevice& file) {
  constexpr qsizetype kRecordBytes = 46;
  const Result<QByteArray> directory = zipDirectory(file);
  KERNELPAD_TRY(directory);
  Archive archive;
  for (QByteArrayView rest = *directory; !rest.isEmpty();) {
    const qint64 nameBytes = zipNumber(rest, 28, 2);
    const qint64 extraBytes = zipNumber(rest, 30, 2);
    const qint64 size = kRecordBytes + nameBytes + extraBytes + zipNumber(rest, 32, 2);
    if (!rest.startsWith("PK\1\2") || size > rest.size()) return damagedZip();
    const QString name = QString::fromUtf8(rest.sliced(kRecordBytes, nameBytes));
    if (name.endsWith("/data.pkl"))
      return usageProblem("was written by torch.save",
                          "Save it with safetensors.torch.save_file or numpy.savez.");
    if (name.endsWith(".npy"))
      archive[name.chopped(4)] =
          ZipEntry(file, rest, rest.sliced(kRecordBytes + nameBytes, extraBytes));
    rest = rest.sliced(size);
  }
  return archive;
}

}  // namespace kernelpad
