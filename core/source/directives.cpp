#include "core/source/directives.h"

#include <algorithm>

#include "core/model/counters.h"
#include "core/model/program.h"
#include "core/source/line_parser.h"
#include "core/source/python_line.h"
#include "core/source/step_lines.h"
#include "core/source/tolerance_words.h"
#include "core/source/view_lines.h"

namespace kernelpad {
namespace {

bool isQualifiedName(Tokens tokens) {
  const auto qualifies = [](const Token& token) {
    return token.isIdentifier() || token.text == ":";
  };
  const auto areBothWords = [](const Token& one, const Token& next) {
    return one.isIdentifier() && next.isIdentifier();
  };
  return !tokens.empty() && tokens.back().isIdentifier() &&
         std::ranges::all_of(tokens, qualifies) &&
         std::ranges::adjacent_find(tokens, areBothWords) == tokens.end();
}

Tokens withoutLastComma(Tokens tokens) {
  return !tokens.empty() && tokens.back().text == "," ? tokens.first(tokens.size() - 1) : tokens;
}

Parsed checkElementValue(const LineParser& line, Tokens value) {
  if (const std::optional<Mistake> mistake = findMisusedPython(value, line.word().text == "expect"))
    return tl::unexpected(*mistake);
  for (size_t at = 0; at + 2 < value.size(); ++at) {
    if (value[at].text == "load" && value[at + 2].text.starts_with('"') &&
        !loadedPath(line.fragment(value)))
      return line.wrong(value.subspan(at, 1), R"(load("FILE") must be the whole expression)");
  }
  // A call before a comma, such as of printf, is there for what it does.
  const size_t comma = findOutsideBrackets(value, ",");
  return comma > 0 && value[comma - 1].text == ")" ? Parsed() : line.checkOneValue(value);
}

Parsed parseLet(LineParser& line, Tokens tokens) {
  KERNELPAD_TRY(line.checkAssignment(tokens));
  KERNELPAD_TRY(line.checkOneValue(tokens.subspan(2)));
  KERNELPAD_TRY(line.declare(tokens.first(1)));
  line.experiment().lets.append({line.fragment(tokens.first(1)), line.fragment(tokens.subspan(2))});
  line.addRow(tokens[0].bytes(), {requiredField("value", tokens.subspan(2))});
  return {};
}

/// Reads "NAME = V, V, ...".
tl::expected<Tune, Mistake> parseValues(const LineParser& line, Tokens tokens) {
  KERNELPAD_TRY(line.checkAssignment(tokens));
  Tune listed{line.fragment(tokens.first(1))};
  for (const Tokens value : splitAtCommas(tokens.subspan(2))) {
    if (value.empty()) return line.wrong(tokens.subspan(2), "one of these values is empty");
    listed.values.append(line.fragment(value));
  }
  return listed;
}

Parsed parseTune(LineParser& line, Tokens tokens) {
  const auto tune = parseValues(line, tokens);
  KERNELPAD_TRY(tune);
  KERNELPAD_TRY(line.declare(tokens.first(1)));
  line.experiment().tunes.append(*tune);
  DirectiveField field = requiredField("value", tokens.subspan(2));
  for (const Fragment& value : tune->values) field.choices.append(spell(tokenize(value.text)));
  field.text = field.choices.first();
  line.addRow(tune->name.text, {field});
  return {};
}

Parsed parseCases(LineParser& line, Tokens tokens) {
  const auto cases = parseValues(line, tokens);
  KERNELPAD_TRY(cases);
  line.experiment().cases.append(*cases);
  line.addRow(cases->name.text, {requiredField("values", tokens.subspan(2))});
  return {};
}

Parsed parseBuffer(LineParser& line, Tokens tokens) {
  size_t at = findOutsideBrackets(tokens, "[");
  if (at >= findOutsideBrackets(tokens, "=") || at < 2 || !tokens[at - 1].isIdentifier()) {
    return line.wrong(tokens, "expected a type, a name and a size in [ ]");
  }
  const Tokens name = tokens.subspan(at - 1, 1);
  Storage buffer{line.fragment(name), line.fragment(tokens.first(at - 1))};
  const bool sizedByFile = closingBracket(tokens, at) == at + 1 && at + 3 < tokens.size() &&
                           loadedPath(line.fragment(tokens.subspan(at + 3)));
  if (sizedByFile) at += 2;
  while (at < tokens.size() && tokens[at].text == "[") {
    const size_t close = closingBracket(tokens, at);
    const Tokens brackets = tokens.subspan(at, close + 1 - at);
    if (brackets.size() == 2)
      return line.wrong(brackets, R"(expected a size, unless the line ends in [] = load("FILE"))");
    if (buffer.dimensions.size() == kernelpad_layout::kMostDimensions)
      return line.wrong(brackets, "a buffer has 6 dimensions at most");
    if (const Tokens size = brackets.subspan(1, brackets.size() - 2); findStrayComma(size))
      return line.wrong(
          size.subspan(findOutsideBrackets(size, ","), 1),
          "a comma has no place in a size; give each dimension its own [ ], as in a[4][8]");
    buffer.dimensions.append(line.fragment(brackets.subspan(1, brackets.size() - 2)));
    at = close + 1;
  }
  if (at < tokens.size()) {
    KERNELPAD_TRY(line.checkValue(tokens.subspan(at), name));
    KERNELPAD_TRY(checkElementValue(line, tokens.subspan(at + 1)));
    buffer.initial = line.fragment(tokens.subspan(at + 1));
  }
  KERNELPAD_TRY(line.declare(name));
  line.experiment().storage.append(buffer);
  line.addRow(buffer.name.text, fieldsOf(buffer, tokens[at - 1].end()));
  return {};
}

Parsed parseFill(LineParser& line, Tokens tokens) {
  KERNELPAD_TRY(line.checkBareName(tokens));
  const Tokens name = tokens.first(findOutsideBrackets(tokens, "="));
  if (!isQualifiedName(name)) {
    return line.wrong(name, "expected the name of a __constant__ or __device__ variable");
  }
  KERNELPAD_TRY(line.checkValue(tokens.subspan(name.size()), name));
  const Tokens value = tokens.subspan(name.size() + 1);
  KERNELPAD_TRY(checkElementValue(line, value));
  KERNELPAD_TRY(line.declare(name));
  line.experiment().storage.append({line.fragment(name), std::nullopt, {}, line.fragment(value)});
  line.addRow(line.fragment(name).text, {requiredField("value", value)});
  return {};
}

/// The tokens start with one of kToleranceWords.
Parsed parseTolerances(const LineParser& line, Tokens tokens, Expectation& expectation) {
  const Tokens word = tokens.first(1);
  // An "=" after the word and a "," after the number are habits from Python.
  const size_t start = tokens.size() > 1 && tokens[1].text == "=" ? 2 : 1;
  const size_t end = findToleranceWord(tokens, start);
  const Tokens amount = withoutLastComma(tokens.subspan(start, end - start));
  if (amount.empty()) return line.wrong(word, "expected a tolerance after this");
  KERNELPAD_TRY(line.checkOneValue(amount));
  const bool first = expectation.toleranceForm() == kernelpad_layout::ToleranceForm::Usual;
  const bool joins =
      word[0].isAnyOf({"rtol", "atol"}) && (expectation.relative || expectation.absolute);
  for (const auto& [name, part] : kToleranceWords) {
    if (word[0].text != name) continue;
    if (expectation.*part) return line.wrong(word, "this is already given");
    expectation.*part = line.fragment(amount);
  }
  if (!first && !joins) return line.wrong(word, "choose one of within, ulps, and rtol with atol");
  return end < tokens.size() ? parseTolerances(line, tokens.subspan(end), expectation) : Parsed();
}

Parsed parseExpect(LineParser& line, Tokens tokens) {
  const size_t tolerances = findToleranceWord(tokens, 2);
  const Tokens assignment = withoutLastComma(tokens.first(tolerances));
  KERNELPAD_TRY(line.checkAssignment(assignment));
  KERNELPAD_TRY(checkElementValue(line, assignment.subspan(2)));
  Expectation expectation{line.fragment(tokens.first(1)), line.fragment(assignment.subspan(2))};
  for (const Expectation& earlier : std::as_const(line.experiment().expectations)) {
    if (earlier.name.text == expectation.name.text) {
      return line.wrong(tokens.first(1),
                        "this buffer already has an expect line, for every variant");
    }
  }
  if (tolerances < tokens.size())
    KERNELPAD_TRY(parseTolerances(line, tokens.subspan(tolerances), expectation));
  line.experiment().expectations.append(expectation);
  line.addRow(expectation.name.text, fieldsOf(expectation));
  return {};
}

/// Adds to Experiment::amounts. `name` is what to point at if the key is taken.
Parsed addAmount(LineParser& line, const QByteArray& key, Tokens name, Tokens value) {
  if (line.experiment().amount(key))
    return line.wrong(name, "this is already given, for every variant");
  KERNELPAD_TRY(line.checkOneValue(value));
  line.experiment().amounts.append({key, line.fragment(value)});
  return {};
}

Parsed parseWork(LineParser& line, Tokens tokens) {
  if (tokens[0].text != "bytes" && tokens[0].text != "flops") {
    return line.wrong(tokens.first(1), R"(expected "bytes" or "flops")");
  }
  // A comma that no "NAME =" follows belongs to template arguments.
  size_t end = findOutsideBrackets(tokens, ",");
  while (end + 2 < tokens.size() && tokens[end + 2].text != "=") {
    end = findOutsideBrackets(tokens, ",", end + 1);
  }
  if (end + 2 >= tokens.size()) end = tokens.size();
  KERNELPAD_TRY(line.checkAssignment(tokens.first(end)));
  const Tokens value = tokens.subspan(2, end - 2);
  KERNELPAD_TRY(addAmount(line, "work " + tokens[0].bytes(), tokens.first(1), value));
  line.addRow(tokens[0].bytes(), {requiredField("value", value)});
  return end < tokens.size() ? parseWork(line, tokens.subspan(end + 1)) : Parsed();
}

Parsed parseOptions(LineParser& line, Tokens tokens) {
  const Fragment flags = line.fragment(tokens);
  KERNELPAD_TRY(addOptions(line.experiment().options, flags.text, flags.span.offset));
  line.addRow({}, {{"flags", flags.text, flags.span}});
  return {};
}

Parsed parseWhere(LineParser& line, Tokens tokens) {
  line.experiment().conditions.append(line.fragment(tokens));
  line.addRow({}, {requiredField("condition", tokens)});
  return {};
}

Parsed parseRequire(LineParser& line, Tokens tokens) {
  if (!counterWithKey(tokens[0].bytes())) {
    QStringList counts;
    for (const CounterInfo& info : kCounters) {
      if (info.simulated) counts << info.key;
    }
    return line.wrong(tokens.first(1), "expected one of " + counts.join(", ") +
                                           ", or a GPU's counter such as dram_throughput");
  }
  const QByteArray relation = tokens.size() < 4 ? QByteArray() : spell(tokens.subspan(1, 2));
  if (relation != "<=" && relation != ">=" && relation != "==")
    return line.wrong(tokens, R"(expected "<=", ">=" or "==", and then a number)");
  KERNELPAD_TRY(line.checkOneValue(tokens.subspan(3)));
  line.experiment().requirements.append(
      {line.fragment(tokens.first(1)), relation, line.fragment(tokens.subspan(3))});
  return {};
}

/// Adds to Experiment::names.
Parsed parseNames(LineParser& line, Tokens tokens) {
  const std::vector<Tokens> names = splitAtCommas(tokens);
  for (const Tokens name : names) {
    if (!isQualifiedName(name))
      return line.wrong(name.empty() ? tokens : name, "expected names, with commas between them");
  }
  for (const Tokens name : names)
    line.experiment().names.append({line.word().bytes(), line.fragment(name)});
  return {};
}

/// Serves any line of the form "WORD BUFFER, ...".
Parsed parseBufferNames(LineParser& line, Tokens tokens) {
  KERNELPAD_TRY(parseNames(line, tokens));
  for (const Tokens name : splitAtCommas(tokens)) line.requireBuffer(line.fragment(name));
  return {};
}

Parsed parseAllow(LineParser& line, Tokens tokens) {
  if (tokens.size() < 3 || tokens[0].text != "race" || tokens[1].text != "in")
    return line.wrong(tokens, R"(expected "race in" and a name)");
  KERNELPAD_TRY(parseNames(line, tokens.subspan(2)));
  for (const Tokens name : splitAtCommas(tokens.subspan(2)))
    line.requireMemory(line.fragment(name));
  return {};
}

/// Serves any line of the form "WORD EXPR" that a file may have once. The Launch pane labels the
/// value as the line's form does.
Parsed parseAmount(LineParser& line, Tokens tokens) {
  KERNELPAD_TRY(addAmount(line, line.word().bytes(), {}, tokens));
  line.addRow({},
              {requiredField(QString(line.directive().form).section(' ', 1).toLower(), tokens)});
  return {};
}

Parsed parseShow(LineParser& line, Tokens tokens) {
  if (!tokens[0].isIdentifier()) return line.wrong(tokens.first(1), "expected a buffer's name");
  Show show{line.fragment(tokens.first(1))};
  if (tokens.size() > 1) {
    show.view = spell(tokens.subspan(2)).replace(' ', "");
    if (tokens[1].text != "as" || std::ranges::find(kViews, show.view) == kViews.end())
      return line.wrong(tokens.subspan(1), R"(expected "as" and the name of a view)");
  }
  line.experiment().shows.append(show);
  line.requireBuffer(show.name);
  return {};
}

constexpr Directive kDirectives[] = {
    {"let", "let NAME = EXPR", "A constant for later //> lines. Kernel code does not see it.",
     "let n = simulated ? 256 : 1 << 24", parseLet},
    {"tune", "tune NAME = V, V, ...",
     "A macro for the whole file. A run uses the first value and a sweep tries them all.",
     "tune BLOCK = 128, 256, 512", parseTune},
    {"buffer", "buffer TYPE NAME[SIZE] = EXPR",
     "Device memory, passed as TYPE*. With no value it is an output, and what nothing wrote is "
     "reported.",
     "buffer float x[n] = uniform(0, 1)", parseBuffer},
    {"fill", "fill NAME = EXPR", "Fills a __constant__ or __device__ variable of the file.",
     "fill factor = 2", parseFill},
    {"texture", "texture NAME = BUFFER, OPTION, ...",
     "A cudaTextureObject_t of a buffer. The options are point or linear; clamp, wrap, mirror or "
     "border; normalized; and scaled.",
     "texture smooth = x, linear, clamp", parseTexture},
    {"surface", "surface NAME = BUFFER", "A cudaSurfaceObject_t, which is checked as that buffer.",
     "surface canvas = x", parseSurface},
    {"tensormap", "tensormap NAME = BUFFER, box(D, ...), swizzle(BYTES)",
     "A CUtensorMap for TMA. The box is in the buffer's order, outermost first, and the swizzle is "
     "optional.",
     "tensormap tiles = x, box(32)", parseTensorMap},
    {"variant", "variant NAME",
     "The launches that follow are one alternative, which starts from the same buffers as the "
     "others.",
     "variant plain", parseVariant, false},
    {"graph", "graph", "This variant is timed as one CUDA graph.", "graph", parseGraph},
    {"repeat", "repeat COUNT with NAME",
     "The lines up to end run COUNT times, with NAME counting from 0. The name is optional, and "
     "loops nest.",
     "repeat 1 with step", parseRepeat},
    {"launch", "launch KERNEL<<<GRID, BLOCK, SHARED>>>(ARGS)",
     "Launches a kernel as in C++, where SHARED is optional. Several run in order and are timed as "
     "one. The line may end in cooperative, or in cluster(X, Y, Z).",
     "launch scale<<<ceil_div(n, BLOCK), BLOCK>>>(x, n)", parseLaunch},
    {"call", "call FUNCTION(ARGS)",
     "Calls a host function where a launch could stand, with buffers as device pointers. It may "
     "use cuBLAS, CUB or Thrust. It is host code, and runs only if you allow that.",
     "call cudaMemset(partial, 0, 4)", parseCall},
    {"swap", "swap A, B", "From here on each name means the other's memory, in expect too.",
     "swap partial, spare", parseSwap},
    {"end", "end", "Closes the loop of a repeat line.", "end", parseEnd},
    {"expect", "expect NAME = EXPR rtol R atol A",
     "What each element must hold afterwards, where a buffer's name means its initial contents. "
     "The tolerances are optional, and ulps N or within TOL may stand for them.",
     "expect x = 2 * x[i] rtol 1e-6", parseExpect},
    {"cases", "cases NAME = V, V, ...",
     "The file is also checked, but not timed, with each of these values of a let.",
     "cases n = 32, 100", parseCases},
    {setting_key::kScratch, "scratch NAME, ...",
     "These buffers are work space: never compared, and never reported as unchecked or unwritten.",
     "scratch partial", parseBufferNames},
    {"work", "work bytes = EXPR, flops = EXPR",
     "The useful work, for GB/s and FLOP/s. Either part is optional.",
     "work bytes = 8.0 * n, flops = n", parseWork},
    {"options", "options FLAGS", "Compiler flags, such as --use_fast_math, -D, -I and -arch.",
     "options --use_fast_math", parseOptions, false},
    {"where", "where EXPR", "A sweep skips the combinations for which this is false.",
     "where BLOCK <= n", parseWhere},
    {"require", "require COUNT <=|>=|== EXPR",
     "In the simulator, a variant is wrong unless this holds of a count, such as bank_conflicts.",
     "require bank_conflicts == 0", parseRequire},
    {setting_key::kAllow, "allow race in NAME, ...",
     "Races on these buffers, variables or shared arrays are meant, and are not reported.",
     "allow race in partial", parseAllow},
    {setting_key::kStack, "stack BYTES",
     "Each thread's stack limit, for deep recursion. CUDA's default is 1,024.", "stack 16 << 10",
     parseAmount},
    {"show", "show NAME as table|plot|histogram|heatmap|image",
     "The buffer that the Buffers pane opens, and its view.", "show x as plot", parseShow},
};

}  // namespace

std::span<const Directive> directives() { return kDirectives; }

}  // namespace kernelpad
