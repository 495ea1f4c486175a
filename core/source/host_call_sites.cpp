#include "core/source/host_call_sites.h"

#include <QRegularExpression>

#include "core/source/launch_sites.h"
#include "core/source/name_flow.h"
#include "core/source/pointer_types.h"

namespace kernelpad {
namespace {

/// Which argument is the size in bytes, for the functions that have one.
std::optional<size_t> sizeArgumentOf(const Token& function) {
  if (function.text == "malloc") return 0;
  if (function.isAnyOf({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc",
                        "cudaMallocAsync"}))
    return 1;
  if (function.isAnyOf({"cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpyToSymbol",
                        "cudaMemcpyFromSymbol", "cudaMemset", "cudaMemsetAsync"}))
    return 2;
  return std::nullopt;
}

bool isWatchedCall(const Token& name) {
  const auto starts = [&](std::string_view prefix) { return name.text.starts_with(prefix); };
  return name.isAnyOf({"malloc", "free"}) || starts("cudaMalloc") || starts("cudaHost") ||
         starts("cudaMemcpy") || starts("cudaMemset") || starts("cudaFree") ||
         starts("cudaGraphLaunch") || starts("cudaCreateTexture") || starts("cudaCreateSurface");
}

/// Of "(float*)&a.b[i] + 4" it is "a.b". Empty if it starts with no variable.
Tokens variableIn(Tokens argument) {
  Tokens rest = withoutCasts(argument);
  while (!rest.empty() && rest[0].isAnyOf({"&", "*"})) rest = withoutCasts(rest.subspan(1));
  const size_t length = pathLength(rest);
  return length < rest.size() && rest[length].isAnyOf({"(", "{", ":", "<"}) ? Tokens()
                                                                            : rest.first(length);
}

/// The variable that is given the result of the call at `name`.
Tokens receiverOf(Tokens code, size_t name) {
  size_t equals = name;
  while (equals > 1 && !code[equals].isAnyOf({"=", ";", "{", "}", ","})) --equals;
  return code[equals].text == "=" && code[equals - 1].isIdentifier() ? code.subspan(equals - 1, 1)
                                                                     : Tokens();
}

qint64 bytesOfNumberType(const QString& type) {
  static const std::pair<QRegularExpression, qint64> kSizes[] = {
      {QRegularExpression(R"(\A(?:(?:unsigned )?short|u?int16_t|_*half|_*nv_bfloat16)\z)"), 2},
      {QRegularExpression(R"(\A(?:float|int|unsigned|unsigned int|uint|u?int32_t)\z)"), 4},
      {QRegularExpression(
           R"(\A(?:double|size_t|u?int64_t|(?:unsigned )?long(?: long)?(?: int)?|(?:float|int)2)\z)"),
       8},
      {QRegularExpression(R"(\A(?:float4|u?int4|double2)\z)"), 16}};
  for (const auto& [pattern, bytes] : kSizes)
    if (type.contains(pattern)) return bytes;
  return 0;
}

/// The end of the statement that starts at `at`.
size_t statementEnd(Tokens code, size_t at) {
  while (at + 1 < code.size() && code[at].isAnyOf({"for", "while", "if"}))
    at = closingBracket(code, at + 1) + 1;
  if (at >= code.size()) return code.size();
  return code[at].text == "{" ? closingBracket(code, at) : findOutsideBrackets(code, ";", at);
}

/// Whether a loop with this body may end early. A return after a failed call does not count.
bool mayLeave(Tokens body) {
  return mentions(body, {"break", "continue", "goto"}) ||
         (mentions(body, {"return"}) && !mentions(body, {"cudaSuccess", "cudaGetLastError"}));
}

/// The functions that launch a kernel, or call one that does, up to a few calls deep.
NameSet launchersIn(const std::vector<const Source*>& sources) {
  constexpr int kDeepestCall = 4;
  NameSet names;
  const auto launches = [&](Tokens body) {
    for (size_t at = 0; at < body.size(); ++at)
      if (opensLaunch(body, at) || names.contains(body[at].text)) return true;
    return false;
  };
  for (int depth = 0; depth < kDeepestCall; ++depth) {
    for (const Source* source : sources) {
      for (const Declaration& function : source->outline.declarations) {
        if (function.kind == Declaration::Kind::HostFunction && !function.names.empty() &&
            launches(function.body))
          names.insert(function.names.back());
      }
    }
  }
  return names;
}

class SiteFinder {
 public:
  explicit SiteFinder(const std::vector<const Source*>& sources)
      : sources_(sources), flow_(sources) {}

