#include "tests/core/sim/hopper_forms.h"

#include <QRegularExpression>

#include <random>

#include "core/base/files.h"
#include "core/engine/compile/compiler.h"
#include "core/report/phrases.h"

namespace kernelpad::test {
namespace {

using layout::Scalar;

constexpr qint64 kHopperBufferBytes = 65536;
constexpr qint64 kHopperSharedBytes = 49152 + 1024;

ViewRequest mapOf(Scalar scalar, qint64 bytes, const QList<qint64>& sizes, QList<qint64> box,
                  qint64 swizzle = 0) {
  ViewRequest map{.kind = ViewKind::TensorMap, .box = std::move(box), .swizzleBytes = swizzle};
  map.shape = {{scalar, bytes, 1, bytes}, {sizes.size(), {}}};
  std::ranges::copy(sizes, map.shape.extents.sizes);
  return map;
}

void addTensorCases(QList<HopperCase>& cases) {
  // The coordinates run innermost first.
  const auto add = [&](const QString& name, const ViewRequest& map, std::array<int, 5> at,
                       int offset = 0) {
    int bytes = static_cast<int>(map.shape.element.bytes);
    for (const qint64 size : map.box) bytes *= static_cast<int>(size);
    const int rank = static_cast<int>(map.box.size());
    HopperCase form{.name = "load " + name, .symbol = "tensor_load", .map = map};
    form.numbers = {rank, bytes, offset, at[0], at[1], at[2], at[3], at[4]};
    cases.append(form);
    if (std::ranges::min(at) < 0) return;
    form.symbol = "tensor_store";
    for (int adds = 0; adds < (map.shape.element.bytes == 1 ? 1 : 2); ++adds) {
      form.name = (adds == 0 ? "store " : "add ") + name;
      form.numbers[1] = adds;
      cases.append(form);
    }
  };
  add("1d", mapOf(Scalar::Unsigned, 4, {200}, {64}), {160});
  add("1d ragged", mapOf(Scalar::Unsigned, 1, {203}, {64}), {160});
  add("1d ragged words", mapOf(Scalar::Unsigned, 4, {201}, {64}), {160});
  add("2d", mapOf(Scalar::Float, 4, {20, 24}, {8, 16}), {12, 15});
  add("2d before the start", mapOf(Scalar::Float, 4, {20, 24}, {8, 16}), {-4, -3});
  add("2d wholly outside", mapOf(Scalar::Float, 4, {20, 24}, {8, 16}), {0, -30});
  add("3d", mapOf(Scalar::Float, 2, {5, 6, 24}, {3, 4, 16}), {16, 3, 3});
  add("4d", mapOf(Scalar::Float, 8, {3, 4, 5, 6}, {2, 3, 2, 4}), {4, 1, 2, 1});
  add("5d", mapOf(Scalar::Signed, 4, {3, 2, 4, 3, 8}, {2, 2, 3, 2, 4}), {4, 2, 1, 0, 2});
  for (const int swizzle : {32, 64, 128}) {
    const QString name = QString("swizzle %1").arg(swizzle);
    const qint64 row = swizzle / 2;
    add(name, mapOf(Scalar::BrainFloat, 2, {22, 72}, {19, row}, swizzle), {16, 5});
    add(name + " at 384", mapOf(Scalar::Unsigned, 1, {20, 160}, {16, swizzle}, swizzle), {16, 1},
        384);
    add(name + " 3d", mapOf(Scalar::Unsigned, 1, {4, 5, 160}, {3, 3, swizzle}, swizzle), {0, 1, 1});
    add(name + " narrow", mapOf(Scalar::Unsigned, 1, {20, 160}, {16, swizzle / 2}, swizzle),
        {16, 1});
  }
  const HopperCase plain = *std::ranges::find(cases, "load 2d", &HopperCase::name);
  for (const int place : {1, 2}) {
    HopperCase& form = cases.emplace_back(plain);
    form.name = place == 1 ? "map in constant memory" : "map changed in global memory";
    form.numbers[0] += 8 * place;
    form.numbers[4] = 2;
  }
  HopperCase& reshaped = cases.emplace_back(plain);
  reshaped.name = "map with another box";
  reshaped.numbers = {8 * 4 + 2, 5 * 64, 0, 12, 2};
  HopperCase& multicast = cases.emplace_back(plain);
  multicast.name = "multicast";
  multicast.cluster = multicast.grid = {2, 1, 1};
}

void addTensorReductions(QList<HopperCase>& cases) {
  const QStringList all{"store", "add", "min", "max", "inc", "dec", "and", "or", "xor"};
  for (const auto& [scalar, bytes, names] :
       {std::tuple{Scalar::Unsigned, 4, "add min max inc dec and or xor"},
        {Scalar::Signed, 4, "add min max and or xor"},
        {Scalar::Unsigned, 8, "add min max and or xor"},
        {Scalar::Signed, 8, "min max"},
        {Scalar::Float, 2, "add min max"},
        {Scalar::BrainFloat, 2, "add min max"},
        {Scalar::Float, 4, "add"},
        {Scalar::Float, 8, "add"}}) {
    for (const QString& name : QString(names).split(' ')) {
      for (const auto& [numbers, kept, set] : {std::tuple{"any bits", ~0U, 0U},
                                               {"tiny", 0x80838403U, 0U},
                                               {"huge", 0xfff0fc00U, 0x7fe07800U},
                                               {"NaNs", ~0U, 0x7fe07800U}}) {
        const int kind = static_cast<int>(all.indexOf(name));
        cases.append(
            {.name = QString("%1 %2, %3").arg(name, scalarName(scalar, bytes), numbers),
             .symbol = "tensor_store",
             .numbers = {2, kind, 0, 0, 0, 0, static_cast<int>(set), static_cast<int>(kept)},
             .map = mapOf(scalar, bytes, {32, 128 / bytes}, {32, 128 / bytes})});
      }
    }
  }
}

/// One wgmma, as a kernel of its own.
struct ProductForm {
  /// Of D, A and B, with what else ends the instruction's name.
  QString types;
  int n = 8;
  bool inRegisters = false;
  /// The constants that follow scale-d.
  QString options;

