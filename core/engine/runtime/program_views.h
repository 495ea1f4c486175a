#pragma once

#include "core/engine/runtime/program_memory.h"
#include "core/engine/sim/plan/image.h"

namespace kernelpad::runtime {

/// A program's textures, surfaces and tensor maps.
class ProgramViews {
 public:
  ProgramViews(ProgramLog& log, ProgramMemory& memory) : log_(log), memory_(memory) {}

  wire::Error makeImage(const Caller& caller, const wire::MakeImage& request, wire::Size& object);
  wire::Error destroyImage(const Caller& caller, wire::Size object);
  void destroyAll();
  wire::Error makeTensorMap(const Caller& caller, const wire::MakeTensorMap& request,
                            wire::TensorMapBytes& bytes);

  QList<const View*> images() const;
  /// Changes whenever an image is made or destroyed.
  wire::Size generation() const { return generation_; }

 private:
  ProgramLog& log_;
  ProgramMemory& memory_;
  /// By their objects.
  std::map<wire::Size, sim::Image> images_;
  wire::Size generation_ = 0;
};

}  // namespace kernelpad::runtime
