#include <QRegularExpression>
#include <QTest>

#include <random>

#include "core/engine/sim/sim_device.h"
#include "core/model/program.h"
#include "tests/core/sim/instruction_forms.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

using layout::Scalar;

/// One instruction that each thread runs once. It has the words %x, %y, %z and %w, and the four
/// results %a to %d, which start as random words.
struct ImageTrial {
  QString instruction;
  ViewKind kind = ViewKind::Texture;
  int rank = 2;
  layout::ElementType element{Scalar::Float, 4, 4, 16};
  TextureOptions options;
  /// Width, height and depth.
  std::array<qint64, 3> sizes{13, 6, 5};

  /// Of a surface's access, which need not be of one element.
  qint64 accessBytes() const {
    static const QRegularExpression kType(R"(d(?:\.v(\d))?\.[bus](\d+))");
    const auto type = kType.match(instruction);
    return qint64{std::max(type.captured(1).toInt(), 1)} *
           std::max(type.captured(2).toInt() / 8, 1);
  }

  QString name() const {
    return QString("%1 of %2 x%3, options %4%5%6%7, rank %8")
               .arg(instruction.section(' ', 0, 0), scalarName(element.scalar, element.scalarBytes))
               .arg(element.components)
               .arg(options.linear)
               .arg(static_cast<int>(options.addressing))
               .arg(options.normalized)
               .arg(options.scaled)
               .arg(rank) +
           (options.onlyFetched ? ", in linear memory" : "");
  }
};

