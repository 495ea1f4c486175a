#include "core/engine/sim/machine/images.h"

#include "core/base/units.h"
#include "core/engine/sim/code/image_access.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/global_traffic.h"
#include "core/engine/sim/machine/traffic.h"
#include "core/engine/sim/plan/sampling.h"

namespace kernelpad::sim {
namespace {

QString imageTitle(const Image& image) {
  return (image.isSurface() ? "the surface " : "the texture ") + image.request().name;
}

ImageAccess::Form formOf(const Image& image) {
  if (image.layout().cube) return ImageAccess::Form::Cube;
  return image.layout().layers > 0 ? ImageAccess::Form::Layered : ImageAccess::Form::Plain;
}

void requireShape(const Step& step, const Image& image, ImageAccess access) {
  using enum ImageAccess::Form;
  // To a surface, the faces of a cube are layers.
  const ImageAccess::Form form = access.surface && formOf(image) == Cube ? Layered : formOf(image);
  constexpr std::array kForms{"has no layers", "is layered", "is a cube map"};
  if (form != access.form)
    step.fail(Fault::Kind::Other, firstLane(step.lanes),
              QString("uses %1, which %2, with a function for one that %3.")
                  .arg(imageTitle(image), kForms[static_cast<size_t>(form)],
                       kForms[static_cast<size_t>(access.form)]));
  if (form != Cube && image.rank() != access.rank)
    step.fail(Fault::Kind::Other, firstLane(step.lanes),
              QString("gives %1 for %2, which has %3.")
                  .arg(units::counted(access.rank, "coordinate"), imageTitle(image),
                       units::counted(image.rank(), "dimension")));
}

/// Ends the launch unless the object is one that the instruction can use.
const Image& imageOf(const Step& step, u64 object, ImageAccess access) {
  const int lane = firstLane(step.lanes);
  const QString kind = access.surface ? "surface" : "texture";
  for (const View* view : step.plan().views) {
    const auto* image = dynamic_cast<const Image*>(view);
    if (image == nullptr || image->object() != object) continue;
    if (image->isSurface() != access.surface)
      step.fail(Fault::Kind::Other, lane, "uses " + imageTitle(*image) + " as a " + kind + '.');
    if (access.kind != ImageAccess::Kind::Query) requireShape(step, *image, access);
    return *image;
  }
  const QString what = object == 0
                           ? "a null " + kind + " object"
                           : QString("0x%1, which is no %2 object").arg(object, 0, 16).arg(kind);
  step.fail(
      Fault::Kind::Other, lane,
      step.plan().inProgram
          ? "uses " + what + ". It was never created, or has been destroyed."
          : QString("uses %1. Make one with a //> %2 line, and pass its name.").arg(what, kind));
}

std::array<i64, 3> wholeCoordinates(const Step& step, int lane) {
  const auto at = [&](size_t axis) {
    return static_cast<i64>(kS32.extend(step.source(1 + axis)[lane]));
  };
  return {at(0), at(1), at(2)};
}

std::array<float, 3> realCoordinates(const Step& step, int lane) {
  const auto at = [&](size_t axis) {
    return std::bit_cast<float>(static_cast<u32>(step.source(1 + axis)[lane]));
  };
  return {at(0), at(1), at(2)};
}

class TextureFetch {
 public:
  TextureFetch(const Step& step, const Image& image, ImageAccess access)
      : step_(step), image_(image), element_(image.request().shape.element), access_(access) {}

  void run() {
    requireType();
    requireLinearMemory();
    for (const int lane : Lanes(step_.lanes)) taps_[lane] = tapsOf(lane);
    for (int tap = 0; tap < taps_[firstLane(step_.lanes)].count; ++tap) read(tap);
    for (int index = 0; index < 4; ++index) {
      const Operand result = step_.instruction.results[index];
      Row values;
      TaintRow taints;
      for (const int lane : Lanes(step_.lanes)) values[lane] = valueOf(lane, index, taints[lane]);
      step_.write(result, values);
      for (const int lane : Lanes(step_.lanes)) step_.frame.taints.set(result, lane, taints[lane]);
    }
  }

 private:
  bool gathers() const { return access_.kind == ImageAccess::Kind::Gather; }