  QByteArray symbol() const {
    return QString("wgmma_n%1_%2%3%4")
        .arg(n)
        .arg(types, inRegisters ? "_registers" : "", options)
        .replace('-', 'm')
        .replace(QRegularExpression("\\W+"), "_")
        .toLatin1();
  }

  QString code() const {
    const int count = types.startsWith("f16") ? n / 4 : n / 2;
    const int k = 32 / (types.contains("tf32") ? 4 : 1) / (types.endsWith("f16") ? 2 : 1);
    QStringList sums;
    QString loads;
    QString stores;
    for (int index = 0; index < count; ++index) {
      sums.append(QString("d%1").arg(index));
      loads += QString::asprintf("ld.shared.b32 d%d, [%%0 + %d];", index, 512 * (index % 16));
      stores += QString::asprintf("st.global.b32 [%%1 + %d], d%d;", 512 * index, index);
    }
    const QString product =
        QString("m64n%1k%2.%3 {%4}, ").arg(n).arg(k).arg(types, sums.join(", ")) +
        (inRegisters ? "{%5, %6, %7, %8}" : "%2") + ", %3, p" + options;
    return QString("KERNEL(%1) { PRODUCT(\"%2\", \"%3\", \"%4\") }\n")
        .arg(symbol(), loads, product, stores);
  }
};

/// N(0) and N(1) clear and set bits of the factors, and N(2) and N(3) of the sums. N(4) is scale-d.
/// N(5) and N(6) are the halves of A's descriptor, and N(7) is what B's start differs by.
constexpr const char* kProductPrelude = R"(
__device__ __noinline__ unsigned* fillShared(const unsigned* in, Numbers numbers) {
  unsigned* tiles = alignedShared();
  for (int k = T; k < 12288; k += 128) tiles[k] = k < 10240 ? in[k] & N(0) | N(1) : in[k] & N(2) | N(3);
  FENCE_PROXY();
  __syncthreads();
  return tiles;
}
#define PRODUCT(loads, product, stores) \
  const unsigned* tiles = fillShared(in, numbers); \
  const u64 a = (u64(N(6)) << 32 | N(5)) + (S(tiles) & 0x3ffff) / 16; \
  PTX("{ .reg .b32 d<128>; .reg .pred p; setp.ne.u32 p, %4, 0;" loads "wgmma.fence.sync.aligned;" \
      "wgmma.mma_async.sync.aligned." product "; wgmma.commit_group.sync.aligned;" \
      "wgmma.wait_group.sync.aligned 0;" stores "}" :: "r"(S(tiles + 10240 + T)), "l"(out + T), \
      "l"(a), "l"(a + N(7)), "r"(N(4)), "r"(tiles[T]), "r"(tiles[T + 128]), "r"(tiles[T + 256]), \
      "r"(tiles[T + 384]));
)";

struct ProductCases {
  QList<HopperCase> cases;
  QMap<QByteArray, QString> kernels;