namespace {

constexpr qint64 kTrialThreads = 128;

layout::ElementType vectorOf(Scalar scalar, qint64 bytes, qint64 components) {
  return {scalar, bytes, components, bytes * components};
}

QString placeInImage(int rank) {
  return QStringList{"[%t, {%x}]", "[%t, {%x, %y}]", "[%t, {%x, %y, %z, %z}]"}[rank - 1];
}

QString fetchOf(int rank, const char* types, const char* form = "tex") {
  return QString("%1.%2d.v4.%3 ").arg(form).arg(rank).arg(types) + "{%a, %b, %c, %d}, " +
         placeInImage(rank);
}

void addTextureTrials(QList<ImageTrial>& trials, int rank) {
  using enum Addressing;
  const auto add = [&](const QString& instruction, layout::ElementType element,
                       TextureOptions options) {
    trials.append({instruction, ViewKind::Texture, rank, element, options});
  };
  const layout::ElementType floats = vectorOf(Scalar::Float, 4, 4);
  const QString plain = fetchOf(rank, "f32.f32");
  for (const bool linear : {false, true}) {
    for (const auto& [addressing, normalized] : {std::pair{Clamp, false},
                                                 {Border, false},
                                                 {Clamp, true},
                                                 {Border, true},
                                                 {Wrap, true},
                                                 {Mirror, true}}) {
      add(plain, floats, {linear, addressing, normalized});
      if (rank == 2)
        add(fetchOf(2, "f32.f32", linear ? "tld4.r" : "tld4.b"), floats,
            {linear, addressing, normalized});
    }
    for (const qint64 components : {1, 2, 4})
      add(plain, vectorOf(Scalar::Float, 2, components), {linear});
    for (const qint64 components : {1, 2})
      add(plain, vectorOf(Scalar::Float, 4, components), {linear, Border});
    for (const Scalar scalar : {Scalar::Signed, Scalar::Unsigned})
      for (const qint64 bytes : {1, 2})
        add(plain, vectorOf(scalar, bytes, 4), {.linear = linear, .scaled = true});
  }
  for (const qint64 bytes : {1, 2, 4}) {
    add(fetchOf(rank, "s32.f32"), vectorOf(Scalar::Signed, bytes, bytes), {});
    add(fetchOf(rank, "u32.f32"), vectorOf(Scalar::Unsigned, bytes, 4 / bytes), {false, Border});
  }

  add(fetchOf(rank, "f32.f32", "tex.level") + ", 0f00000000", floats, {true});
  add("txq.width.b32 %a, [%t]; txq.height.b32 %b, [%t]; txq.depth.b32 %c, [%t]", floats, {});
  add(fetchOf(rank, "f32.f32", "tex.base"), floats, {true});
  const QString slope = QStringList{", {%w}", ", {%w, %w}", ", {%w, %w, %w, %w}"}[rank - 1];
  add(fetchOf(rank, "f32.f32", "tex.grad") + slope + slope, floats, {true});
  for (const Addressing addressing : {Border, Wrap, Mirror}) {
    add(plain, vectorOf(Scalar::Unsigned, 1, 4), {true, addressing, true, true});
    add(plain, vectorOf(Scalar::Float, 2, 2), {true, addressing, true});
  }
}

/// With whole coordinates. In one dimension that is tex1Dfetch, which needs linear memory.
void addWholeFetchTrials(QList<ImageTrial>& trials, int rank) {
  using enum Addressing;
  const auto add = [&](const char* types, layout::ElementType element, TextureOptions options) {
    options.onlyFetched = rank == 1;
    trials.append({fetchOf(rank, types), ViewKind::Texture, rank, element, options});
  };
  for (const qint64 components : {1, 2, 4}) {
    add("f32.s32", vectorOf(Scalar::Float, 4, components), {});
    add("f32.s32", vectorOf(Scalar::Float, 2, components), {false, Border});
    add("s32.s32", vectorOf(Scalar::Signed, components, components), {});
    add("u32.s32", vectorOf(Scalar::Unsigned, components, 2), {});
    for (const Scalar scalar : {Scalar::Signed, Scalar::Unsigned})
      add("f32.s32", vectorOf(scalar, 1 + components % 2, components), {.scaled = true});
  }
  if (rank == 1) return;
  add("f32.s32", vectorOf(Scalar::Float, 4, 4), {true});
  add("f32.s32", vectorOf(Scalar::Signed, 1, 4), {.linear = true, .scaled = true});
  for (const Addressing addressing : {Border, Wrap, Mirror})
    add("f32.s32", vectorOf(Scalar::Float, 4, 4), {true, addressing, true});
}

void addGatherTrials(QList<ImageTrial>& trials) {
  const auto add = [&](const char* types, const char* form, layout::ElementType element,
                       bool scaled = false) {
    trials.append({fetchOf(2, types, form), ViewKind::Texture, 2, element, {.scaled = scaled}});
  };
  add("s32.f32", "tld4.r", vectorOf(Scalar::Signed, 2, 2));
  add("u32.f32", "tld4.g", vectorOf(Scalar::Unsigned, 1, 4));
  add("f32.f32", "tld4.a", vectorOf(Scalar::Float, 2, 4));
  add("f32.f32", "tld4.a", vectorOf(Scalar::Float, 4, 1));
  for (const Scalar scalar : {Scalar::Signed, Scalar::Unsigned})
    for (const qint64 bytes : {1, 2}) add("f32.f32", "tld4.g", vectorOf(scalar, bytes, 2), true);
}

void addSurfaceTrials(QList<ImageTrial>& trials, int rank) {
  const QString place = placeInImage(rank);
  for (const char* outside : {"trap", "clamp", "zero"}) {
    const auto add = [&](const QString& opcode, const QString& type, const QString& operands,
                         layout::ElementType element) {
      trials.append({QString("%1.%2d.%3.%4 ").arg(opcode).arg(rank).arg(type, outside) + operands,
                     ViewKind::Surface, rank, element});
      if (rank > 1 && trials.last().accessBytes() > element.bytes) trials.last().sizes[0] = 14;
    };
    for (const auto& [type, values, element] :
         {std::tuple{"b8", "{%h}", vectorOf(Scalar::Unsigned, 1, 1)},
          {"b16", "{%h}", vectorOf(Scalar::Float, 2, 1)},
          {"v4.b8", "{%h, %i, %j, %k}", vectorOf(Scalar::Unsigned, 1, 4)},
          {"v2.b8", "{%h, %i}", vectorOf(Scalar::Unsigned, 1, 2)},
          {"v2.b16", "{%h, %i}", vectorOf(Scalar::Signed, 2, 2)},
          {"v4.b16", "{%h, %i, %j, %k}", vectorOf(Scalar::Float, 2, 4)},
          {"b64", "{%l}", vectorOf(Scalar::Signed, 4, 2)},
          {"v2.b64", "{%l, %m}", vectorOf(Scalar::Signed, 4, 4)},
          {"b32", "{%a}", vectorOf(Scalar::Float, 4, 4)},
          {"v2.b32", "{%a, %b}", vectorOf(Scalar::Float, 4, 1)},
          {"b32", "{%a}", vectorOf(Scalar::Float, 4, 1)},
          {"v2.b32", "{%a, %b}", vectorOf(Scalar::Signed, 4, 2)},
          {"v4.b32", "{%a, %b, %c, %d}", vectorOf(Scalar::Float, 4, 4)}}) {
      add("suld.b", type, values + (", " + place), element);
      add("sust.b", type, place + ", " + values, element);
    }
    for (const auto& [update, type] : {std::pair{"add", "u32"},
                                       {"min", "s32"},
                                       {"max", "u32"},
                                       {"and", "b32"},
                                       {"or", "b32"},
                                       {"add", "s32"},
                                       {"min", "u32"},
                                       {"max", "s32"}})
      add(QString("sured.b.") + update, type, place + ", %a", vectorOf(Scalar::Unsigned, 4, 1));
    for (const auto& [update, type] :
         {std::pair{"add", "u64"}, {"min", "u64"}, {"max", "u64"}, {"min", "s64"}, {"max", "s64"}})
      add(QString("sured.b.") + update, type, place + ", %l", vectorOf(Scalar::Unsigned, 4, 2));
  }
  trials.append({"suq.width.b32 %a, [%t]; suq.height.b32 %b, [%t]; suq.depth.b32 %c, [%t]",
                 ViewKind::Surface, rank});
}

QByteArray kernelAround(const QString& instruction) {
  const bool wide = instruction.contains("%l");
  return R"(.version 8.4
.target sm_90
.address_size 64
.visible .entry k(.param .u64 in, .param .u64 out, .param .u64 object) {
.reg .b64 from, to, %t, %l, %m; .reg .b32 index, %x, %y, %z, %w, %a, %b, %c, %d; .reg .b16 %h, %i, %j, %k;
ld.param.u64 from, [in]; ld.param.u64 to, [out]; ld.param.u64 %t, [object];
mov.u32 index, %tid.x; mad.wide.u32 from, index, 32, from; mad.wide.u32 to, index, 32, to;
ld.v4.b32 {%x, %y, %z, %w}, [from]; ld.v4.b32 {%a, %b, %c, %d}, [from + 16];
mov.b32 {%h, %i}, %a; mov.b32 {%j, %k}, %b; mov.b64 %l, {%a, %b}; mov.b64 %m, {%c, %d};
)" + instruction.toLatin1() +
         (wide ? "; mov.b64 {%a, %b}, %l; mov.b64 {%c, %d}, %m" : "") +
         ";\nst.v4.b32 [to], {%a, %b, %c, %d}; st.v4.b16 [to + 16], {%h, %i, %j, %k};\n}\n";
}

QByteArray randomElements(const layout::Shape& shape, std::mt19937_64& random) {
  const layout::ElementType& type = shape.element;
  QByteArray bytes;
  for (qint64 left = productOf(scalarDimensionsOf(shape)); left > 0; --left) {
    const double real = std::ldexp(static_cast<double>(static_cast<qint64>(random())), -60);
    const quint64 bits = isInteger(type.scalar)
                             ? random()
                             : realBits(real / static_cast<double>(1 << random() % 12), type.scalar,
                                        type.scalarBytes);
    bytes += bytesOf(bits).first(type.scalarBytes);
  }
  return bytes;
}

quint32 randomCoordinate(const ImageTrial& trial, qint64 thread, int axis,
                         std::mt19937_64& random) {
  const bool inside = trial.instruction.contains(".trap");
  // A quarter lie on the edges and the middles of elements.
  const double fraction = static_cast<double>(random() >> (thread % 4 == 0 ? 63 : 40)) *
                          (thread % 4 == 0 ? 0.5 : 0x1p-24);
  const qint64 size = trial.sizes[axis];
  const qint64 margin = inside ? 0 : thread % 3 * thread % 5 * 2;
  const qint64 index = static_cast<qint64>(random() % (size + 2 * margin)) - margin;
  if (trial.kind == ViewKind::Surface && axis == 0) {
    const qint64 width = trial.accessBytes();
    const qint64 byte = index * trial.element.bytes / width * width;
    // A wide access must not straddle the end of a row.
    return static_cast<quint32>(inside && byte + width > size * trial.element.bytes ? 0 : byte);
  }
  if (trial.kind == ViewKind::Surface || trial.instruction.contains(".s32 {"))
    return static_cast<quint32>(index);
  const double scale = trial.options.normalized ? static_cast<double>(size) : 1;
  return std::bit_cast<quint32>(
      static_cast<float>((static_cast<double>(index) + fraction) / scale));
}

QByteArray randomOperands(const ImageTrial& trial, std::mt19937_64& random) {
  QByteArray bytes;
  for (qint64 thread = 0; thread < kTrialThreads; ++thread) {
    std::array<quint32, 8> words{};
    for (int axis = 0; axis < trial.rank; ++axis)
      words[axis] = randomCoordinate(trial, thread, axis, random);
    // Stores that meet write the same, so that their order does not matter.
    std::mt19937_64 same(1);
    for (int at = 4; at < 8; ++at)
      words[at] = static_cast<quint32>(trial.instruction.startsWith("sust") ? same() : random());
    bytes += bytesOf(words);
  }
  return bytes;
}

/// The threads' results, and then what a surface holds.
Attempt<QByteArray> runTrial(Device& device, const ImageTrial& trial) {
  std::mt19937_64 random(7);
  const layout::Shape shape{trial.element,
                            extentsOf({trial.sizes.rend() - trial.rank, trial.sizes.rend()})};
  const QByteArray elements = randomElements(shape, random);
  const QByteArray operands = randomOperands(trial, random);
  const auto module = device.load(kernelAround(trial.instruction), {});
  KERNELPAD_TRY(module);
  std::vector<std::unique_ptr<Allocation>> memory;
  for (const QByteArray& bytes : {elements, operands, QByteArray(operands.size(), '\0')}) {
    auto made = device.allocate({bytes.size(), "image"});
    KERNELPAD_TRY(made);
    KERNELPAD_TRY(device.upload((*made)->span().address, bytes));
    memory.push_back(std::move(*made));
  }
  const auto view =
      device.makeView({trial.kind, "t", memory[0]->span().address, shape, trial.options});
  KERNELPAD_TRY(view);
  Launch launch{module->get(),
                "k",
                {1},
                {kTrialThreads},
                0,
                argumentsOf(memory[1]->span().address, memory[2]->span().address,
                            fromBytes<quint64>((*view)->handle()))};
  // Only for a launch of the user's does a GPU copy a surface back to its buffer.
  const ProgramLaunch line;
  launch.declared = &line;
  launch.views = {view->get()};
  launch.allowedRaces = {"image"};
  const Observation observation = device.observe({{launch}}, {});
  if (!observation.faults.isEmpty()) return tl::unexpected(observation.faults.first());
  return device.download(memory[2]->span()).map([&](const QByteArray& results) {
    return results +
           (trial.kind == ViewKind::Surface ? device.download(memory[0]->span()).value_or("") : "");
  });
}

/// A product of small whole numbers and halves, whose sums are exact in any order.
Attempt<QByteArray> runFp8Product(Device& device, const QString& opcode) {
  const QStringList words = opcode.split('.');
  const bool deep = opcode.contains("k32");
  const QString sums = words.last() == "f32" ? "{c0, c1, c2, c3}" : "{c0, c1}";
  const auto module =
      device.load(QString(R"(.version 8.7
.target sm_90
.address_size 64
.visible .entry k(.param .u64 in, .param .u64 out) {
.reg .b64 from, to; .reg .b32 index, a<4>, b<2>, c<4>;
ld.param.u64 from, [in]; ld.param.u64 to, [out];
mov.u32 index, %tid.x; mad.wide.u32 from, index, 48, from; mad.wide.u32 to, index, 16, to;
ld.v4.b32 {a0, a1, a2, a3}, [from]; ld.v2.b32 {b0, b1}, [from + 16]; ld.v4.b32 {c0, c1, c2, c3}, [from + 32];
%1 %2, %3, %2;
st.v4.b32 [to], {c0, c1, c2, c3};
})")
                      .arg(opcode, sums, deep ? "{a0, a1, a2, a3}, {b0, b1}" : "{a0, a1}, {b0}")
                      .toLatin1(),
                  {});
  KERNELPAD_TRY(module);
  std::mt19937_64 random(7);
  QByteArray input;
  const auto add = [&](qint64 bytes, const QString& type) {
    const qint64 each = type == "f32" ? 4 : 1 + static_cast<int>(type == "f16");
    const Scalar fp8 = type == "e4m3" ? Scalar::FloatE4M3 : Scalar::FloatE5M2;
    for (; bytes > 0; bytes -= each)
      input += bytesOf(realBits(static_cast<double>(random() % 15) / 2 - 3.5,
                                each == 1 ? fp8 : Scalar::Float, each))
                   .first(each);
  };
  for (int lane = 0; lane < 32; ++lane)
    for (const QString& type : words.last(3)) add(16, type);
  const DirectOutcome outcome =
      launchOn(device, **module, {"k", {1}, {32}, 0, input, qint64{32} * 16});
  if (!outcome.observation.faults.isEmpty()) return fault(Fault::Kind::Other, outcome.faults());
  return outcome.memory;
}

}  // namespace

