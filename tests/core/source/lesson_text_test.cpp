#include <QTest>

#include "core/analysis/task_condition.h"
#include "core/storage/course.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

// They stand apart, since moc takes two slashes in a string for a comment.
constexpr const char* kSlashes = "//";
constexpr const char* kSlashedLesson =
    "// # Nine\n// ## Hint\n// Secret.\n// ## More\n// Text.\n//> let n = 1\n";

/// Each has the title "T", the text "Seen" and so many hints, each of which says "Secret".
const QList<std::tuple<const char*, const char*, int>> kHintedLessons = {
    {"licence block", "/* Copyright 2026. */\n/*\n# T\nSeen\n## Hint\nSecret\n*/\nint x;", 1},
    {"licence line",
     "// SPDX-License-Identifier: MIT\n// # T\n// Seen\n// ## Hint\n// Secret\nint x;", 1},
    {"licence heading", "/*\n# MIT License\n*/\n\n// # T\n// Seen\n// ## Hint\n// Secret\nint x;",
     1},
    {"after includes", "#include <cstdio>\n/*\n# T\nSeen\n## Hint\nSecret\n*/\nint x;", 1},
    {"after lines", "//> let n = 1\n/*\n# T\nSeen\n## Hint\nSecret\n*/\nint x;", 1},
    {"own comment", "/*\n# T\nSeen\n*/\nint x;\n/*\n## Hint\nSecret\n*/", 1},
    {"numbered", "/*\n# T\n## Hint 1\nSecret\n## Hint 2: Secret\n## Text\nSeen\n*/ int x;", 2},
    {"no space", "/*\n# T\nSeen\n##hint #1\nSecret\n### HINT B\nSecret */ int x;", 2},
    {"ordinals", "/*\n# T\nSeen\n## First hint\nSecret\n## **Another hint** ##\nSecret*/int x;", 2},
    {"emoji", "/*\n# T\nSeen\n## 💡 Hint (spoiler)\nSecret\n*/int x;", 1},
    {"underlined", "/*\nT\n===\n\nSeen\n\nHint\n----\nSecret\n*/int x;", 1},
    {"subheading", "/*\n# T\nSeen\n## Hint\n### Look\nSecret\n*/int x;", 1},
    {"code in it", "/*\n# T\nSeen\n## Hint\n```\n# Secret\n#define Secret\n```\n*/int x;", 1},
    {"list", "/*\n# T\nSeen\n## Hints\n\n1. Secret\n   Secret\n2. Secret\n3. Secret\n*/int x;", 3},
    {"paragraph", "/*\n# T\n**Hint:** Secret\nSecret\n\nSeen\n*/int x;", 1},
    {"paragraph with a list", "/*\n# T\n- Seen\n\nHint: look\n- Secret\n  - Secret\n*/int x;", 1},
    {"in an item", "/*\n# T\n- One\n  Hint: Secret\n  - Secret\n- Seen\n*/int x;", 1},
    {"nested item", "/*\n# T\n1. One\n   - Hint: Secret\n     Secret\n2. Seen\n*/int x;", 1},
    {"before a task", "/*\n# T\nHint: Secret\n- [ ] Seen\n*/int x;", 1},
    {"ruled", "//=====\n// T\n//=====\n// Seen\n//\n// Hint: Secret\n//=====\nint x;", 1},
    {"folded",
     "/*\n# T\n<details>\n<summary><b>A hint</b></summary>\n\nSecret\n</details>\nSeen\n*/int x;",
     1},
    {"indented", "  /*\n     # T\n     Seen\n     ## Hint\n     Secret\n  */\nint x;", 1},
    {"banner", "/*****\n * # T\n * Seen\n * ## Hint\n * Secret\n *****/\nint x;", 1},
    {"doxygen", "/// # T\n/// Seen\n///\n/// ## Hint\n/// Secret\nint x;", 1},
    {"no hints", "/*\n# T\n## Cache hints\nSeen\n## Hints to the compiler\n*/\nint x;", 0}};

constexpr const char* kTaskLesson = R"(/*
# T
<!-- open: variant b, pane Warps -->
- [ ] Change `n`
  and run.
  <!-- done: changed n
       and ran -->
1. [x] Think. 
- [ ] Look. <!-- done: viewing Counts -->
```
- [ ] No task.
```
*/
//> let n = 4  // 1 to 8
int x = 1 + 2; // gone
)";

}  // namespace

class LessonTextTest : public QObject {
  Q_OBJECT

  static bool holds(const QString& condition, const StudentState& state) {
    return TaskCondition::parse(condition).value().holds(state);
  }

