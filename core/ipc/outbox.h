#pragma once

#include <QFile>
#include <QHash>

#include <deque>

#include "core/base/files.h"
#include "core/ipc/protocol.h"

namespace kernelpad {

/// What is still to go over one connection, in order. Files go a piece at a time, as the connection
/// takes them, and only when they have changed.
class Outbox {
 public:
  void add(const protocol::Message& message) { items_.push_back({protocol::frame(message)}); }
  void addFile(const QString& path);
  /// Writes until `device` has enough waiting.
  void drainInto(QIODevice& device);

 private:
  struct Item {
    QByteArray frame;
    /// Set in place of the frame.
    QString path;
  };

  /// Of the file at the front. It stays open until its last piece.
  protocol::FilePiece nextPiece();

  std::deque<Item> items_;
  QFile file_;
  QHash<QString, FileStamp> sent_;
};

}  // namespace kernelpad