/// Textures, surfaces and fp8 give in the simulator, bit for bit, what they give on a GPU.
class TextureAndFp8Test : public QObject {
  Q_OBJECT

  static constexpr const char* kRecording = "textures_and_fp8.z";

  using Trial = std::function<Attempt<QByteArray>(Device&)>;
  using Difference = std::function<QString(const QByteArray& gpu, const QByteArray& simulator)>;

  static QString firstDifference(const QByteArray& gpu, const QByteArray& simulator) {
    if (gpu == simulator) return {};
    const qsizetype at = (std::ranges::mismatch(gpu, simulator).in1 - gpu.begin()) / 4 * 4;
    return QString("at byte %1 the GPU gives %2, and the simulator %3")
        .arg(QString::number(at), gpu.mid(at, 4).toHex(), simulator.mid(at, 4).toHex());
  }

  /// With the GPU if there is one, and else with the recording.
  void compare(const QString& name, const Trial& trial,
               const Difference& difference = firstDifference) {
    Device* gpu = gpuFrom(90);
    const Attempt<QByteArray> real =
        gpu != nullptr ? trial(*gpu) : recorded_.value(name).toByteArray();
    if (gpu != nullptr && real) fresh_[name] = *real;
    const Attempt<QByteArray> simulated = trial(*simulator_);
    const QString found = real && simulated ? difference(*real, *simulated)
                                            : (real ? simulated : real).error().message;
    if (found.isEmpty()) return;
    qWarning("%s: %s", qPrintable(name), qPrintable(found));
    ++differences_;
  }

