#include "core/data/data_file.h"

#include <stb/stb_image.h>

#include <QFile>
#include <QFileInfo>

#include "core/base/files.h"
#include "core/base/units.h"
#include "core/data/archive.h"
#include "core/data/exif.h"
#include "core/data/npy.h"
#include "core/model/data_path.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostImageFileBytes = qint64{256} << 20;

/// How many channels a buffer has for an image of this size, or 0 if it is of another size.
qint64 channelsFor(const layout::Shape& shape, qint64 height, qint64 width) {
  QList<qint64> dimensions = scalarDimensionsOf(shape);
  const qint64 channels = productOf(dimensions) / (height * width);
  QList<qint64> image{height, width, channels};
  dimensions.removeAll(1);
  image.removeAll(1);
  const bool flat = dimensionsOf(shape).size() == 1 && productOf(dimensions) == productOf(image);
  return (flat || dimensions == image) && channels <= 4 ? channels : 0;
}

template <class T>
T fromSample(stbi_us sample) {
  constexpr float kWhite = 65535;
  const float share = static_cast<float>(sample) / kWhite;
  if constexpr (std::is_same_v<T, quint16>) {
    return sample;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(sample >> 8);
  } else if constexpr (std::is_same_v<T, double>) {
    return sample / double{kWhite};
  } else {
    return T(share);
  }
}

/// An image's samples as its file has them.
struct StoredImage {
  std::unique_ptr<stbi_us[], void (*)(void*)> samples;
  qint64 height;
  qint64 width;
  qint64 channels;
};

template <class T>
QByteArray uprightScalarsOf(const StoredImage& image, const ImageOrientation& orientation) {
  QByteArray bytes(image.height * image.width * image.channels * qint64{sizeof(T)},
                   Qt::Uninitialized);
  auto* scalars = reinterpret_cast<T*>(bytes.data());
  const stbi_us* pixel = image.samples.get();
  for (qint64 y = 0; y < image.height; ++y) {
    const qint64 row = orientation.rowsReversed ? image.height - 1 - y : y;
    for (qint64 x = 0; x < image.width; ++x, pixel += image.channels) {
      const qint64 column = orientation.columnsReversed ? image.width - 1 - x : x;
      const qint64 place =
          orientation.transposed ? column * image.height + row : row * image.width + column;
      std::transform(pixel, pixel + image.channels, scalars + place * image.channels,
                     fromSample<T>);
    }
  }
  return bytes;
}

tl::unexpected<Problem> undecodable() {
  if (QByteArrayView(stbi_failure_reason()) == "outofmem")
    return machineProblem("needs more memory than this machine has free");
  return usageProblem(QString("cannot be decoded (%1)").arg(stbi_failure_reason()));
}

/// Its rows and columns, once it is upright.
Result<QList<qint64>> dimensionsOfImage(const QByteArray& encoded) {
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(encoded.constData()),
                            static_cast<int>(encoded.size()), &width, &height, nullptr) == 0 ||
      width < 1 || height < 1)
    return undecodable();
  if (exifOrientationOf(encoded).transposed) std::swap(width, height);
  return QList<qint64>{height, width};
}

/// Like a problem's message here, each of `changes` lacks the file's name at its start.
Result<QByteArray> readImage(QFile& file, const layout::Shape& shape, QStringList& changes) {
  if (file.size() > kMostImageFileBytes)
    return usageProblem("is larger than an image may be, which is 256 MiB");
  const QByteArray encoded = file.readAll();
  const auto* bytes = reinterpret_cast<const stbi_uc*>(encoded.constData());
  const auto size = static_cast<int>(encoded.size());
  const Result<QList<qint64>> dimensions = dimensionsOfImage(encoded);
  KERNELPAD_TRY(dimensions);
  const ImageOrientation orientation = exifOrientationOf(encoded);
  const qint64 rows = dimensions->first();
  const qint64 columns = dimensions->last();
  const auto channels = static_cast<int>(channelsFor(shape, rows, columns));
  if (channels == 0 || shape.element.scalar == layout::Scalar::Opaque) {
    return usageProblem(
        QString("is an image of %1 rows and %2 columns%3, which the buffer is not")
            .arg(rows)
            .arg(columns)
            .arg(orientation.transposed ? " once it is upright" : ""),
        QString("Declare it as uchar4 NAME[%1][%2], or as float for grey.").arg(rows).arg(columns));
  }
  int width = 0;
  int height = 0;
  int own = 0;
  const StoredImage image{
      {stbi_load_16_from_memory(bytes, size, &width, &height, &own, channels), stbi_image_free},
      height,
      width,
      channels};
  if (!image.samples) return undecodable();
  if (orientation != ImageOrientation())
    changes.append("was turned upright, as its EXIF data asks.");
  return withScalarType(shape.element, [&]<class T>(T /*type*/) {
    if (std::is_integral_v<T> && !std::is_same_v<T, quint16> &&
        stbi_is_16_bit_from_memory(bytes, size) != 0) {
      changes.append(
          "has 16 bits a sample, and was cut to 8. A buffer of unsigned short or float keeps them "
          "all.");
    }
    return uprightScalarsOf<T>(image, orientation);
  });
}

