#include "core/source/device_code.h"

#include <QRegularExpression>

#include "core/base/compiled_name.h"
#include "core/source/reachability.h"
#include "core/source/tuned_macros.h"

namespace kernelpad {
namespace {

constexpr const char* kDefaultDevice = "--device-as-default-execution-space";

QByteArray headerName(size_t source) {
  return DeviceCode::kLocalHeaderPrefix + QByteArray::number(source);
}

QByteArray quoted(const QString& text) {
  return '"' + text.toUtf8().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n") + '"';
}

QByteArrayList rootsOf(const SourceFile& file, const Experiment& experiment) {
  QByteArrayList roots;
  const QList<LaunchLine> calls = experiment.calls();
  for (const Token& token : file.tokens()) {
    const auto isOnIt = [&](const LaunchLine& call) {
      return call.kernel.span.offset < token.end() && token.offset < call.arguments.span.end();
    };
    // A call is the host's.
    if (token.text.starts_with("//>") && std::ranges::none_of(calls, isOnIt))
      roots.append(token.bytes().mid(3));
  }
  for (const ViewLine& view : experiment.views) roots.append(view.type());
  for (const Let& let : experiment.lets) roots.append(let.value.text);
  for (const Tune& tune : experiment.tunes) roots.append(tune.values.first().text);
  for (const Macro& macro : experiment.options.macros)
    roots.append(macro.value.value_or("").toUtf8());
  return roots;
}

/// Each branch of an #if may end a declaration in its own way. It is read by the first alone.
SourceSpan spanWithOtherEndings(const Declaration& declaration, const Source& source) {
  SourceSpan span = spanOf(declaration.tokens);
  const Tokens all = source.file.tokens();
  const auto from = [&](qsizetype offset) {
    return std::ranges::lower_bound(all, offset, {}, &Token::offset);
  };
  const auto next = std::ranges::lower_bound(source.code, span.end(), {}, &Token::offset);
  const Tokens between(from(span.end()),
                       next == source.code.end() ? all.end() : from(next->offset));
  if (std::none_of(from(span.offset), from(span.end()), std::mem_fn(&Token::preprocessor)) ||
      mentions(between, {"__global__", "__device__"}))
    return span;
  for (const Token& token : between) {
    if (token.preprocessor && token.isAnyOf({"endif", "include"})) break;
    if (!token.preprocessor && token.kind != Token::Kind::Comment)
      span.length = token.end() - span.offset;
  }
  return span;
}

/// A file's text, in which spans are blanked and then given other words.
class Blanker {
 public:
  explicit Blanker(const SourceFile& file) : file_(file), text_(file.text()) {}

  void blank(SourceSpan span) {
    char* start = text_.data() + span.offset;
    std::replace_if(start, start + span.length, [](char c) { return c != '\n'; }, ' ');
  }

  /// Its # lines stay, because later code may need their macros.
  void blankCode(SourceSpan span) {
    auto token = std::ranges::lower_bound(file_.tokens(), span.offset, {}, &Token::offset);
    for (; token != file_.tokens().end() && token->offset < span.end(); ++token) {
      if (!token->preprocessor && token->kind != Token::Kind::Comment) blank(spanOf({&*token, 1}));
    }
  }

  /// Puts `words` at the start of a blanked span, unless they would move code that follows.
  void put(SourceSpan span, const QByteArray& words) {
    const SourceSpan line = file_.lineSpan(file_.lineAt(span.offset));
    const QByteArray rest = text_.mid(span.offset, line.end() - span.offset);
    const qsizetype room =
        std::ranges::find_if(rest, [](char c) { return c != ' '; }) - rest.begin();
    const bool last = room == rest.size() || rest.mid(room).startsWith('/') || rest[room] == '\\';
    if (last || words.size() <= room) words_[span.offset] = {std::min(room, words.size()), words};
  }

