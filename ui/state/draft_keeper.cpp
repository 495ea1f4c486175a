#include "ui/state/draft_keeper.h"

namespace kernelpad::ui {

DraftKeeper::DraftKeeper() { writer_.setMaxThreadCount(1); }

DraftKeeper::~DraftKeeper() {
  writePending();
  writer_.waitForDone();
}

void DraftKeeper::keep(Document& document, const std::shared_ptr<Draft>& draft) {
  drafts_.insert(&document, draft ? draft : std::make_shared<Draft>());
  for (const auto change : {&Document::edited, &Document::savingStateChanged}) {
    connect(&document, change, this, [this, &document] { update(&document); });
  }
  update(&document);
}

void DraftKeeper::update(const Document* document) {
  pending_.insert(document);
  // Not restarted, or steady typing would put it off for ever.
  if (!delay_.isActive()) delay_.start();
}

void DraftKeeper::release(const Document& document) {
  document.disconnect(this);
  pending_.remove(&document);
  if (const std::shared_ptr<Draft> draft = drafts_.take(&document))
    writer_.start([draft] { draft->discard(); });
}

void DraftKeeper::writePending() {
  for (const Document* document : std::exchange(pending_, {})) {
    const std::shared_ptr<Draft> draft = drafts_.value(document);
    if (!document->hasUnsavedText()) {
      writer_.start([draft] { draft->discard(); });
      continue;
    }
    writer_.start([this, draft, contents = document->draft()] {
      const Result<void> written = draft->write(contents);
      if (std::exchange(warned_, !written) || written) return;
      emit failed("Unsaved text would not survive a crash. " + written.error().message);
    });
  }
}

}  // namespace kernelpad::ui
