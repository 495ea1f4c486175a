#include "tests/core/sim/instruction_forms.h"

#include <QRegularExpression>

#include <cmath>
#include <random>

#include "core/base/files.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/sim/arithmetic/formats.h"
#include "tests/core/sim/operand_values.h"

namespace kernelpad::test {
namespace {

using sim::Type;

constexpr qsizetype kSetWords = 5;  // four operands and a carry
constexpr qsizetype kBlockThreads = 32;

QStringList expandBraces(const QString& text) {
  const qsizetype open = text.indexOf('{');
  if (open < 0) return {text};
  const qsizetype close = text.indexOf('}');
  QStringList all;
  for (const QString& choice : text.mid(open + 1, close - open - 1).split(','))
    all += expandBraces(text.left(open) + choice + text.mid(close + 1));
  return all;
}

Type typeFor(const QString& word, const QString& opcode) {
  QList<Type> named;
  for (const QString& part : opcode.split('.')) {
    if (const auto type = sim::typeNamed(part.toStdString())) named.append(*type);
  }
  if (word == "D") return named.first();
  if (word == "T") return named.last();
  if (word == "W") return {named.last().kind, static_cast<sim::u8>(2 * named.last().bits)};
  // Such as u5, for an operand whose range PTX limits.
  const Type narrow{word[0] == 's' ? Type::Kind::Signed : Type::Kind::Unsigned,
                    static_cast<sim::u8>(word.mid(1).toInt())};
  return sim::typeNamed(word.toStdString()).value_or(narrow);
}

/// Narrow integers stand in 32-bit registers.
QString registerType(Type type) {
  if (type == sim::kPredicate) return "pred";
  return QString("b%1").arg(type.width() < 16 ? 32 : type.width());
}

quint64 wordAt(const QByteArray& bytes, qsizetype index) {
  return fromBytes<quint64>(QByteArrayView(bytes).sliced(8 * index));
}

}  // namespace

QStringList InstructionForm::lines() {
  return QString(resource("data/instructions.txt")).split('\n').filter(QRegularExpression("^[^#]"));
}

QList<InstructionForm> InstructionForm::expand(const QString& line) {
  const QStringList words = line.section(" ~ ", 0, 0).split(' ');
  const QStringList bounds = line.section(" ~ ", 1).split(' ', Qt::SkipEmptyParts);
  QList<InstructionForm> forms;
  for (const QString& opcode : expandBraces(words[0])) {
    InstructionForm& form = forms.emplace_back();
    form.opcode_ = opcode;
    form.result_ = typeFor(words[1], opcode);
    for (const QString& word : words.mid(2)) {
      if (word[0].isDigit()) {
        form.immediate_ = word;
      } else {
        form.operands_.append(typeFor(word, opcode));
      }
    }
    if (bounds.isEmpty()) continue;
    form.allowance_ = {bounds[0].toDouble(), bounds[1].toDouble(),
                       bounds.value(2, "inf").toDouble()};
  }
  return forms;
}

QString InstructionForm::name() const { return (opcode_ + ' ' + immediate_).trimmed(); }

QByteArray InstructionForm::symbol() const { return "k_" + opcode_.toLatin1().replace('.', '_'); }

QString InstructionForm::kernel() const {
  QString text = QString(R"(.visible .entry %1(.param .u64 in, .param .u64 out) {
.reg .b64 from, to; .reg .b32 index, block, word; .reg .%2 d;
ld.param.u64 from, [in]; ld.param.u64 to, [out];
mov.u32 index, %tid.x; mov.u32 block, %ctaid.x; mad.lo.u32 index, block, %3, index;
mad.wide.u32 from, index, %4, from; mad.wide.u32 to, index, 8, to;
)")
                     .arg(symbol(), registerType(result_), QString::number(kBlockThreads),
                          QString::number(8 * kSetWords));
  QString instruction = opcode_ + " d";
  for (qsizetype at = 0; at < operands_.size(); ++at) {
    const QString load = operands_[at] == sim::kPredicate
                             ? "ld.b32 word, [from + %3]; setp.ne.b32 x%2, word, 0;\n"
                             : "ld.%1 x%2, [from + %3];\n";
    text += (".reg .%1 x%2; " + load).arg(registerType(operands_[at])).arg(at).arg(8 * at);
    instruction += QString(", x%1").arg(at);
  }
  if (!immediate_.isEmpty()) instruction += ", " + immediate_;

  // The carry goes in by an instruction of the same family, and comes out in the result's bits.
  const QString family = opcode_.startsWith("sub") ? "sub" : "add";
  if (opcode_.section('.', 0, 0).endsWith('c') && !opcode_.startsWith("popc"))
    text += "ld.b32 word, [from + 32]; " + family + ".cc.u32 word, word, 0x80000000;\n";
  text += instruction + ";\n";
  if (opcode_.contains(".cc")) {
    text +=
        QString(
            ".reg .b%1 carry; %2c.u%1 carry, 0, 0; shl.b%1 carry, carry, 7; xor.b%1 d, d, carry;\n")
            .arg(result_.bits)
            .arg(family);
  }
  if (result_ == sim::kPredicate) return text + "selp.b32 word, 1, 0, d; st.b32 [to], word;\n}\n";
  return text + "st." + registerType(result_) + " [to], d;\n}\n";
}

QByteArray InstructionForm::moduleOf(const QList<InstructionForm>& forms) {
  QByteArray text = ".version 7.8\n.target sm_90\n.address_size 64\n";
  for (const InstructionForm& form : forms) text += form.kernel().toLatin1();
  return text;
}

DirectLaunch InstructionForm::launch(int randomSets) const {
  QList<QList<quint64>> edges;
  for (const Type type : operands_) edges.append(edgeValues(type));
  const qsizetype pairs = edges[0].size() * (edges.size() > 1 ? edges[1].size() : 1);
  const qsizetype blocks = (pairs + randomSets + kBlockThreads - 1) / kBlockThreads;

  std::mt19937_64 random(1);
  QByteArray input;
  for (qsizetype set = 0; set < blocks * kBlockThreads; ++set) {
    std::array<quint64, kSetWords> words{};
    for (qsizetype at = 0; at < operands_.size(); ++at) {
      const quint64 picks[] = {static_cast<quint64>(set),
                               static_cast<quint64>(set / edges[0].size()), random()};
      words[at] = set < pairs ? edges[at][static_cast<qsizetype>(picks[std::min<qsizetype>(at, 2)] %
                                                                 edges[at].size())]
                              : randomValue(operands_[at], random);
    }
    words.back() = random();
    input += bytesOf(words);
  }
  return {symbol(), {blocks}, {kBlockThreads}, 0, input, blocks * kBlockThreads * 8};
}

bool InstructionForm::agree(quint64 operand, quint64 gpu, quint64 simulator) const {
  if (gpu == simulator) return true;
  if (!result_.isFloat()) return false;
  for (int shift = 0; shift < result_.width(); shift += result_.bits) {
    if ((((gpu ^ simulator) >> shift) & result_.mask()) == 0) continue;
    const double real = sim::floatValue(gpu >> shift, result_);
    const double simulated = sim::floatValue(simulator >> shift, result_);
    if (std::isnan(real) && std::isnan(simulated)) continue;  // PTX leaves open which NaN
    if (!allowance_) return false;
    if (std::abs(sim::floatValue(operand >> shift, operands_[0])) > allowance_->largestOperand)
      continue;
    const double allowed = allowance_->relative * std::abs(simulated) + allowance_->absolute;
    if (!std::isfinite(real - simulated) || std::abs(real - simulated) > allowed) return false;
  }
  return true;
}

QString InstructionForm::difference(const QByteArray& input, const QByteArray& gpu,
                                    const QByteArray& simulator) const {
  if (gpu.isEmpty() || gpu.size() != simulator.size()) return name() + ": an output is missing";
  const auto hex = [](quint64 word) { return QString::number(word, 16); };
  for (qsizetype set = 0; set < gpu.size() / 8; ++set) {
    if (agree(wordAt(input, set * kSetWords), wordAt(gpu, set), wordAt(simulator, set))) continue;
    QStringList operands;
    for (qsizetype at = 0; at < operands_.size(); ++at)
      operands.append(hex(wordAt(input, set * kSetWords + at)));
    return QString("%1 of %2: the GPU gives %3, and the simulator %4")
        .arg(name(), operands.join(", "), hex(wordAt(gpu, set)), hex(wordAt(simulator, set)));
  }
  return {};
}

}  // namespace kernelpad::test