  std::unique_ptr<Device> simulator_ = makeSimulator();
  QCborMap recorded_ = readRecordedOutputs(kRecording);
  QCborMap fresh_;
  int differences_ = 0;

 private slots:
  void init() { differences_ = 0; }

  void convertsFp8() {
    for (const char* line :
         {"cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32 D T T",
          "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f16x2 D T",
          "cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2} D T", "cvt.{rn,rz}.satfinite.{f16,bf16}.f32 D T",
          "cvt.{rn,rz}{,.relu}.satfinite.{f16x2,bf16x2}.f32 D T T",
          "cvt.{rn,rz}.relu.satfinite.{f16,bf16}.f32 D T", "cvt.rna.satfinite.tf32.f32 D T",
          "cvt.{rn,rz}.relu.tf32.f32 D T"}) {
      for (const InstructionForm& form : InstructionForm::expand(line)) {
        const DirectLaunch launch = form.launch(1024);
        const QByteArray text = InstructionForm::moduleOf({form}).replace("7.8", "8.4");
        compare(
            form.name(),
            [&](Device& device) {
              return device.load(text, {}).map(
                  [&](const auto& module) { return launchOn(device, *module, launch).memory; });
            },
            std::bind_front(&InstructionForm::difference, &form, launch.input));
      }
    }
    QCOMPARE(differences_, 0);
  }