  void requireType() const {
    const bool floats = yieldsFloats(image_);
    if (step_.instruction.mode.type.isFloat() == floats) return;
    step_.fail(Fault::Kind::Other, firstLane(step_.lanes),
               floats ? "fetches integers from " + imageTitle(image_) + ", which gives floats."
                      : "fetches floats from " + imageTitle(image_) + ", which gives integers. " +
                            (step_.plan().inProgram ? "cudaReadModeNormalizedFloat"
                                                    : "The option scaled") +
                            " turns those of 8 or 16 bits into floats.");
  }

  void requireLinearMemory() const {
    const bool whole = !step_.instruction.mode.from.isFloat();
    if (access_.rank != 1 || whole == readsLinearMemory(image_.request())) return;
    if (step_.plan().inProgram)
      step_.fail(Fault::Kind::Other, firstLane(step_.lanes),
                 "reads " + imageTitle(image_) +
                     " in the wrong way. tex1Dfetch is for linear memory, and tex1D for an array.");
    if (!whole)
      step_.fail(
          Fault::Kind::Other, firstLane(step_.lanes),
          "calls tex1D on " + imageTitle(image_) +
              ", which is made for tex1Dfetch. Give its texture line an option, such as clamp.");
    step_.fail(Fault::Kind::Other, firstLane(step_.lanes),
               "calls tex1Dfetch on " + imageTitle(image_) +
                   ", where a GPU gives only zeros. It needs a texture of its own, from a texture "
                   "line with no options.");
  }

  Taps tapsOf(int lane) const {
    if (access_.form == ImageAccess::Form::Cube)
      return tapsOnCube(image_, realCoordinates(step_, lane));
    if (access_.form == ImageAccess::Form::Plain) return tapsInFirstLayer(lane);
    return inLayer(image_, tapsInFirstLayer(lane), wholeCoordinates(step_, lane)[2]);
  }

  Taps tapsInFirstLayer(int lane) const {
    if (gathers()) return gatheredTaps(image_, realCoordinates(step_, lane));
    if (step_.instruction.mode.from.isFloat()) return tapsAt(image_, realCoordinates(step_, lane));
    std::array<i64, 3> place = wholeCoordinates(step_, lane);
    if (access_.form == ImageAccess::Form::Layered) place[2] = 0;
    return tapsAt(image_, place);
  }

  void read(int tap) {
    Row addresses{};
    Mask reading = 0;
    for (const int lane : Lanes(step_.lanes)) {
      addresses[lane] = taps_[lane].all[tap].address;
      if (addresses[lane] != 0) reading |= laneBit(lane);
    }
    if (reading == 0) return;
    const Step some = step_.with(reading);
    const auto bytes = static_cast<u32>(element_.bytes);
    Located located;
    locate(some, addresses, {Space::Global, bytes, bytes}, located);
    // A watcher is shown one access for each instruction.
    if (region_ == nullptr) countRead(some, located, bytes);
    readGlobal(some, located, bytes);
    region_ = located.pieces().front().region;
  }

  /// Adds to `taint` if nothing has written it.
  u64 scalarOf(int lane, int tap, int component, Taint& taint) const {
    const u64 start = taps_[lane].all[tap].address;
    if (start == 0) return 0;
    const auto bytes = static_cast<u32>(element_.scalarBytes);
    const u64 address = start + u64{bytes} * component;
    const u64 offset = address - region_->base;
    if (step_.plan().checked && taint.bits == 0) {
      taint = loadedTaint(step_, lane, address, &region_->states[offset], bytes);
      if (taint.bits != 0) taint.bits = lowBits(32);
    }
    return readBytes(&region_->data[offset], bytes);
  }

  u32 valueOf(int lane, int index, Taint& taint) const {
    const int component = gathers() ? access_.detail : index;
    if (component >= element_.components) return 0;
    const Taps& taps = taps_[lane];
    if (gathers()) return gatheredValue(image_, scalarOf(lane, index, component, taint));
    if (taps.count == 1) return fetchedValue(image_, scalarOf(lane, 0, component, taint));
    std::array<u64, 8> bits{};
    for (int tap = 0; tap < taps.count; ++tap) bits[tap] = scalarOf(lane, tap, component, taint);
    taint.origin.computed = true;
    return filteredValue(image_, taps, bits);
  }

