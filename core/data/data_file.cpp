#include "core/data/data_file.h"

#include <stb/stb_image.h>

#include <QFile>
#include <QFileInfo>

#include "core/base/files.h"
#include "core/data/npy.h"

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
  if constexpr (std::is_same_v<T, BrainFloat>) {
    return {static_cast<quint16>((std::bit_cast<quint32>(share) + 0x8000) >> 16)};
  } else if constexpr (std::is_same_v<T, quint16>) {
    return sample;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(sample >> 8);
  } else if constexpr (std::is_same_v<T, double>) {
    return sample / double{kWhite};
  } else {
    return T(share);
  }
}

Result<QByteArray> readImage(QFile& file, const layout::Shape& shape) {
  if (file.size() > kMostImageFileBytes)
    return usageProblem("is larger than an image may be, which is 256 MiB");
  const QByteArray encoded = file.readAll();
  const auto* bytes = reinterpret_cast<const stbi_uc*>(encoded.constData());
  const auto size = static_cast<int>(encoded.size());
  const auto damaged = [] {
    return usageProblem(QString("cannot be decoded (%1)").arg(stbi_failure_reason()));
  };
  int width = 0;
  int height = 0;
  int own = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, &own) == 0 || width < 1 || height < 1)
    return damaged();
  const auto channels = static_cast<int>(channelsFor(shape, height, width));
  if (channels == 0 || shape.element.scalar == layout::Scalar::Opaque) {
    return usageProblem(
        QString("is an image of %1 rows and %2 columns, which the buffer is not")
            .arg(height)
            .arg(width),
        QString("Declare it as uchar4 NAME[%1][%2], or as float for grey.").arg(height).arg(width));
  }
  const std::unique_ptr<stbi_us[], void (*)(void*)> samples(
      stbi_load_16_from_memory(bytes, size, &width, &height, &own, channels), stbi_image_free);
  if (!samples) return damaged();
  const qint64 count = qint64{height} * width * channels;
  return withScalarType(shape.element, [&]<class T>(T /*type*/) {
    QByteArray scalars(count * qint64{sizeof(T)}, Qt::Uninitialized);
    std::transform(samples.get(), samples.get() + count, reinterpret_cast<T*>(scalars.data()),
                   fromSample<T>);
    return scalars;
  });
}

Result<QByteArray> readByKind(QFile& file, const layout::Shape& shape) {
  const QByteArray start = file.peek(8);
  if (start.startsWith(npy::kMagic)) return npy::read(file, shape);
  if (start.startsWith("\x89PNG") || start.startsWith("\xFF\xD8")) return readImage(file, shape);
  if (start.startsWith("PK"))
    return usageProblem("is an archive, as .npz files are", "Save the one array with numpy.save.");
  return usageProblem(start.isEmpty() ? "is empty" : "is not a .npy, PNG or JPEG file");
}

}  // namespace

Result<QByteArray> loadDataFile(const QString& path, const layout::Shape& shape) {
  QFile file;
  KERNELPAD_TRY(openToRead(file, path));
  return readByKind(file, shape).map_error([&](Problem problem) {
    problem.message = QFileInfo(path).fileName() + ' ' + problem.message + '.';
    return problem;
  });
}

}  // namespace kernelpad
