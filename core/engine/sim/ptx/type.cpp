#include "core/engine/sim/ptx/type.h"

#include <utility>

namespace kernelpad::sim {

std::optional<Type> typeNamed(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {{"b32", {Bits, 32}},
                                                                 {"u32", kU32},
                                                                 {"s32", kS32},
                                                                 {"f32", kF32},
                                                                 {"b64", {Bits, 64}},
                                                                 {"u64", kU64},
                                                                 {"s64", {Signed, 64}},
                                                                 {"f64", kF64},
                                                                 {"pred", kPredicate},
                                                                 {"b16", {Bits, 16}},
                                                                 {"u16", {Unsigned, 16}},
                                                                 {"s16", {Signed, 16}},
                                                                 {"b8", {Bits, 8}},
                                                                 {"u8", {Unsigned, 8}},
                                                                 {"s8", {Signed, 8}},
                                                                 {"u4", {Unsigned, 4}},
                                                                 {"s4", {Signed, 4}},
                                                                 {"f16", kF16},
                                                                 {"f16x2", {Float, 16, 2}},
                                                                 {"bf16", {BrainFloat, 16}},
                                                                 {"tf32", {TensorFloat, 32}},
                                                                 {"bf16x2", {BrainFloat, 16, 2}},
                                                                 {"e4m3", {E4M3, 8}},
                                                                 {"e5m2", {E5M2, 8}},
                                                                 {"e4m3x2", {E4M3, 8, 2}},
                                                                 {"e5m2x2", {E5M2, 8, 2}}};
  for (const auto& [known, type] : kTypes)
    if (known == name) return type;
  return std::nullopt;
}

std::optional<Space> spaceNamed(std::string_view name) {
  using enum Space;
  static constexpr std::pair<std::string_view, Space> kSpaces[] = {
      {"global", Global},          {"const", Constant},        {"shared", Shared},
      {"shared::cta", Shared},     {"local", Local},           {"param", Parameter},
      {"param::entry", Parameter}, {"param::func", Parameter}, {"reg", Register},
      {"shared::cluster", Shared}};
  for (const auto& [known, space] : kSpaces)
    if (known == name) return space;
  return std::nullopt;
}

}  // namespace kernelpad::sim