  using Masks = std::array<quint32, 4>;
  struct Layout {
    int swizzle = 0;
    int start = 0;
    int baseOffset = 0;
  };

  void add(const ProductForm& form, Masks masks, const QString& remark = {},
           Layout layout = {0, 0, 0}, int keepsSums = 1) {
    kernels[form.symbol()] = form.code();
    const quint32 mode = layout.swizzle == 0 ? 0 : 9 - std::bit_width<quint32>(layout.swizzle);
    const auto bits = [](quint32 value) { return static_cast<int>(value); };
    cases.append(
        {.name = QString(form.symbol() + ' ' + remark).trimmed(),
         .symbol = form.symbol(),
         .threads = 128,
         .numbers = {bits(masks[0]), bits(masks[1]), bits(masks[2]), bits(masks[3]), keepsSums,
                     (2048 / 16 << 16) + layout.start / 16,
                     bits(mode << 30) + (layout.baseOffset << 17) + 1024 / 16, 3072 / 16}});
  }

  void addFloats(const QString& types, quint32 cleared, quint32 set) {
    const bool halves = types.startsWith("f16");
    const bool transposable = types.endsWith("f16");
    const Masks masks{cleared, set, halves ? 0xbfffbfff : 0x83ffffff, halves ? 0U : 0x3e000000};
    const QString plain = transposable ? ", 1, 1, 0, 0" : ", 1, 1";
    add({types, 8, false, plain}, masks);
    add({types, 8, false, plain}, masks, "from zero", {128}, 0);
    add({types, 8, false, plain}, {~0U, 0, ~0U, 0}, "any bits");
    add({types, 8, false, plain}, {transposable ? 0x84018401 : 0x88808881, 0, 0x80808001, 0},
        "tiny");
    add({types, 24, true, transposable ? ", -1, 1, 1" : ", -1, 1"}, masks, {}, {64});
    add({types, 8, false, transposable ? ", 1, -1, 0, 0" : ", 1, -1"}, masks, {}, {32});
  }