  /// Code that asks for GCC or nvcc must get what it would from nvcc, such as an alignment.
  void renameCompilerMacro(Tokens hashLine) {
    for (const Token& token : hashLine) {
      if (token.isAnyOf({"__GNUC__", "__NVCC__"}) && text_[token.offset] == '_')
        text_[token.offset + 1] = 'K';
    }
  }

  /// NVRTC reads the word in `extern "C"__global__` as the string's suffix, and nvcc does not.
  void partLinkageFromWords(Tokens code) {
    const QByteArray joined = "extern \"C\"_";
    for (const Token& token : code) {
      if (token.text == "extern" && text_.mid(token.offset, joined.size()) == joined)
        text_.replace(token.offset, joined.size(), "extern\"C\" _");
    }
  }

  /// NVRTC takes "const float b = 1 / a" for the host's work, where nvcc folds it. The macro is as
  /// long as "const".
  void makeConstexpr(const Declaration& constant) {
    const Tokens head = constant.tokens.first(findOutsideBrackets(constant.tokens, "="));
    if (constant.kind != Declaration::Kind::Neutral || head.size() == constant.tokens.size() ||
        mentions(head, {"constexpr", "using", "typedef", "*", "&", "(", "[", "{"}))
      return;
    const auto word = std::ranges::find(head, "const", &Token::text);
    if (word != head.end()) text_.replace(word->offset, 5, "_KCE_");
  }

  /// NVRTC lacks GNU's "({ a; b; })", which macros such as max() use. It becomes a lambda's call.
  void replaceStatementExpression(Tokens body) {
    if (body.size() < 6 || body[0].text != "(" || body[1].text != "{" ||
        closingBracket(body, 1) != body.size() - 2 ||
        mentions(body, {"return", "break", "continue", "goto"}))
      return;
    const Tokens statements = body.subspan(2, body.size() - 4);
    size_t last = 0;
    for (size_t end = 0;
         (end = findOutsideBrackets(statements, ";", last)) + 1 < statements.size();)
      last = end + 1;
    words_[body[1].offset] = {0, "[&] "};
    words_[statements[last].offset] = {0, "return "};
    words_[body.back().offset] = {0, "()"};
  }

  QByteArray text() const { return spliced(text_, words_); }

 private:
  const SourceFile& file_;
  QByteArray text_;
  Splices words_;
};

class Extractor {
 public:
  Extractor(const SourceSet& set, const Experiment& experiment, const QByteArrayList& instances)
      : set_(set),
        experiment_(experiment),
        everythingIsDevice_(experiment.options.flags.contains(kDefaultDevice)),
        roots_(rootsOf(set.sources()[0].file, experiment) + instances),
        reach_(set, roots_, everythingIsDevice_) {}

  DeviceCode extract() {
    code_.lateTunes = findLateTunes(set_, experiment_);
    code_.text = textOf(0);
    // A header may include the file back, behind its guard.
    for (const Source& source : set_.sources()) {
      for (const Include& include : source.includes) {
        const QByteArray name = headerName(include.source);
        if (include.kind != Include::Kind::Local || code_.headers.contains(name)) continue;
        code_.headers.insert(
            name, "#line 1 " + quoted(compiledNameOf(set_.sources()[include.source].file.name())) +
                      '\n' + (include.source == 0 ? code_.text : textOf(include.source)) + '\n');
      }
    }
    code_.standIns = standInsFor(
        reach_.used(), set_.included(Include::Kind::Host) + set_.included(Include::Kind::Missing),
        set_.folders().cuda);
    code_.namesTorch = code_.usesTorchStandIn();
    code_.standIns += stampOfLibraries(set_.libraryFolders());
    collectLeadingIncludes(0, 0);
    // Safe only because the host's functions and variables are gone: it would take them in too.
    if (reach_.hasUnmarkedFunction() || everythingIsDevice_ || !set_.libraryFolders().isEmpty())
      code_.flags << kDefaultDevice;
    const NameSet& used = reach_.used().all;
    if (used.contains("__int128") || used.contains("__int128_t") || used.contains("__uint128_t") ||
        experiment_.options.flags.contains("--device-int128"))
      code_.flags << "--device-int128";
    code_.standard = reach_.designatesMembers() ? 20 : experiment_.options.standard;
    if (reach_.launchesFromDevice()) code_.flags << DeviceCode::kRelocatable;
    return code_;
  }

