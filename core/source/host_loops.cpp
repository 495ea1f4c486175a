#include "core/source/host_loops.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// The operator that starts at `at`, whose characters are a token each.
QByteArray operatorAt(Tokens code, size_t at) {
  QByteArray text;
  for (size_t next = at; next < code.size() && text.size() < 3 && !text.endsWith('='); ++next) {
    if (!code[next].isAnyOf({"+", "-", "*", "/", "<", ">", "=", "!", "^"}) ||
        (next > at && code[next].offset != code[next - 1].end()))
      break;
    text += code[next].bytes();
  }
  return text;
}

bool stepsByOne(Tokens code, size_t at, const char* sign) {
  return operatorAt(code, at + 1) == sign || (at > 1 && operatorAt(code.first(at), at - 2) == sign);
}

QString asOperand(const QString& value) { return bracketed(value.toUtf8()); }

/// The divisor, if `value` is the counter divided and rounded up; else empty.
QString divisorIn(const HostExpression& value, const HostCounter& counter, HostValues host) {
  static const QRegularExpression roundsUp(
      R"(^(?|\(__own\+.+\)/([\w.]+|\(.+\))|ceil_div\(__own,(.+)\))$)");
  host.renamed.insert(counter.variable.key, "__own");
  const QString divisor =
      roundsUp.match(host.valueOf(value).value_or("").replace(' ', "")).captured(1);
  return divisor.contains("__own") ? QString() : divisor;
}

/// Reads how the mention of the counter at `at` changes it. False if not in a way that is known.
bool readUpdate(const HostStep& loop, size_t at, HostValues& host, HostCounter& counter) {
  const Tokens code = loop.second;
  if (stepsByOne(code, at, "++") || stepsByOne(code, at, "--")) {
    counter.rises = stepsByOne(code, at, "++");
    return true;
  }
  QByteArray update = operatorAt(code, at + 1);
  Tokens amount = assignedAt(code, at + static_cast<size_t>(update.size()));
  if (update == "=" && counter.end == "1" && !counter.reachesBound) {
    const QString divisor = divisorIn({amount, loop.site.place.at(code[at])}, counter, host);
    if (!divisor.isEmpty()) {
      std::tie(counter.each, counter.change, counter.rises) =
          std::tuple(divisor, HostCounter::Change::Shrinks, false);
      return true;
    }
  }
  if (update == "=" && amount.size() > 2 && amount[0].text == code[at].text) {
    update = operatorAt(amount, 1) + '=';
    amount = amount.subspan(std::min(amount.size(), static_cast<size_t>(update.size())));
  }
  counter.rises = update == "+=" || update == "*=" || update == "<<=";
  if (QByteArrayList{"*=2", "<<=1", "/=2", ">>=1"}.contains(update + spell(amount))) {
    counter.change = HostCounter::Change::Shifts;
    return true;
  }
  if (update != "+=" && update != "-=") return false;
  counter.each = host.valueOf({amount, loop.site.place}).value_or("1");
  return true;
}

/// `test` is one of the parts of the loop's condition.
std::optional<HostCounter> counterTestedBy(Tokens test, const HostStep& loop, HostValues& host) {
  const HostPlace& place = loop.site.place;
  const QByteArray relation = operatorAt(test, 1);
  const auto length = static_cast<size_t>(relation.size());
  if (!QByteArrayList{"<", "<=", ">", ">=", "!="}.contains(relation) || test.size() < length + 2)
    return std::nullopt;
  const HostExpression variable{test.first(1), place};
  const HostExpression bound{test.subspan(1 + length), place};
  HostCounter counter{host.variableOf(variable), host.variableOf(bound)};
  counter.end = host.valueOf(bound);
  counter.reachesBound = relation == "<=" || relation == ">=";
  size_t at = 0;
  while (at < loop.second.size() &&
         !(loop.second[at].text == test[0].text && readUpdate(loop, at, host, counter)))
    ++at;
  if (at == loop.second.size() || relation[0] == (counter.rises ? '>' : '<')) return std::nullopt;
  const Tokens before = place.codeBefore();
  const Tokens first = lastAssigned(before, {test[0].text});
  const bool setByLoop = !first.empty() && first.data() + first.size() + 1 == place.token;
  counter.outlivesLoop = !setByLoop || !(first.data() - 3)->isIdentifier();
  // What an earlier loop left in it is then of no account.
  if (setByLoop) host.renamed.remove(counter.variable.key);
  const std::optional<QByteArray> start = host.valueOf(variable);
  if (!start && !counter.rises) counter.end.reset();
  counter.start = start.value_or(counter.change == HostCounter::Change::Adds ? "0" : "1");
  const QByteArray type = host.typeOf(variable).value_or("");
  counter.real = type == "float" || type == "double";
  return counter;
}

}  // namespace

