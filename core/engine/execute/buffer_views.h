#pragma once

#include <map>

#include "core/engine/execute/buffer.h"
#include "core/engine/execute/plan.h"

namespace kernelpad {

/// A program's textures, surfaces and tensor maps, each over every buffer that it may show.
class BufferViews {
 public:
  /// Takes the tensor maps' sizes from the shapes kernel's records.
  void readSizes(const Program& program, Plan& plan);
  /// Puts their words into `table`, which program.h describes.
  Attempt<void> make(Device& device, const Program& program, const std::vector<Buffer>& buffers,
                     QByteArray& table);

  /// By places in Program::views and Program::storage.
  const View* over(qint64 view, qint64 storage) const { return made_.at({view, storage}).get(); }
  QList<const View*> all() const;

 private:
  Attempt<QByteArray> wordFor(Device& device, const ViewRequest& request,
                              std::unique_ptr<View>& view);

  /// One for each of Program::views, with no buffer yet.
  QList<ViewRequest> requests_;
  std::map<std::pair<qint64, qint64>, std::unique_ptr<View>> made_;
  /// The tensor maps in device memory.
  std::vector<std::unique_ptr<Allocation>> maps_;
};

}  // namespace kernelpad