 private:
  QByteArray textOf(size_t index) {
    const Source& source = set_.sources()[index];
    Blanker text(source.file);
    QList<SourceSpan> spans;
    bool anyHost = false;
    const auto setAside = [&](const Declaration& declaration, const Declaration* owner) {
      const SourceSpan span = spans.emplace_back(spanWithOtherEndings(declaration, source));
      text.blankCode(span);
      if (!declaration.isHost()) return;
      if (!std::exchange(anyHost, true) && index == 0) code_.firstHostCode = span.offset;
      noteHostNames(declaration);
      if (const QByteArray words = refusalOf(declaration, owner); !words.isEmpty())
        text.put(span, words);
    };
    for (const Declaration& declaration : source.outline.declarations) {
      if (reach_.isFragment(index)) break;
      if (!reach_.keeps(declaration)) {
        setAside(declaration, nullptr);
        if (index == 0 && !callsHost_) doubtLambdaIn(declaration, source.file);
      } else if (!everythingIsDevice_) {
        text.makeConstexpr(declaration);
        if (experiment_.variants.isEmpty()) doubtMacroIn(declaration, source.file);
        for (const Declaration& member : declaration.hostMembers) {
          setAside(member, &declaration);
          doubtMember(member, declaration, source.file);
        }
      }
    }
    rewriteHashLines(source, spans, text);
    text.partLinkageFromWords(source.code);
    if (index == 0 && anyHost && !callsHost_) code_.setAside = spans;
    code_.blanked[index] = spans;
    return text.text();
  }

  void doubtLambdaIn(const Declaration& function, const SourceFile& file) {
    const auto mark = std::ranges::find(function.body, "__device__", &Token::text);
    if (!function.isHost() || mark == function.body.end()) return;
    code_.doubts.append(file.diagnostic(spanOf({&*mark, 1}),
                                        "this lambda is set aside with the host function around it",
                                        Diagnostic::Severity::Note));
    code_.doubts.last().hint = "To run it, make it a struct with a __device__ operator().";
  }

  /// Kernels are found by the word __global__, and in the code of those that are instantiated.
  void doubtMacroIn(const Declaration& declaration, const SourceFile& file) {
    for (const Token& word :
         declaration.tokens.first(findOutsideBrackets(declaration.tokens, "{"))) {
      const MacroTable::Definition* macro = set_.macros().find(word.text);
      if (macro == nullptr || !mentions(macro->body, {"__global__"}) ||
          (declaration.templateParameters.empty() && !mentions(macro->body, {"template"})))
        continue;
      code_.doubts.append(file.diagnostic(
          spanOf({&word, 1}), "a template kernel in a macro is listed only once it is instantiated",
          Diagnostic::Severity::Note));
      return;
    }
  }

  /// These members take effect without being named.
  void doubtMember(const Declaration& member, const Declaration& owner, const SourceFile& file) {
    const Tokens head = member.tokens.first(findOutsideBrackets(member.tokens, "("));
    if (head.size() < 2 || owner.names.empty()) return;
    const bool data =
        !member.parameters && mentions(head, {"std", "thrust"}) && !mentions(head, {"static"});
    const bool assigns = head.back().text == "=" && head[head.size() - 2].text == "operator";
    const bool destroys = mentions(head, {"~"}) && !mentions(head, {"operator"});
    if ((!data && !assigns && !destroys) || !isUsed(owner, destroys)) return;
    code_.doubts.append(
        file.diagnostic(spanOf(head.first(1)),
                        data ? "this member is set aside, so its class is smaller than under nvcc"
                             : "this host method is set aside, so device code would do without it",
                        Diagnostic::Severity::Note));
  }

