#pragma once

#include <QHash>
#include <QSet>
#include <QThreadPool>

#include "ui/kit/delay.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

/// Keeps a draft of each document for as long as it has unsaved text.
class DraftKeeper : public QObject {
  Q_OBJECT

 public:
  DraftKeeper();
  ~DraftKeeper() override;

  /// `draft` is the one that the document was restored from, or null.
  void keep(Document& document, const std::shared_ptr<Draft>& draft);
  /// For a document that the user has chosen to close. Call it before the document is deleted.
  void release(const Document& document);

 signals:
  void failed(const QString& reason);

 private:
  void update(const Document* document);
  void writePending();

  QHash<const Document*, std::shared_ptr<Draft>> drafts_;
  QSet<const Document*> pending_;
  Delay delay_{300, [this] { writePending(); }};
  /// Only the writer's thread uses it.
  bool warned_ = false;
  /// Of one thread, so that writes keep their order and the disk never holds up typing.
  QThreadPool writer_;
};

}  // namespace kernelpad::ui