 private slots:
  void readsFilesAsPeopleSaveThem() {
    const test::Folder folder;
    folder.put("10.cu",
               "\xEF\xBB\xBF/**\r\n * # Ten\r\n * Text.\r\n *\r\n * ## Hint\r\n * Secret.\r\n "
               "*/\r\nint x;\r\n");
    folder.put("9.cu", kSlashedLesson);
    folder.put("9.solution.cu", "int y;");
    folder.put("bare.cu", "/* Copyright 2026 */ int z;");
    const QList<Lesson> lessons = readCourse(folder.path()).lessons;
    QCOMPARE(lessons.size(), 3);
    QVERIFY(lessons[0].solution && lessons[0].title() == "Nine" && lessons[2].title() == "bare.cu");
    QCOMPARE(lessons[0].text.explanation, "# Nine\n## More\nText.");
    const LessonText& ten = lessons[1].text;
    QCOMPARE((QStringList{ten.explanation, ten.hints.value(0), ten.code}),
             (QStringList{"# Ten\nText.", "## Hint\n\nSecret.", "int x;\n"}));
    QCOMPARE(lessons[2].text.explanation, "");
  }

  void keepsHintsBack_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<int>("hints");
    for (const auto& [name, text, hints] : kHintedLessons)
      QTest::newRow(name) << QString(text) << hints;
  }
  void keepsHintsBack() {
    QFETCH(QString, text);
    QFETCH(int, hints);
    const LessonText lesson = splitLesson(text);
    QCOMPARE(lesson.title, "T");
    VERIFY_CONTAINS(lesson.explanation, "Seen");
    QVERIFY(!(lesson.explanation + lesson.code + lesson.copy).contains("Secret"));
    QCOMPARE(lesson.hints.size(), hints);
    QCOMPARE(lesson.hints.filter("Secret").size(), hints);
    QCOMPARE(codeDigestOf(lesson.copy), codeDigestOf(text));
    QCOMPARE(codeDigestOf(lesson.code), codeDigestOf(text));
  }

  void keepsTheTasksAroundHints() {
    const LessonText lesson = splitLesson(
        "/*\n# T\n- [ ] One\n  Hint: a\n  <!-- done: ran -->\n- [ ] Two\n  Hint: b\n- [ ] "
        "Three\n*/");
    QStringList tasks;
    for (const LessonTask& task : lesson.tasks) tasks << task.text + '|' + task.condition;
    QCOMPARE(tasks, (QStringList{"One|ran", "Two|", "Three|"}));
    QCOMPARE(lesson.hints, (QStringList{"## Hint 1\n\na", "## Hint 2\n\nb"}));
  }

  void namesHiddenTasksAndMissingFigures() {
    const test::Folder folder;
    folder.put("own.svg", "");
    folder.put("a.cu", "/*\n# A\n![](own.svg) `![](code.svg)`\n## Hint\n![](lost.svg)\n*/");
    folder.put("b.cu", "/*\n# B\n## Hint\nLook.\n- [ ] Do.\n*/");
    QCOMPARE(readCourse(folder.path()).troubles,
             (QStringList{
                 "a.cu has the figure lost.svg, which is not in the course's folder.",
                 "b.cu has a task, or its done: comment, within a hint. Put it before the hint."}));
  }

  void takesNoCodeAwayWithAHint() {
    QCOMPARE(test::checkOnJoinedTexts({"/*", "*/", "\n", kSlashes, "## Hint\n", "# A", "int x;",
                                       "*", "/", "\\\n", "- [ ] a", "<!-- done: ran -->", "```\n"},
                                      [](const QByteArray& text) {
                                        return codeDigestOf(splitLesson(text).copy) ==
                                               codeDigestOf(text);
                                      }),
             QString());
    QVERIFY(codeDigestOf(kSlashes + QString("> let n = 1")) !=
            codeDigestOf(kSlashes + QString("> let n = 2")));
  }

  void findsTasksAndWhatToOpen() {
    const LessonText lesson = splitLesson(kTaskLesson);
    QCOMPARE(lesson.variant + ' ' + lesson.pane, "b Warps");
    QStringList tasks;
    for (const LessonTask& task : lesson.tasks)
      tasks << lesson.explanation.mid(task.offset, 3) + task.text + '|' + task.condition;
    QCOMPARE(tasks, (QStringList{"[ ]Change `n` and run.|changed n and ran", "[x]Think.|",
                                 "[ ]Look.|viewing Counts"}));
    QVERIFY(!lesson.explanation.contains("<!--") && !lesson.copy.contains("changed n"));
    VERIFY_CONTAINS(lesson.copy.section('\n', lesson.codeLine - 1, lesson.codeLine - 1), "let n");
  }

  void judgesConditions() {
    StudentState state{.original = kTaskLesson, .text = kTaskLesson, .panes = {"Counts"}};
    QVERIFY(holds(R"(code has "x=1 +2" and code has "let n = 4" and viewing Counts)", state));
    for (const char* unmet : {R"(code has "gone")", R"(code has "in")", "changed n", "ran",
                              "not a is wrong", "compile error", R"(at "x")"})
      QVERIFY2(!holds(unmet, state), unmet);
    RunResult run;
    run.variant("a").add({.kind = Fault::Kind::Race});
    run.variant("b").verdict = Verdict::Correct;
    run.variant("b").output = "one and two";
    run.variant("b").profile.emplace().total[Counter::BankConflicts] = 3;
    state.run = &run;
    state.text.replace("n = 4", "n = 5");
    state.stepLine = 15;
    QVERIFY(
        holds(R"(changed n and any has race and not b has race and b is correct and at "x =")"
              R"( and printed "one and two" and b.bank_conflicts >= 3 and b.bank_conflicts != 4)",
              state));
    for (const char* unmet : {"all is correct", "c is correct", "b.bank_conflicts < 3",
                              "a.bank_conflicts == 0", "b.bank_conflicts > a.bank_conflicts"})
      QVERIFY2(!holds(unmet, state), unmet);
    VERIFY_CONTAINS(TaskCondition::parse("a is good").error().message, "good is no verdict");
    VERIFY_CONTAINS(TaskCondition::parse("a.speed > 1").error().message, "speed is not");
    QCOMPARE(test::checkOnJoinedTexts({"not ", " and ", "b", " is ", "wrong", "\"", "code has ",
                                       "ran", ".barriers", "<=", "1"},
                                      [&](const QByteArray& text) {
                                        const auto once = TaskCondition::parse(text);
                                        const auto twice = TaskCondition::parse(text + " and ran");
                                        return !once || !twice || text.count('"') % 2 == 1 ||
                                               once->holds(state) == twice->holds(state);
                                      }),
             QString());
  }

  void listsSubfoldersAsSections() {
    const test::Folder folder;
    for (const char* name : {"course/intro.cu", "course/week 10/a.cu", "course/week 9/1_10.cu",
                             "course/week 9/1_9.cu", "course/02_shared_memory/deep/a.cu"})
      folder.put(name, "/*\n- [ ] Do.\n<!-- done: ran -->\n*/");
    folder.put("course/times/x.json", "{}");
    folder.put("course/zed.cu",
               "/*\n- [ ] Do.\n<!-- done: it works -->\n- [ ] Do. Hint: so.\n<!-- done: changed m "
               "-->\n*/");
    QVERIFY(QFile::link(folder.filePath("course"), folder.filePath("course/again")));
    const Course course = readCourse(folder.filePath("course"));
    QStringList listed;
    for (const Lesson& lesson : course.lessons) listed << lesson.section + '|' + lesson.fileName();
    QCOMPARE(listed, (QStringList{"|intro.cu", "|zed.cu", "2. Shared memory: Deep|a.cu",
                                  "Week 9|1_9.cu", "Week 9|1_10.cu", "Week 10|a.cu"}));
    QCOMPARE(course.troubles.size(), 3);
    QCOMPARE(course.troubles[0],
             "Task 1 of zed.cu cannot tick itself. “it works” is no condition.");
    VERIFY_CONTAINS(course.troubles[1], "no let, tune or variant named m");
    VERIFY_CONTAINS(course.troubles[2], "hint in the middle of a line");
  }

  void readsFiguresOnlyWithinTheCourse() {
    const test::Folder folder;
    folder.put("course/my figure.svg", "own");
    folder.put("course/week/1.cu", "");
    const QString outside = folder.put("course2/other.svg", "other");
    QVERIFY(QFile::link(outside, folder.filePath("course/link.svg")));
    const auto read = [&](const QString& name) {
      return readFigure(name, folder.filePath("course/week"), folder.filePath("course"));
    };
    QCOMPARE(read("../my%20figure.svg").value(), "own");
    for (const QString& name : QStringList{outside, "../../course2/other.svg", "../link.svg", "x"})
      VERIFY_CONTAINS(read(name).error().message, "has no figure");
  }
};

KERNELPAD_SUITE(LessonTextTest)

}  // namespace kernelpad

#include "lesson_text_test.moc"
