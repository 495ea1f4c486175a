#include "core/engine/runtime/program_views.h"

#include "core/engine/sim/memory/tensor_map.h"

namespace kernelpad::runtime {
namespace {

/// Why the driver would refuse it, or empty.
QString whyNoTensorMap(const wire::MakeTensorMap& request, const sim::TensorMap& map) {
  if (request.address % 16 != 0) return "the address is no multiple of 16";
  for (quint32 axis = 0; axis < request.rank; ++axis) {
    if (request.sizes[axis] < 1 || request.sizes[axis] > std::numeric_limits<quint32>::max())
      return "a size is 0, or too large";
    if (axis > 0 && request.strides[axis - 1] % 16 != 0)
      return "a stride is no multiple of 16 bytes";
  }
  if (map.isSound()) return {};
  return "each side of the box must be from 1 to 256, and its rows a multiple of 16 bytes that is "
         "no wider than the swizzle";
}

}  // namespace

wire::Error ProgramViews::makeImage(const Caller& caller, const wire::MakeImage& request,
                                    wire::Size& object) {
  constexpr wire::Size kLongestSide = wire::Size{1} << 28;
  constexpr std::array kScalars{layout::Scalar::Signed, layout::Scalar::Unsigned,
                                layout::Scalar::Float};
  constexpr std::array kModes{Addressing::Wrap, Addressing::Clamp, Addressing::Mirror,
                              Addressing::Border};
  const auto refuse = [&](const QString& clause) {
    return log_.refuse(caller, wire::Error::InvalidValue, clause);
  };
  const auto scalar = static_cast<size_t>(request.scalar);
  if (scalar >= kScalars.size() || !std::has_single_bit(request.scalarBytes) ||
      request.scalarBytes > 4 || !std::has_single_bit(request.components) ||
      request.components > 4 ||
      (kScalars[scalar] == layout::Scalar::Float && request.scalarBytes == 1))
    return refuse("an element must have 1, 2 or 4 channels of 8, 16 or 32 bits");
  const qint64 elementBytes = qint64{request.scalarBytes} * request.components;
  const ProgramBuffer* buffer = memory_.near(request.address);
  if (buffer == nullptr || buffer->freed)
    return refuse("its memory is not the device's, or is freed");
  if (request.width == 0 ||
      std::max({request.width, request.height, request.depth, request.layers}) > kLongestSide ||
      request.pitch < request.width * elementBytes || request.pitch > kLongestSide * 16)
    return refuse("its width is 0 or too large, or is more than its pitch, which counts bytes");
  const auto slices = std::max<wire::Size>(request.depth + request.layers, 1);
  const double rows =
      static_cast<double>(std::max<wire::Size>(request.height, 1)) * static_cast<double>(slices);
  const double reach = (rows - 1) * static_cast<double>(request.pitch) +
                       static_cast<double>(request.width * elementBytes);
  if (!buffer->holds(request.address, static_cast<wire::Size>(std::min(reach, 0x1p52))))
    return refuse("it is larger than " + buffer->name);

  QList<qint64> sizes;
  for (const wire::Size size : {request.depth, request.height, request.width})
    if (size > 0) sizes.append(static_cast<qint64>(size));
  const ViewRequest view{
      request.surface ? ViewKind::Surface : ViewKind::Texture,
      caller.argument(0).isEmpty() ? "of " + buffer->name : caller.argument(0),
      request.address,
      {{kScalars[scalar], request.scalarBytes, request.components, elementBytes}, extentsOf(sizes)},
      {.linear = request.filters,
       .normalized = request.normalized,
       .scaled = request.scaled,
       .onlyFetched = request.linearMemory}};
  // Far from any number that a variable which was never set is likely to hold.
  object = 0x7e0000 + ++generation_;
  sim::ImageLayout form{object, static_cast<qint64>(request.pitch),
                        static_cast<qint64>(request.layers), request.cube};
  for (size_t axis = 0; axis < form.addressing.size(); ++axis)
    form.addressing[axis] = kModes[request.addressing[axis] % kModes.size()];
  // A texture of one dimension is a single row, and CUDA's mode for its y must not blank that.
  if (request.height == 0) form.addressing[1] = form.addressing[0];
  images_.try_emplace(object, view, form);
  return wire::Error::None;
}

wire::Error ProgramViews::destroyImage(const Caller& caller, wire::Size object) {
  ++generation_;
  if (object == 0 || images_.erase(object) != 0) return wire::Error::None;
  return log_.refuse(caller, wire::Error::InvalidValue,
                     "the object was never created, or is destroyed");
}

void ProgramViews::destroyAll() {
  ++generation_;
  images_.clear();
}

wire::Error ProgramViews::makeTensorMap(const Caller& caller, const wire::MakeTensorMap& request,
                                        wire::TensorMapBytes& bytes) {
  // From the driver's numbers for the types to those of tensormap.replace. TF32 moves as FP32.
  constexpr std::array<quint32, 13> kTypes{0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, 7, 8};
  if (request.type >= kTypes.size() || request.swizzle > 3) {
    log_.add(Mistake::Unsupported, caller,
             "The simulator has no tensor maps of packed types, or with such a swizzle. Run the "
             "program on a GPU.");
    throw EndOfProgram{};
  }
  if (request.rank < 1 || request.rank > sim::TensorMap::kMostDimensions)
    return wire::Error::InvalidValue;
  sim::TensorMap map{.address = request.address,
                     .lastDimension = request.rank - 1,
                     .elementType = kTypes[request.type],
                     .swizzle = request.swizzle,
                     .box = request.box,
                     .strides = request.strides};
  std::ranges::transform(request.sizes, map.sizes.begin(),
                         [](wire::Size size) { return static_cast<quint32>(size); });
  if (const QString why = whyNoTensorMap(request, map); !why.isEmpty())
    return log_.refuse(caller, wire::Error::InvalidValue, why);
  bytes = std::bit_cast<wire::TensorMapBytes>(map);
  return wire::Error::None;
}

QList<const View*> ProgramViews::images() const {
  QList<const View*> all;
  for (const auto& [object, image] : images_) all.append(&image);
  return all;
}

}  // namespace kernelpad::runtime