  QList<HostCallSite> sites;

  /// Only after all the calls.
  void addLaunch(const LaunchSite& launch) {
    HostCallSite site = siteAt(launch.place, "launch", launch.arguments);
    const QList<SizeConstant> ofArguments = ownConstantsIn(launch.arguments);
    if (!launch.configuration.empty()) site.sizes = ownConstantsIn({launch.configuration[0]});
    // Any other argument may be a seed or a modulus, which an edit must leave alone.
    static const QRegularExpression counts(
        R"(\A[NMK]\z|\Anum|size|count|len|iter|steps|samples|trials|rounds|elem)",
        QRegularExpression::CaseInsensitiveOption);
    for (const SizeConstant& constant : ofArguments) {
      const auto isIn = [&](const QList<SizeConstant>& all) {
        return std::ranges::count(all, constant.edit, &SizeConstant::edit) > 0;
      };
      if (!isIn(site.sizes) && (isIn(allocated_) || constant.name.contains(counts)))
        site.sizes.append(constant);
    }
    std::ranges::stable_sort(site.sizes, std::greater(), &SizeConstant::value);
    // A smaller block would make no less work, and may be what the kernel counts on.
    if (launch.configuration.size() > 1) {
      for (const SizeConstant& ofBlock : flow_.constantsIn({launch.configuration[1]})) {
        site.sizes.removeIf([&](const SizeConstant& constant) {
          return constant.edit == ofBlock.edit && constant.value <= 1024;
        });
      }
    }
    countRounds(launch.place, site);
    sites.append(site);
  }

  void addCalls(const SourceSet& set, const Source& source, const NameSet& launchers) {
    for (const Token& token : source.code) {
      const auto call = isWatchedCall(token) ? callAt({&source, &token}) : std::nullopt;
      if (call) addCall(set, *call);
      if (launchers.contains(token.text)) addOwnCall({&source, &token});
    }
  }

 private:
  void addCall(const SourceSet& set, const HostCall& call) {
    const Token& name = *call.place.token;
    const Tokens code = call.place.source->code;
    std::vector<Tokens> pointers = call.arguments;
    if (name.text == "malloc") pointers = {receiverOf(code, &name - code.data())};
    HostCallSite site = siteAt(call.place, name.bytes(), pointers);
    const std::optional<size_t> sizeAt = sizeArgumentOf(name);
    const Tokens size = sizeAt ? call.argument(*sizeAt).tokens : Tokens();
    if (name.text.starts_with("cudaMalloc") || name.text == "cudaHostAlloc") {
      site.sizes = ownConstantsIn(sizeAt ? std::vector{size} : call.arguments);
      allocated_ += site.sizes;
      // Here the & belongs.
      if (!site.arguments.isEmpty()) site.arguments[0].remove('&');
    }
    if (name.text == "cudaGraphLaunch") countRounds(call.place, site);
    if (!size.empty() && !pointers.empty())
      describeElements(set, call.place, pointers[0], size, site);
    sites.append(site);
  }

  void addOwnCall(const HostPlace& place) {
    const Declaration* around = place.function();
    if (around == nullptr || around->kind == Declaration::Kind::Device || around->body.empty() ||
        place.token < around->body.data())
      return;
    HostCallSite site = siteAt(place, "call", {});
    countRounds(place, site);
    sites.append(site);
  }

