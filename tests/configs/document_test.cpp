#include "configs/document/input_files.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The tree in one canonical line.
std::string flattened(const YamlNode& node) {
  std::string text = node.text;
  for (const auto& item : node.items) text += "[" + flattened(*item) + "]";
  for (const auto& entry : node.entries) text += entry.key + "(" + flattened(*entry.value) + ")";
  return text;
}

std::string flattened(const std::string& yaml, const std::vector<std::string>& sets = {}) {
  return flattened(*document_of(yaml, sets).root());
}

std::string parse_error(const std::string& yaml, const std::vector<std::string>& sets = {}) {
  return complaint_of([&] { document_of(yaml, sets); });
}

std::string as_utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Document, ReadsAFileHoweverItWasSaved) {
  const ScratchFolder folder;
  const std::vector<std::string> forms{
      "a:\n  - b: 1 µs\n    c: 2\n",
      "\uFEFFa:\r\n  - b: 1 µs\r\n    c: 2\r\n",
      "a:\r  - b: 1\u00A0µs\r    c: 2",
      "a:\n\t- b:\t1 µs\t# it's [odd\n\t\tc: 2\n",
      "---\n# title\n\na:\n- b: '1 µs'\n  c: !!int 2\n...\n---\n",
      "{\n\t\"a\":[{\"b\":\"1 \\u00b5s\",\n \"c\":2}]\n}",
      as_utf16(u"\uFEFFa:\r\n  - b: 1 µs\r\n    c: 2\r\n", false),
      as_utf16(u"\uFEFFa: [{b: 1 µs, c: 2}]", true),
      as_utf16(u"a: [{b: 1 µs, c: 2}]", false),
  };
  for (const auto& form : forms) {
    EXPECT_EQ(flattened(*Document::load(folder.write("s.yaml", form)).root()), "a([b(1 µs)c(2)])")
        << form;
  }
}

TEST(Document, QuotesAndBracketsWithinTextAreText) {
  EXPECT_EQ(flattened("a: rack 3, 'east\nb: see [1 # note\nc: &x ['d']"),
            "a(rack 3, 'east)b(see [1)c([d])");
  EXPECT_EQ(flattened("a: |-\n  'tis [odd\nb: 2"), "a('tis [odd)b(2)");
  EXPECT_THAT(parse_error("l:\n- a: >\n    {text\n  b: [1\n"), HasSubstr("s.yaml:4:6"));
}

TEST(Document, MergesPreferOwnKeysThenTheFirstSource) {
  EXPECT_EQ(flattened("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], X: 3}"),
            "a(x(1)y(1))b(y(2)z(2))c(X(3)y(1)z(2))");
}