/// The one that the path names, or else the buffer's namesake, or else the only one.
Result<QString> chooseArray(const Archive& archive, const DataPath& path, const QString& buffer) {
  constexpr qsizetype kMostListed = 12;
  QString wanted = path.array.isEmpty() ? buffer : path.array;
  if (archive.contains(wanted)) return wanted;
  if (archive.isEmpty()) return usageProblem("holds no array");
  if (archive.size() == 1 && path.array.isEmpty()) return archive.firstKey();
  QStringList names = archive.keys();
  // Among a model's many tensors, the likely ones come first.
  std::ranges::stable_partition(
      names, [&](const QString& name) { return name.contains(wanted, Qt::CaseInsensitive); });
  QString list = names.mid(0, kMostListed).join(", ");
  if (names.size() > kMostListed)
    list += " and " + units::count(names.size() - kMostListed) + " more";
  return usageProblem(QString("has no array named %1. It has %2").arg(wanted, list),
                      QString("Choose one as in load(\"%1:%2\").")
                          .arg(QFileInfo(path.file).fileName(), names.first()));
}

/// An open file, with the array that was chosen of it.
class DataReader {
 public:
  Result<void> open(const QString& written, const QString& buffer) {
    const DataPath path(written);
    KERNELPAD_TRY(openToRead(file_, path.file));
    subject_ = QFileInfo(path.file).fileName();
    return inSentence(openArray(path, buffer));
  }

  Result<QList<qint64>> dimensions(qint64 components) {
    if (!array_) return inSentence(dimensionsOfImage(file_.read(kMostImageFileBytes)));
    QList<qint64> sizes = array_->dimensions;
    if (components > 1 && sizes.endsWith(components)) sizes.removeLast();
    return sizes;
  }

  Result<QByteArray> read(const layout::Shape& shape, const Members& members, QStringList* notes) {
    QStringList changes;
    Result<QByteArray> bytes = array_ ? bytesForBuffer(*array_, shape, members, changes)
                                      : readImage(file_, shape, changes);
    for (const QString& change : std::as_const(changes)) {
      const QString note = subject_ + ' ' + change;
      if (notes != nullptr && !notes->contains(note)) notes->append(note);
    }
    return inSentence(std::move(bytes));
  }

 private:
  template <class T>
  Result<T> inSentence(Result<T> result) const {
    if (!result) result.error().message = subject_ + ' ' + result.error().message + '.';
    return result;
  }

  Result<void> openArray(const DataPath& path, const QString& buffer) {
    const QByteArray start = file_.peek(9);
    const auto keep = [this](StoredArray array) { array_ = std::move(array); };
    if (start.startsWith(npy::kMagic)) return npy::open(file_).map(keep);
    // The length that safetensors starts with can look like any other file's first bytes.
    const bool tensors =
        start.sliced(std::min<qsizetype>(4, start.size())) == QByteArray("\0\0\0\0{", 5);
    if (!tensors && (start.startsWith("\x89PNG") || start.startsWith("\xFF\xD8"))) return {};
    if (!tensors && !start.startsWith("PK"))
      return usageProblem(start.isEmpty() ? "is empty"
                                          : "is not a .npy, .npz, safetensors, PNG or JPEG file");
    const Result<Archive> archive = tensors ? openSafetensors(file_) : openNpz(file_);
    KERNELPAD_TRY(archive);
    const Result<QString> name = chooseArray(*archive, path, buffer);
    KERNELPAD_TRY(name);
    subject_ += ':' + *name;
    return archive->value(*name)().map(keep);
  }

  QFile file_;
  QString subject_;
  /// Absent for an image.
  std::optional<StoredArray> array_;
};

}  // namespace

Result<QList<qint64>> dimensionsOfDataFile(const QString& path, const QString& bufferName,
                                           qint64 components) {
  DataReader reader;
  KERNELPAD_TRY(reader.open(path, bufferName));
  return reader.dimensions(components);
}

Result<QByteArray> loadDataFile(const QString& path, const ProgramStorage& storage,
                                const layout::Shape& shape, QStringList* notes) {
  DataReader reader;
  // A variable's name may have its namespaces.
  KERNELPAD_TRY(reader.open(path, storage.name.section(':', -1)));
  return reader.read(shape, storage.members, notes);
}

}  // namespace kernelpad