  void describeElements(const SourceSet& set, const HostPlace& place, Tokens pointer, Tokens size,
                        HostCallSite& site) const {
    static const QRegularExpression small(R"(char|void|bool|int8|byte|BYTE|u8|fp8|auto)");
    const Tokens written = pointeeTypeOf(variableIn(pointer), place);
    if (written.empty()) return;
    const bool ofPointers = written.back().text == "*";
    const QString type = ofPointers
                             ? spell(written)
                             : HostValues(set).valueOf({written, place}).value_or(spell(written));
    if (!ofPointers && type.contains(small)) return;
    site.elementType = type;
    site.elementBytes = ofPointers ? qint64{sizeof(void*)} : bytesOfNumberType(type);
    if (!lacksSizeof(size, site.elementBytes)) return;
    site.sizeWithoutSizeof = spell(size);
    site.sizeIsCount = std::ranges::any_of(size, &Token::isIdentifier) &&
                       isMultipliedBySizeof(size, place.source->code);
  }

  static HostCallSite siteAt(const HostPlace& place, const QString& function,
                             const std::vector<Tokens>& arguments) {
    const SourceFile& file = place.source->file;
    const Tokens code = place.source->code;
    // The compiler may give a call any line of its statement.
    auto first = static_cast<size_t>(place.token - code.data());
    size_t last = first;
    while (first > 0 && !code[first - 1].isAnyOf({";", "{", "}"})) --first;
    while (last + 1 < code.size() && !code[last].isAnyOf({";", "{"})) ++last;
    HostCallSite site{
        {file.name(), file.lineAt(code[first].offset)}, file.lineAt(code[last].offset), function};
    for (const Tokens argument : arguments) {
      const Tokens bare = withoutCasts(argument);
      const bool ofPointer =
          bare.size() == 2 && bare[0].text == "&" && !pointeeTypeOf(bare.last(1), place).empty();
      site.arguments.append(spell(ofPointer ? bare : variableIn(argument)));
    }
    return site;
  }

  /// Headers from elsewhere are a library's, whose numbers are not the user's to change.
  QList<SizeConstant> ownConstantsIn(const std::vector<Tokens>& expressions) const {
    constexpr qsizetype kMostConstants = 6;
    const QString folder = QFileInfo(sources_[0]->file.name()).absolutePath();
    QList<SizeConstant> constants = flow_.constantsIn(expressions);
    constants.removeIf([&](const SizeConstant& constant) {
      return !QFileInfo(constant.edit.file).absolutePath().startsWith(folder);
    });
    return constants.mid(0, kMostConstants);
  }

  /// A factor such as 4 for a float may well be meant as one.
  bool lacksSizeof(Tokens size, qint64 elementBytes) const {
    const std::string factor = std::to_string(elementBytes);
    return std::ranges::none_of(flow_.inputsOf(size), [&](Tokens input) {
      return mentions(input, {"sizeof"}) || (mentions(input, {"*"}) && mentions(input, {factor}));
    });
  }

  static bool isMultipliedBySizeof(Tokens size, Tokens code) {
    const auto standsAt = [&](size_t at) {
      return at > 0 && at + size.size() < code.size() &&
             std::ranges::equal(code.subspan(at, size.size()), size, {}, &Token::text,
                                &Token::text);
    };
    for (size_t at = size.size() + 1; at + 3 < code.size(); ++at) {
      if (code[at].text != "sizeof") continue;
      const size_t before = at - 1 - size.size();
      const size_t after = closingBracket(code, at + 1) + 2;
      if (code[at - 1].text == "*" && standsAt(before) && code[before - 1].isAnyOf({"(", ",", "="}))
        return true;
      if (standsAt(after) && code[after - 1].text == "*" &&
          code[after + size.size()].isAnyOf({")", ",", ";"}))
        return true;
    }
    return false;
  }