  void multipliesFp8() {
    for (const char* depth : {"16", "32"})
      for (const char* sum : {"f32", "f16"})
        for (const char* factors : {"e4m3.e4m3", "e4m3.e5m2", "e5m2.e4m3", "e5m2.e5m2"}) {
          const QString opcode =
              QString("mma.sync.aligned.m16n8k%1.row.col.%2.%3.%2").arg(depth, sum, factors);
          compare(opcode, [&](Device& device) { return runFp8Product(device, opcode); });
        }
    QCOMPARE(differences_, 0);
  }

  void fetchesAndStores() {
    QList<ImageTrial> trials;
    for (const auto add : {addTextureTrials, addWholeFetchTrials, addSurfaceTrials})
      for (const int rank : {1, 2, 3}) add(trials, rank);
    addGatherTrials(trials);
    for (const ImageTrial& trial : std::as_const(trials))
      compare(trial.name(), [&](Device& device) { return runTrial(device, trial); });
    QCOMPARE(differences_, 0);
  }

  void refusesWhatAGpuWouldGetWrong() {
    const auto faultOf = [&](const ImageTrial& trial) {
      const Attempt<QByteArray> result = runTrial(*simulator_, trial);
      return result ? QString() : result.error().message;
    };
    VERIFY_CONTAINS(faultOf({fetchOf(1, "f32.s32"), ViewKind::Texture, 1}), "gives only zeros");
    VERIFY_CONTAINS(
        faultOf(
            {.instruction = fetchOf(1, "f32.f32"), .rank = 1, .options = {.onlyFetched = true}}),
        "is made for tex1Dfetch");
    VERIFY_CONTAINS(faultOf({"suld.b.2d.v2.b32.zero {%a, %b}, " + placeInImage(2),
                             ViewKind::Surface, 2, vectorOf(Scalar::Float, 4, 1)}),
                    "does not support accesses of 8 bytes to the surface t");
  }

  void cleanupTestCase() { writeRecording(kRecording, fresh_); }
};

KERNELPAD_SUITE(TextureAndFp8Test)

}  // namespace kernelpad::test

#include "texture_test.moc"