  /// Whether other device code names the class, or with `asLocal` declares a variable of it.
  bool isUsed(const Declaration& type, bool asLocal) const {
    const auto usesIt = [&](Tokens tokens) {
      for (size_t at = 0; at + 1 < tokens.size(); ++at) {
        if (tokens[at].text != type.names[0]) continue;
        const size_t next = tokens[at + 1].text == "<" ? matchingAngle(tokens, at + 1) + 1 : at + 1;
        if (!asLocal || (next < tokens.size() && tokens[next].isIdentifier())) return true;
      }
      return false;
    };
    return std::ranges::any_of(set_.sources(), [&](const Source& source) {
      return std::ranges::any_of(source.outline.declarations, [&](const Declaration& other) {
        return &other != &type && other.parameters && reach_.keeps(other) &&
               usesIt(asLocal ? other.body : other.tokens);
      });
    });
  }

  void noteHostNames(const Declaration& declaration) {
    auto& names = declaration.parameters ? code_.hostFunctions : code_.hostVariables;
    for (const std::string_view name : declaration.names) names.insert(QString(bytesOf(name)));
  }

  /// Without a host function, a call of it might quietly do something else: take an overload, or
  /// construct nothing. A deleted function in its place keeps that call an error.
  QByteArray refusalOf(const Declaration& function, const Declaration* owner) {
    if (!function.parameters || function.tokens[0].text == "template") return {};
    if (owner != nullptr && function.tokens[0].text == "virtual")
      return "_KV(" + QByteArray::number(++virtuals_) + ')';
    const Tokens parameters = *function.parameters;
    const Tokens head(function.tokens.data(), parameters.data());
    if (function.names.empty() || mentions(head, {":", "~"})) return {};
    const std::string_view name = function.names.back();
    const QByteArray declarator = bytesOf(name) + '(' + spell(parameters) + ')';
    QByteArray signature = bytesOf(name);
    const QRegularExpression plain(
        R"(^(?:const|unsigned|bool|char|short|int|long|float|double|size_t|[ *&]|)" +
        QRegularExpression::escape(signature) + ")+$");
    for (const ScannedParameter& parameter : scanParameters(parameters)) {
      if (!plain.match(parameter.type).hasMatch() || parameter.hasDefault()) return {};
      signature += ',' + QByteArray(parameter.type).replace(' ', "");
    }
    if (owner != nullptr) {
      if (owner->names.empty() || owner->names[0] != name) return {};
      const bool doesNothing =
          parameters.empty() && function.body.size() == 2 && !mentions(function.tokens, {":"});
      return doesNothing ? "_J(" + bytesOf(name) + ')' : "_K(" + declarator + ')';
    }
    if (!reach_.deviceFunctions().contains(name) || refused_.contains(signature) ||
        !isOverload(name, parameters))
      return {};
    refused_.insert(signature);
    return "_K(void " + declarator + ')';
  }

  /// False if it may be the prototype of a device function, or hide a template of one.
  bool isOverload(std::string_view name, Tokens parameters) const {
    const auto types = [](Tokens list) {
      QByteArrayList all;
      for (ScannedParameter& parameter : scanParameters(list))
        all.append(
            parameter.type.replace("const", "").replace("__restrict__", "").replace(' ', ""));
      return all;
    };
    return std::ranges::all_of(set_.sources(), [&](const Source& source) {
      return std::ranges::none_of(source.outline.declarations, [&](const Declaration& other) {
        return other.kind == Declaration::Kind::Device && other.parameters &&
               !other.names.empty() && other.names.back() == name &&
               (mentions(other.tokens, {"__global__"}) ||
                types(*other.parameters) == types(parameters));
      });
    });
  }