  ProductCases() {
    for (const QString sums : {"f32.", "f16."}) {
      addFloats(sums + "f16.f16", 0xbfffbfff, 0);
      for (const char* types : {"e4m3.e4m3", "e4m3.e5m2", "e5m2.e4m3", "e5m2.e5m2"})
        addFloats(sums + types, 0xbfbfbfbf, 0);
    }
    addFloats("f32.bf16.bf16", 0x83ff83ff, 0x3c003c00);
    addFloats("f32.tf32.tf32", 0x83ffffff, 0x3c000000);
    for (const QString types : {"s8.s8", "s8.u8", "u8.s8", "u8.u8"}) {
      add({"s32." + types}, {~0U, 0, ~0U, 0x7fff0000});
      add({"s32." + types + ".satfinite", 16, true}, {~0U, 0, ~0U, 0x7fff0000}, {}, {128});
    }
    const Masks masks{0xbfffbfff, 0, 0x83ffffff, 0x3e000000};
    add({"s32.s8.s8.satfinite", 48}, {~0U, 0, 0x8000ffff, 0}, {}, {32});
    add({"s32.s8.u8.satfinite", 8}, {~0U, 0, 0x8000ffff, 0x80000000}, "near the least", {64});
    add({"s32.u8.u8.satfinite", 8}, {~0U, 0, 0x7fffffff, 0x7ff80000}, "near the most", {64});
    add({"f32.bf16.bf16", 64, false, ", 1, 1, 1, 1"}, {0x83ff83ff, 0x3c003c00, masks[2], masks[3]},
        {}, {128});
    add({"f16.f16.f16", 64, false, ", 1, 1, 1, 0"}, {masks[0], 0, masks[0], 0}, {}, {64});
    for (int n = 16; n <= 256; n += 8)
      add({"f32.f16.f16", n, false, ", 1, 1, 0, 0"}, masks, {}, {128});
    for (const int swizzle : {0, 32, 64, 128}) {
      const QString name = QString("swizzle %1").arg(swizzle);
      for (const char* options : {", 1, 1, 0, 0", ", 1, 1, 1, 0", ", -1, -1, 0, 1", ", 1, 1, 1, 1"})
        add({"f32.f16.f16", 72, false, options}, masks, name, {swizzle});
      for (const char* options : {", 1, 1, 0, 0", ", 1, 1, 1, 1"}) {
        const ProductForm form{"f32.f16.f16", 8, false, options};
        add(form, masks, name + " at 32", {swizzle, 32});
        add(form, masks, name + " at 384", {swizzle, 384});
        add(form, masks, name + " at 384 with a base offset", {swizzle, 384, 3});
      }
    }
  }
};

const ProductCases& productCases() {
  static const ProductCases all;
  return all;
}

QByteArray hopperInput() {
  std::mt19937 random(9);
  QByteArray input;
  while (input.size() < kHopperBufferBytes) input += bytesOf(static_cast<quint32>(random()));
  return input;
}

Attempt<DirectOutcome> tryHopperCase(Device& device, Module& module, const HopperCase& form,
                                     const std::function<void(const Workload&, DeviceSpan)>& use) {
  static const QByteArray kInput = hopperInput();
  const auto input = device.allocate({kHopperBufferBytes, "in", 4});
  const auto output = device.allocate({kHopperBufferBytes, "out", 4});
  KERNELPAD_TRY(input);
  KERNELPAD_TRY(output);
  const DeviceAddress in = (*input)->span().address;
  const DeviceAddress out = (*output)->span().address;
  KERNELPAD_TRY(device.upload(in, kInput));
  KERNELPAD_TRY(device.upload(out, QByteArray(kHopperBufferBytes, '\0')));
  Launch launch{&module,
                form.symbol,
                form.grid,
                {form.threads, 1, 1},
                kHopperSharedBytes,
                argumentsOf(in, out, form.numbers, std::array<char, 128>{})};
  launch.cluster = form.cluster;
  launch.cooperative = form.cooperative;
  launch.seed = form.seed;
  if (std::optional<ViewRequest> request = form.map) {
    request->address = form.symbol == "tensor_store" ? out : in;
    const auto view = device.makeView(*request);
    const auto constant = module.variable("constantMap");
    KERNELPAD_TRY(view);
    KERNELPAD_TRY(constant);
    launch.arguments.last().bytes = (*view)->handle();
    KERNELPAD_TRY(device.upload(constant->address, (*view)->handle()));
  }
  DirectOutcome outcome;
  if (use)
    use({{launch}}, (*output)->span());
  else
    outcome.observation = device.observe({{launch}}, {.limitSeconds = 120});
  outcome.memory = device.download((*output)->span()).value_or(QByteArray());
  while (outcome.memory.endsWith('\0')) outcome.memory.chop(1);
  return outcome;
}

}  // namespace

