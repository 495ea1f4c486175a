#include "core/data/exif.h"

#include <algorithm>

namespace kernelpad {
namespace {

/// As much of it as is there.
QByteArrayView partOf(QByteArrayView bytes, qint64 offset, qint64 length) {
  if (offset > bytes.size()) return {};
  return bytes.sliced(offset, std::clamp<qint64>(length, 0, bytes.size() - offset));
}

/// 0 past the end.
qint64 unsignedAt(QByteArrayView bytes, qint64 offset, int length, bool bigEndian = true) {
  if (offset + length > bytes.size()) return 0;
  qint64 value = 0;
  for (int at = 0; at < length; ++at)
    value = value << 8 | static_cast<quint8>(bytes[offset + (bigEndian ? at : length - 1 - at)]);
  return value;
}

QByteArrayView exifOfJpeg(QByteArrayView file) {
  constexpr qint64 kPadding = 0xFF;
  constexpr qint64 kApp1 = 0xE1;
  constexpr qint64 kStartOfScan = 0xDA;
  const QByteArrayView signature("Exif\0\0", 6);
  for (qint64 at = 2; unsignedAt(file, at, 1) == kPadding;) {
    const qint64 marker = unsignedAt(file, at + 1, 1);
    if (marker == kStartOfScan) break;
    const qint64 length = unsignedAt(file, at + 2, 2);
    const QByteArrayView body = partOf(file, at + 4, length - 2);
    if (marker == kApp1 && body.startsWith(signature)) return body.sliced(signature.size());
    at += marker == kPadding ? 1 : 2 + length;
  }
  return {};
}

QByteArrayView exifOfPng(QByteArrayView file) {
  // A chunk has its length, its name, its body and a checksum.
  for (qint64 at = 8; at < file.size(); at += 12 + unsignedAt(file, at, 4)) {
    if (partOf(file, at + 4, 4).startsWith("eXIf"))
      return partOf(file, at + 8, unsignedAt(file, at, 4));
  }
  return {};
}

}  // namespace

ImageOrientation exifOrientationOf(QByteArrayView file) {
  constexpr qint64 kOrientationTag = 0x112;
  constexpr qint64 kEntryBytes = 12;
  // By the tag's value, from 1.
  constexpr ImageOrientation kOrientations[] = {
      {false, false, false}, {false, false, true}, {false, true, true}, {false, true, false},
      {true, false, false},  {true, true, false},  {true, true, true},  {true, false, true}};
  const QByteArrayView exif = file.startsWith("\x89PNG") ? exifOfPng(file) : exifOfJpeg(file);
  const bool bigEndian = exif.startsWith("MM");
  const qint64 directory = unsignedAt(exif, 4, 4, bigEndian);
  for (qint64 entry = 0; entry < unsignedAt(exif, directory, 2, bigEndian); ++entry) {
    const qint64 at = directory + 2 + entry * kEntryBytes;
    if (unsignedAt(exif, at, 2, bigEndian) != kOrientationTag) continue;
    const qint64 value = unsignedAt(exif, at + 8, 2, bigEndian);
    if (value >= 1 && value <= std::ssize(kOrientations)) return kOrientations[value - 1];
  }
  return {};
}

}  // namespace kernelpad
