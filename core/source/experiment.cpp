#include "core/source/experiment.h"

#include <QSet>

#include <ranges>

#include "core/model/program.h"

namespace kernelpad {
namespace {

constexpr const char* kNoCommasInNumbers = "write a number with no commas, as 1024 or 0.5";

}  // namespace

bool startsGroupedNumber(Tokens tokens) {
  if (tokens.size() < 3 || tokens[0].kind != Token::Kind::Number || tokens[1].text != "," ||
      tokens[2].offset != tokens[0].end() + 1)
    return false;
  const std::string_view group = tokens[2].text;
  return group.starts_with('0') &&
         std::min(group.find_first_not_of("0123456789"), group.size()) == 3;
}

std::optional<Mistake> findStrayComma(Tokens value) {
  // Without a ">", no "<" opens the arguments of a template.
  const std::vector<Tokens> parts = splitAtCommas(value, mentions(value, {">"}));
  if (parts.size() < 2) return std::nullopt;
  return Mistake{spanOf(value.subspan(parts.front().size(), 1)),
                 QString("a comma has no place in one value; ") + kNoCommasInNumbers};
}

SourceSpan spanOf(Tokens tokens) {
  return {tokens.front().offset, tokens.back().end() - tokens.front().offset};
}

std::optional<Mistake> findUnbalanced(Tokens tokens) {
  const auto mistake = [](const Token& token, const QString& message) {
    return Mistake{spanOf({&token, 1}), message};
  };
  std::vector<const Token*> open;
  // Only a lambda has statements. A buffer's size goes into the code without its brackets.
  int braces = 0;
  for (const Token& token : tokens) {
    const QString text = QString::fromUtf8(token.bytes());
    braces += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    if (token.opens()) {
      open.push_back(&token);
    } else if (token.closes()) {
      const char partner = "([{"[std::string_view(")]}").find(token.text)];
      if (open.empty() || open.back()->text[0] != partner) {
        return mistake(token, QString("this %1 closes nothing").arg(text));
      }
      open.pop_back();
    } else if (const Tokens rest = tokens.subspan(&token - tokens.data());
               startsGroupedNumber(rest)) {
      return Mistake{spanOf(rest.first(3)), kNoCommasInNumbers};
    } else if (token.isUnclosed()) {
      return mistake(token, "this quote is never closed");
    } else if (text == "#" || text == "\\" || (text == ";" && braces == 0)) {
      return mistake(token, QString("a %1 has no place here").arg(text));
    }
  }
  if (open.empty()) return std::nullopt;
  return mistake(*open.back(), QString("this %1 is never closed").arg(open.back()->text[0]));
}

kernelpad_layout::ToleranceForm Expectation::toleranceForm() const {
  using enum kernelpad_layout::ToleranceForm;
  if (tolerance) return Within;
  if (ulps) return Ulps;
  return relative || absolute ? Close : Usual;
}

QList<Step> Variant::loopsAround(qsizetype offset) const {
  QList<Step> open;
  for (const Step& step : steps) {
    if (step.first.span.offset >= offset) break;
    if (step.kind == Step::Kind::Repeat) open.append(step);
    if (step.kind == Step::Kind::End && !open.isEmpty()) open.removeLast();
  }
  return open;
}

const char* ViewLine::type() const {
  return kind == ViewKind::TensorMap ? "CUtensorMap" : "unsigned long long";
}

std::optional<qsizetype> Experiment::placeOfBuffer(const QByteArray& name) const {
  const auto found = std::ranges::find_if(
      storage, [&](const Storage& each) { return each.isBuffer() && each.name.text == name; });
  return found == storage.end() ? std::nullopt : std::optional(found - storage.begin());
}

std::optional<qsizetype> Experiment::slotOf(const QByteArray& name) const {
  const auto view =
      std::ranges::find_if(views, [&](const ViewLine& each) { return each.name.text == name; });
  return view == views.end() ? placeOfBuffer(name) : storage.size() + (view - views.begin());
}

QList<qint64> Experiment::slotsSwappedWith(const QByteArray& name) const {
  QByteArrayList joined{name};
  QList<qint64> slotsFound;
  for (qsizetype next = 0; next < joined.size(); ++next) {
    const QByteArray own = joined[next];
    if (const std::optional<qsizetype> slot = slotOf(own)) slotsFound.append(*slot);
    for (const Variant& variant : variants) {
      for (const Step& step : variant.steps) {
        if (step.kind != Step::Kind::Swap || !step.second) continue;
        if (step.first.text != own && step.second->text != own) continue;
        const QByteArray& other = step.first.text == own ? step.second->text : step.first.text;
        if (!joined.contains(other)) joined.append(other);
      }
    }
  }
  std::ranges::sort(slotsFound);
  return slotsFound;
}

QList<Fragment*> Experiment::plainValues() {
  QList<Fragment*> values;
  const auto add = [&](std::optional<Fragment>& value) {
    if (value) values << &*value;
  };
  const auto addAll = [&](QList<Fragment>& list) {
    for (Fragment& value : list) values << &value;
  };
  for (Let& let : lets) values << &let.value;
  for (Tune& each : cases) addAll(each.values);
  addAll(conditions);
  for (ViewLine& view : views) {
    addAll(view.box);
    add(view.swizzle);
  }
  for (Variant& variant : variants) {
    for (LaunchLine& launch : variant.launches) {
      values << &launch.kernel << &launch.configuration << &launch.arguments;
      add(launch.cluster);
    }
    for (Step& step : variant.steps) {
      if (step.kind == Step::Kind::Repeat) values << &step.first;
    }
  }
  for (Expectation& expectation : expectations) {
    for (const auto& [word, part] : kToleranceWords) add(expectation.*part);
  }
  for (Requirement& requirement : requirements) values << &requirement.limit;
  for (Setting& each : amounts) values << &each.value;
  return values;
}

std::optional<Fragment> Experiment::amount(const QByteArray& key) const {
  const auto found = std::ranges::find(amounts, key, &Setting::key);
  return found == amounts.end() ? std::nullopt : std::optional(found->value);
}

bool Experiment::hasTune(const QByteArray& name) const {
  return std::ranges::any_of(tunes, [&](const Tune& tune) { return tune.name.text == name; });
}

QList<LaunchLine> Experiment::calls() const {
  QList<LaunchLine> found;
  for (const Variant& variant : variants) {
    for (const LaunchLine& line : variant.launches) {
      if (line.call) found.append(line);
    }
  }
  return found;
}

bool Experiment::isScratch(const Fragment& name) const {
  return std::ranges::any_of(names, [&](const Setting& each) {
    return each.key == setting_key::kScratch && each.value.text == name.text;
  });
}

const Expectation* Experiment::expectationFor(const Storage& buffer) const {
  const auto found = std::ranges::find_if(
      expectations, [&](const Expectation& each) { return each.name.text == buffer.name.text; });
  return found == expectations.end() ? nullptr : &*found;
}

QList<Let> Experiment::letsBehind(const Fragment& value) const {
  QSet<QByteArray> words;
  const auto note = [&](const Fragment& text) {
    for (const Token& token : tokenize(text.text)) words.insert(token.bytes());
  };
  note(value);
  QList<Let> needed;
  for (const Let& let : std::views::reverse(lets)) {
    if (!let.isVisibleAt(value.span.offset) || !words.contains(let.name.text)) continue;
    needed.prepend(let);
    note(let.value);
  }
  return needed;
}

QList<Fragment> Experiment::loads() const {
  QList<Fragment> values;
  for (const Storage& each : storage) {
    if (each.initial) values.append(*each.initial);
  }
  for (const Expectation& expectation : expectations) values.append(expectation.value);
  values.removeIf(std::not_fn(loadedPath));
  return values;
}

QList<Case> casesOf(const Experiment& experiment) {
  QList<Case> cases;
  for (const Tune& line : experiment.cases) {
    for (const Fragment& value : line.values) {
      Case each{line.name.text + " = " + spell(tokenize(value.text)), experiment};
      each.experiment.cases.clear();
      for (Let& let : each.experiment.lets) {
        if (let.name.text == line.name.text) let.value = value;
      }
      cases.append(each);
    }
  }
  return cases;
}

std::optional<QString> loadedPath(const Fragment& value) {
  const std::vector<Token> tokens = tokenize(value.text);
  if (tokens.size() != 4 || tokens[0].text != "load" || tokens[1].text != "(" ||
      !tokens[2].text.starts_with('"'))
    return std::nullopt;
  return QString(tokens[2].bytes().mid(1).chopped(1)).replace(R"(\\)", "/").replace('\\', '/');
}

Result<void> checkVariantNames(const QStringList& wanted, const QStringList& names) {
  for (const QString& name : wanted) {
    if (!names.contains(name))
      return usageProblem(QString("The file has no variant named \"%1\".").arg(name),
                          "It has: " + names.join(", ") + '.');
  }
  return {};
}

Result<void> assign(Experiment& experiment, const QString& assignment) {
  const QByteArray name = assignment.section('=', 0, 0).trimmed().toUtf8();
  const QByteArray written = assignment.section('=', 1).toUtf8();
  std::vector<Token> tokens = tokenize(written);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::Comment; });
  if (tokens.empty()) return usageProblem(QString("\"%1\" is not NAME=VALUE.").arg(assignment));
  for (const auto& mistake : {findUnbalanced(tokens), findStrayComma(tokens)}) {
    if (mistake) return usageProblem(QString("In \"%1\", %2.").arg(assignment, mistake->message));
  }

  QStringList known;
  const auto takes = [&](const Fragment& candidate, Fragment& value) {
    known.append(candidate.text);
    if (candidate.text == name) value = {spell(tokens), value.span, false};
    return candidate.text == name;
  };
  for (Let& let : experiment.lets) {
    if (takes(let.name, let.value)) return {};
  }
  for (Tune& tune : experiment.tunes) {
    if (takes(tune.name, tune.values.first())) return {};
  }
  return usageProblem(QString("The file has no let or tune named \"%1\".").arg(QString(name)),
                      known.isEmpty() ? QString() : "It has: " + known.join(", ") + '.');
}

}  // namespace kernelpad