  const Step& step_;
  const Image& image_;
  const kernelpad_layout::ElementType& element_;
  ImageAccess access_;
  std::array<Taps, kLanes> taps_;
  const Region* region_ = nullptr;
};

[[noreturn]] void failOutsideSurface(const Step& step, int lane, const Image& image) {
  const std::array<i64, 3> place = wholeCoordinates(step, lane);
  QStringList given;
  QStringList sizes;
  for (int axis = 0; axis < image.rank(); ++axis) {
    given.append(QString("%1 = %2").arg("xyz"[axis]).arg(place[axis]));
    sizes.append(QString::number(image.sizes()[axis] *
                                 (axis == 0 ? image.request().shape.element.bytes : 1)));
  }
  sizes.first() += " bytes";
  step.fail(Fault::Kind::OutOfBounds, lane,
            QString("goes outside %1, at %2. Its size is %3.")
                .arg(imageTitle(image), given.join(", "), sizes.join(" by ")));
}

void locateInSurface(const Step& step, const Image& image, ImageAccess access) {
  const i64 bytes = step.instruction.access.bytes;
  const i64 rowBytes = image.sizes()[0] * image.request().shape.element.bytes;
  const std::array<i64, 3> last{(rowBytes / bytes - 1) * bytes, image.sizes()[1] - 1,
                                std::max(image.sizes()[2], image.layout().layers) - 1};
  if (image.rank() > 1 && rowBytes % bytes != 0)
    throw Fatal{step.plan().faultAt(
        Fault::Kind::Unsupported,
        QString("The simulator does not support accesses of %1 bytes to %2, whose rows are no "
                "multiple of that. Run this kernel on a GPU.")
            .arg(QString::number(bytes), imageTitle(image)),
        step.site)};
  Row addresses{};
  Row inside{};
  for (const int lane : Lanes(step.lanes)) {
    const std::array<i64, 3> given = wholeCoordinates(step, lane);
    if (given[0] % bytes != 0)
      step.fail(Fault::Kind::Misaligned, lane,
                QString("gives x = %1 for an access of %2 bytes to %3. A surface's x counts bytes, "
                        "so multiply the column by %2.")
                    .arg(given[0])
                    .arg(bytes)
                    .arg(imageTitle(image)));
    std::array<i64, 3> place{};
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = std::max<i64>(0, std::min(given[axis], last[axis]));
    inside[lane] = place == given ? 1 : 0;
    if (last[0] < 0 || (place != given && access.detail == ImageAccess::Trap))
      failOutsideSurface(step, lane, image);
    addresses[lane] = image.rowAddress(place[1], place[2]) + place[0];
  }
  step.write(step.instruction.results[0], addresses);
  step.write(step.instruction.results[1], inside);
}

/// An axis that it lacks has the size 0, except that a texture of one dimension is a single row.
i64 sizeOfImage(const Image& image, int axis) {
  return axis < std::max(image.rank(), image.isSurface() ? 1 : 2) ? image.sizes()[axis] : 0;
}

}  // namespace

void accessImage(const Step& step) {
  const Instruction& instruction = step.instruction;
  const auto access = ImageAccess::unpacked(instruction.mode.variant);
  for (const Operand& source : instruction.sources)
    requireDefined(step, source, access.surface ? "to reach a surface" : "to reach a texture");
  if (access.kind != ImageAccess::Kind::Query) ++step.counts()[Counter::TextureRequests];
  for (Mask left = step.lanes; left != 0;) {
    const u64 object = step.source(0)[firstLane(left)];
    Mask alike = 0;
    for (const int lane : Lanes(left))
      if (step.source(0)[lane] == object) alike |= laneBit(lane);
    left &= ~alike;
    const Step some = step.with(alike);
    const Image& image = imageOf(some, object, access);
    if (access.kind == ImageAccess::Kind::Query)
      some.write(instruction.results[0], broadcast(sizeOfImage(image, access.detail)));
    else if (access.kind == ImageAccess::Kind::Locate)
      locateInSurface(some, image, access);
    else
      TextureFetch(some, image, access).run();
  }
}

}  // namespace kernelpad::sim