  /// A macro may write a kernel together with the host function that launches it.
  void blankLaunchersIn(Tokens body, Blanker& text) const {
    for (const Declaration& function : splitDeclarations(body, set_.macros()).declarations) {
      if (function.kind != Declaration::Kind::HostFunction || function.body.empty() ||
          function.body.back().text != "}")
        continue;
      for (const Token& token : function.tokens) text.blank(spanOf({&token, 1}));
    }
  }

  void rewriteHashLines(const Source& source, const QList<SourceSpan>& setAside,
                        Blanker& text) const {
    const auto isSetAside = [&](qsizetype offset) {
      const auto next = std::ranges::upper_bound(setAside, offset, {}, &SourceSpan::offset);
      return next != setAside.begin() && (next - 1)->contains(offset);
    };
    for (const std::vector<Token>& line : source.hashLines) {
      if (line.size() < 3) continue;
      const std::optional<QByteArray> tuned = tunedLineFor(line, experiment_, code_.lateTunes);
      const bool hosts = line[1].text == "pragma" &&
                         (isSetAside(line[0].offset) || line[2].isAnyOf({"comment", "warning"}));
      if (tuned || hosts) text.blank(spanOf(line));
      if (tuned) text.put(spanOf(line), *tuned);
      if (line[1].text == "define" && !tuned) {
        if (mentions(line, {"__global__"})) blankLaunchersIn(macroBody(line), text);
        text.replaceStatementExpression(macroBody(line));
      }
      text.renameCompilerMacro(line);
    }
    for (const Include& include : source.includes) {
      const bool unused = isSetAside(include.span.offset);
      if (!unused &&
          (include.kind == Include::Kind::Device || include.kind == Include::Kind::Opaque))
        continue;
      text.blank(include.span);
      if (unused) continue;
      if (include.kind == Include::Kind::Local)
        text.put(include.span, "#include \"" + headerName(include.source) + '"');
      if (include.kind == Include::Kind::Unreadable)
        text.put(include.span, "#error " + quoted(include.name));
    }
  }

  /// False once something is met that could change the meaning of a later header.
  bool collectLeadingIncludes(size_t index, int depth) {
    constexpr int kDeepest = 8;
    if (collected_.contains(index)) return true;
    const Source& source = set_.sources()[index];
    const qsizetype code = source.code.empty() ? source.file.text().size() : source.code[0].offset;
    auto include = source.includes.begin();
    for (const std::vector<Token>& line : source.hashLines) {
      if (line[0].offset > code) return false;
      if (line.size() == 3 && line[2].text == "once") continue;
      if (include == source.includes.end() || include->span.offset != line[0].offset) return false;
      if (include->kind == Include::Kind::Device)
        code_.leadingIncludes += "#include <" + include->name.toUtf8() + ">\n";
      if (include->kind == Include::Kind::Opaque) return false;
      if (include->kind == Include::Kind::Local &&
          (depth == kDeepest || !collectLeadingIncludes(include->source, depth + 1)))
        return false;
      ++include;
    }
    collected_.insert(index);
    return source.code.empty();
  }

  const SourceSet& set_;
  const Experiment& experiment_;
  bool everythingIsDevice_;
  /// Then nvcc compiles and runs host code too, so nothing is to be said of setting it aside.
  bool callsHost_ = !experiment_.calls().isEmpty();
  QByteArrayList roots_;
  Reachability reach_;
  QSet<QByteArray> refused_;
  /// The headers whose leading includes are taken. Many paths may lead to each.
  QSet<size_t> collected_;
  int virtuals_ = 0;
  DeviceCode code_;
};

}  // namespace

DeviceCode extractDeviceCode(const SourceSet& set, const Experiment& experiment,
                             const QByteArrayList& instances) {
  return Extractor(set, experiment, instances).extract();
}

}  // namespace kernelpad