TEST(Document, RefusesBrokenYamlAtItsPlace) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a: 1\nb: 2\nA: 3\n", "s.yaml:3:1", "twice"},
      {"a: \"one\nb: 2\n", "s.yaml:1:4", "quote"},
      {"a: &x 'one\nb: 2\n", "s.yaml:1:7", "quote"},
      {"a: [1, 2\nb: 2\n", "s.yaml:1:4", "never closed"},
      {"a: {b: [1, 2}\n", "s.yaml:1:13", "never closed"},
      {"a: [g[0-7]]\n", "s.yaml:1:6", "needs quotes"},
      {"a: &a [*a]\n", "s.yaml:1:8", "itself"},
      {"a: *nowhere\n", "s.yaml:1:4", "anchor"},
      {"a: 1\n---\nb: 2\n", "s.yaml:3:1", "second document"},
      {", a\n", "s.yaml:1:1", "comma"},
      {"a:\n  b: 1\nc:\n\td: 2\n", "s.yaml:4:1", "tabs"},
      {"a: {<<: 3}\n", "s.yaml:1:5", "mappings only"},
      {"[a]: 1\n", "s.yaml:1:1", "must be a name"},
      {"# nothing\n", "s.yaml:1:1", "empty"},
      {"just words\n", "s.yaml:1:1", "not a mapping"},
      {"a: " + std::string(100'000, '['), "s.yaml:1:68", "deeper"},
  };
  for (const auto& [yaml, place, cause] : cases) {
    EXPECT_THAT(parse_error(yaml), AllOf(HasSubstr(place), HasSubstr(cause), HasSubstr("hint:")));
  }
}

TEST(Document, RefusesWhatAliasesBlowUp) {
  std::string wide = "k0: &k0 x\n";
  std::string deep = wide;
  for (int level = 1; level < 100; ++level) {
    const auto head = "k" + std::to_string(level) + ": &k" + std::to_string(level) + " [";
    const auto below = "*k" + std::to_string(level - 1);
    wide.append(head).append(below).append(", ").append(below).append("]\n");
    deep.append(head).append(below).append("]\n");
  }
  EXPECT_THAT(parse_error(wide), HasSubstr("more values than the limit"));
  EXPECT_THAT(parse_error(deep), HasSubstr("deeper"));
}

TEST(Document, RefusesWhatIsNoText) {
  const ScratchFolder folder;
  const auto load_error = [](const std::string& path) {
    return complaint_of([&] { Document::load(path); });
  };
  EXPECT_THAT(load_error(folder.path("absent.yaml")), HasSubstr("No such file"));
  EXPECT_THAT(load_error(folder.path("")), HasSubstr("directory"));
  const auto binary = folder.write("binary", std::string{"ELF\0\1", 5});
  EXPECT_THAT(load_error(binary), HasSubstr("not a text file"));
  std::filesystem::resize_file(binary, 33 << 20);
  EXPECT_THAT(load_error(binary), HasSubstr("32 MiB"));
}

TEST(Document, IncludesAreRelativeToTheFileThatNamesThem) {
  const ScratchFolder folder;
  folder.write("sub/pod.yaml", "cluster: base.yaml\nseed: 9\n");
  folder.write("sub/base.yaml", "\ncluster: {nodes: 4}\n");
  const auto document = Document::load(folder.write("s.yaml", "cluster: sub/pod.yaml\n"));
  EXPECT_EQ(flattened(*document.root()), "cluster(nodes(4))");
  for (const char* input : {"s.yaml", "sub/pod.yaml", "sub/base.yaml"})
    EXPECT_THROW(document.files().add_output({"-o", scalar_tree(folder.path(input), {}), {}}),
                 BadInput);
  EXPECT_EQ(to_text(document.locate("cluster.nodes")), folder.path("sub/base.yaml:2:18"));
  EXPECT_EQ(flattened(*document.with(Override::parse("cluster.nodes=8")).root()),
            "cluster(nodes(8))");
  EXPECT_EQ(flattened("a: 1", {"cluster=" + folder.path("sub/pod.yaml")}), "a(1)cluster(nodes(4))");
}

TEST(Document, RefusesIncludesThatLeadNowhere) {
  const ScratchFolder folder;
  const auto file = folder.write("a.yaml", "cluster: b.yaml\n");
  const auto error = [&] { return complaint_of([&] { Document::load(file); }); };
  EXPECT_THAT(error(), AllOf(HasSubstr("a.yaml:1:10"), HasSubstr("cannot read")));
  folder.write("b.yaml", "nodes: 4\n");
  EXPECT_THAT(error(), HasSubstr("has no 'cluster:'"));
  folder.write("b.yaml", "cluster: ./a.yaml\n");
  EXPECT_THAT(error(), HasSubstr("includes itself"));
}

TEST(Override, ReachesAnyKey) {
  EXPECT_EQ(flattened("a: {b_c: 1}", {"A.B-C=2"}), "a(B-C(2))");
  EXPECT_EQ(flattened("a: [{b: 1}]", {"a.0.b=2", "a.1.b=3"}), "a([b(2)][b(3)])");
  EXPECT_EQ(flattened("a: 1", {"b.0.c=[1, 2]"}), "a(1)b([c([1][2])])");
  EXPECT_EQ(flattened("a: [1, 2]\nb: 1", {"a.0=null", "b=null"}), "a([2])");
  EXPECT_EQ(flattened("node: dgx-h100", {"node.gpus=4"}), "node(preset(dgx-h100)gpus(4))");
}

TEST(Override, LeavesAliasesAndTheOriginalAlone) {
  const auto original = document_of("a: &x {n: 1}\nb: *x");
  EXPECT_EQ(flattened(*original.with(Override::parse("b.n=2")).root()), "a(n(1))b(n(2))");
  EXPECT_EQ(flattened(*original.root()), "a(n(1))b(n(1))");
}

TEST(Override, IsItsOwnPlaceInErrors) {
  for (const std::string change :
       {"a", "a=", "a..b=1", "a.b=1", "l.5=1", "l.x=1", "z=null", "a=["}) {
    EXPECT_THAT(parse_error("a: 1\nl: [1]", {change}), HasSubstr("--set " + change + ": error"));
  }
}

TEST(Document, LocatesAKeyOrItsNearestParent) {
  const auto document = document_of("seed: 1\nfaults:\n  - {rank: 3}\n", {"trials=2"});
  EXPECT_EQ(to_text(document.locate("faults.0.rank")), "s.yaml:3:12");
  EXPECT_EQ(to_text(document.locate("faults.0.delay")), "s.yaml:3:5");
  EXPECT_EQ(to_text(document.locate("faults.7")), "s.yaml:2:1");
  EXPECT_EQ(to_text(document.locate("trials")), "--set trials=2");
  EXPECT_STREQ(document.located({"seed", "bad", "fix it"}).what(),
               "s.yaml:1:7: error: bad\n  hint: fix it\n");
}

TEST(Document, AQuotedValueMayGoOverSeveralLines) {
  EXPECT_EQ(descendant(document_of("a: \"one\n  two\"\nb: 2\n").root(), "a")->text, "one two");
}

TEST(Document, NulsNeverJoinOrShortenAValue) {
  using namespace std::string_literals;
  const ScratchFolder folder;
  EXPECT_EQ(InputFiles{}.text(folder.write("a", "\0ab\0\n\0\0c: 1\0\0 MB\n"s), {}),
            "ab\nc: 1\uFFFD MB\n");
}

}  // namespace

}  // namespace collsim