std::optional<HostCounter> HostCounter::of(const HostStep& loop, HostValues host) {
  for (Tokens rest = loop.first; !rest.empty();) {
    const size_t end = findOutsideBrackets(rest, "&");
    if (auto counter = counterTestedBy(withoutCasts(rest.first(end)), loop, host)) return counter;
    rest = rest.subspan(std::min(rest.size(), end + 2));
  }
  return std::nullopt;
}

QString HostCounter::rounds() const {
  const QString high = rises ? end.value_or("") : start;
  const QString low = rises ? start : end.value_or("");
  if (change == Change::Shrinks)
    return QString("int(ceil(log(%1 - 0.5) / log(1.0 * %2)))").arg(asOperand(start), each);
  if (change == Change::Shifts) {
    QString ratio = rises && !reachesBound ? '(' + asOperand(high) + " - 1)" : asOperand(high);
    QString least = asOperand(low);
    if (!rises && !reachesBound) least = low == "0" ? "1" : '(' + least + " + 1)";
    if (least != "1") ratio = '(' + ratio + " / " + least + ')';
    // How many bits the ratio has.
    return "ilogb(2.0 * " + ratio + " + 1)";
  }
  QString span = low == "0" ? high : asOperand(high) + " - " + asOperand(low);
  if (real)
    return QString(reachesBound ? "int(%1 / %2) + 1" : "int(ceil(1.0 * %1 / %2))")
        .arg(asOperand(span), asOperand(each));
  if (reachesBound) span = low == "1" ? high : asOperand(span) + " + 1";
  return each == "1" ? span : QString("ceil_div(%1, %2)").arg(span, each);
}

QString HostCounter::valueAfter(const QString& count) const {
  if (change == Change::Shrinks)
    return QString("int(ceil(%1 / rint(pow(1.0 * %2, 1.0 * %3))))")
        .arg(asOperand(start), each, asOperand(count));
  if (change == Change::Shifts)
    return asOperand(start) + (rises ? " << " : " >> ") + asOperand(count);
  const QString moved = each == "1" ? asOperand(count) : asOperand(count) + " * " + asOperand(each);
  return start == "0" && rises ? moved : asOperand(start) + (rises ? " + " : " - ") + moved;
}

NameSet carriedBy(const HostStep& loop) {
  const Tokens code = loop.second;
  NameSet read;
  NameSet fresh;
  NameSet carried;
  for (size_t at = 0; at < code.size(); ++at) {
    if (!code[at].isIdentifier() || fresh.contains(code[at].text)) continue;
    const QByteArray update = operatorAt(code, at + 1);
    const Tokens value = assignedAt(code, at + 1);
    const bool compound = update.size() > 1 && update.endsWith('=') &&
                          !QByteArrayList{"<=", ">=", "!="}.contains(update);
    if (compound || stepsByOne(code, at, "++") || stepsByOne(code, at, "--") ||
        (!value.empty() && (read.contains(code[at].text) || mentions(value, {code[at].text})))) {
      carried.insert(code[at].text);
    } else {
      (value.empty() ? read : fresh).insert(code[at].text);
    }
  }
  return carried;
}

}  // namespace kernelpad
