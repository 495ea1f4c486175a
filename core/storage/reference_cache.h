#pragma once

#include <QJsonObject>
#include <QTemporaryDir>

#include <memory>
#include <optional>

#include "core/base/problem.h"

/// What functions in Python have returned, kept on disk for all of the user's processes.
namespace kernelpad::reference_cache {

constexpr qint64 kMostBytes = qint64{4} << 30;
constexpr qsizetype kMostResults = 1000;

struct Entry {
  /// Of a .npy file. No other contents will ever have its name.
  QString path;
  /// The result's type, if that is less exact than the buffer's.
  QString coarseType;
};

/// In the user's cache. If that cannot be written, it is one that goes with this process.
QString folder();

/// From which a result can be moved into the cache.
Result<std::unique_ptr<QTemporaryDir>> makeWorkFolder();

/// Absent too if any of the files that it was worked out from has changed.
std::optional<Entry> find(const QByteArray& key);

/// Moves the entry's file in. `files` has the state of each path that it depends on, as
/// resources/python/run_reference.py writes it.
Result<Entry> add(const QByteArray& key, const Entry& entry, const QJsonObject& files);

/// Removes the results that were used longest ago, but none of `inUse`, until the limits hold.
void trim(const QStringList& inUse, qint64 mostBytes = kMostBytes);

}  // namespace kernelpad::reference_cache