QList<HopperCase> hopperCases() {
  const Extent pair{2, 1, 1};
  const ViewRequest tiles = mapOf(Scalar::Signed, 1, {64, 384}, {32, 64}, 64);
  QList<HopperCase> cases{
      {.name = "grid sync",
       .symbol = "grid_sync",
       .grid = {7, 1, 1},
       .threads = 64,
       .cooperative = true},
      {"grid sync of clusters", "grid_sync", {6, 1, 1}, 64, {}, pair, true},
      {"no cluster", "cluster_registers", {3, 2, 1}, 1},
      {"cluster registers", "cluster_registers", {4, 6, 2}, 1, {}, Extent{2, 2, 2}},
      {"cluster of three", "cluster_registers", {2, 6, 1}, 1, {}, Extent{1, 3, 1}},
      {"distributed memory", "distributed_memory", {8, 1, 1}, 128},
      {"barrier states", "barrier_states", {1, 1, 1}, 1},
      {"copies between blocks", "copies_between_blocks", {4, 1, 1}, 128, {}, pair},
      {"updates between blocks", "updates_between_blocks", pair, 32, {}, pair},
      {"cuda::barrier", "library_barrier", {3, 1, 1}, 128},
      {"cuda::pipeline", "library_pipeline", {3, 1, 1}, 128},
      {"warp forms", "warp_forms"},
      {"exchange", "exchange", {4, 1, 1}, 64, {}, pair},
      {"pipeline", "pipeline", {2, 1, 1}, 384, {}, {}, false, tiles},
      {"pipeline of two", "pipeline", {6, 1, 1}, 384, {}, pair, false, tiles}};
  for (const auto& [numbers, mask] : {std::pair{"finite numbers", 0xbfffbfffU},
                                      {"tiny numbers", 0x80838403U},
                                      {"any bits", ~0U}}) {
    const QString of = QString(" of ") + numbers;
    cases.append(
        {"bulk reductions" + of, "bulk_reductions", {1, 1, 1}, 64, {static_cast<int>(mask)}});
    cases.append(
        {"vector atomics" + of, "vector_atomics", {1, 1, 1}, 32, {static_cast<int>(mask)}});
  }
  addTensorCases(cases);
  addTensorReductions(cases);
  return cases + productCases().cases;
}

HopperCase hopperCase(const QString& name) {
  const QList<HopperCase> cases = hopperCases();
  return cases.value(std::ranges::find(cases, name, &HopperCase::name) - cases.begin());
}

QString hopperSource() {
  return resource("data/hopper/hopper.cuh") + resource("data/hopper/forms.cu") +
         resource("data/hopper/mistakes.cu");
}

const Compilation& compiledHopperSource(bool secondPass) {
  static Compiler compiler;
  static std::map<bool, Compilation> compiled;
  if (!compiled.contains(secondPass)) {
    const QString products = kProductPrelude + productCases().kernels.values().join(QString());
    const Compilation compilation =
        compiler.compile({.name = "hopper.cu",
                          .text = hopperSource() + (secondPass ? "" : products),
                          .target = "compute_90a",
                          .secondPass = secondPass});
    for (const Diagnostic& diagnostic :
         compilation.ok() ? QList<Diagnostic>() : compilation.diagnostics)
      qWarning("%s", qPrintable(phrases::diagnostic(diagnostic)));
    compiled[secondPass] = compilation;
  }
  return compiled[secondPass];
}

DirectOutcome runHopperCase(Device& device, Module& module, const HopperCase& form,
                            const std::function<void(const Workload&, DeviceSpan)>& use) {
  const Attempt<DirectOutcome> outcome = tryHopperCase(device, module, form, use);
  return outcome ? *outcome : DirectOutcome{.observation = {.faults = {outcome.error()}}};
}

}  // namespace kernelpad::test