  /// Of "int i = FIRST; i < BOUND; ++i", or "i += STEP", the rounds and the bound.
  std::optional<std::pair<qint64, Tokens>> countedLoop(Tokens header) const {
    const size_t startEnd = findOutsideBrackets(header, ";");
    if (startEnd == header.size()) return std::nullopt;
    const size_t conditionEnd = findOutsideBrackets(header, ";", startEnd + 1);
    if (conditionEnd + 4 > header.size() || startEnd + 3 >= conditionEnd ||
        header[startEnd + 2].text != "<")
      return std::nullopt;
    const Tokens change = header.subspan(conditionEnd + 1);
    std::optional<qint64> step;
    if (change.size() == 3 && std::ranges::count(change, "+", &Token::text) == 2) step = 1;
    if (change[1].text == "+" && change[2].text == "=") step = flow_.valueOf(change.subspan(3));
    const size_t inclusive = header[startEnd + 3].text == "=" ? 1 : 0;
    const Tokens bound = header.first(conditionEnd).subspan(startEnd + 3 + inclusive);
    const auto first = flow_.valueOf(assignedAt(header, findOutsideBrackets(header, "=")));
    const auto end = flow_.valueOf(bound);
    if (!first || !end || *end <= *first || step < 1) return std::nullopt;
    return std::pair((*end - *first + static_cast<qint64>(inclusive) + *step - 1) / *step, bound);
  }

  void countRounds(const HostPlace& place, HostCallSite& site) const {
    constexpr qint64 kMostSureRounds = HostCallSite::kMostRounds;
    const Tokens code = place.function() != nullptr ? place.function()->body : Tokens();
    std::vector<Tokens> bounds;
    for (size_t at = 0; at + 1 < code.size() && &code[at] < place.token; ++at) {
      if (!code[at].isAnyOf({"for", "while", "if", "else", "switch"})) continue;
      const size_t body = code[at].text == "else" ? at + 1 : closingBracket(code, at + 1) + 1;
      const size_t end = std::min(statementEnd(code, body), code.size() - 1);
      if (body > end || &code[end] < place.token) continue;
      const bool leaves = mayLeave(code.first(end).subspan(body));
      const auto loop = code[at].text == "for" && !leaves
                            ? countedLoop(insideBrackets(code, at + 1))
                            : std::nullopt;
      // A switch mostly picks among kernels, and picks the same in every round of its caller.
      if (!loop && code[at].text == "switch" && bounds.empty()) continue;
      site.unconditional = site.unconditional && loop;
      site.rounds =
          loop ? std::min(site.rounds * std::min(loop->first, kMostSureRounds), kMostSureRounds)
               : 1;
      if (loop) bounds.push_back(loop->second);
      if (!loop) bounds.clear();
    }
    site.roundCounts = ownConstantsIn(bounds);
    for (const Tokens bound : bounds) {
      if (auto written = plainConstant("the loop's count", bound, place.source->file))
        site.roundCounts.append(*written);
    }
  }

  const std::vector<const Source*>& sources_;
  NameFlow flow_;
  /// Those that the size of some allocation depends on.
  QList<SizeConstant> allocated_;
};

}  // namespace

QList<HostCallSite> findHostCallSites(const std::vector<const SourceSet*>& sets) {
  std::vector<const Source*> sources;
  QSet<QString> names;
  for (const SourceSet* set : sets) {
    for (const Source& source : set->sources()) {
      if (!names.contains(source.file.name())) sources.push_back(&source);
      names.insert(source.file.name());
    }
  }
  // A header that several files include is read once.
  const auto isFirst = [&](const Source* source) {
    return std::ranges::count(sources, source) > 0;
  };
  const NameSet launchers = launchersIn(sources);
  SiteFinder finder(sources);
  for (const SourceSet* set : sets) {
    for (const Source& source : set->sources())
      if (isFirst(&source)) finder.addCalls(*set, source, launchers);
  }
  for (const SourceSet* set : sets) {
    for (const LaunchSite& launch : findLaunchSites(*set))
      if (isFirst(launch.place.source)) finder.addLaunch(launch);
  }
  return finder.sites;
}

bool definesMain(const SourceFile& file) {
  const std::vector<Token> code = codeTokens(file.tokens());
  for (size_t at = 1; at + 1 < code.size(); ++at) {
    if (code[at].text == "main" && code[at + 1].text == "(" && code[at - 1].isIdentifier())
      return true;
  }
  return false;
}

}  // namespace kernelpad
