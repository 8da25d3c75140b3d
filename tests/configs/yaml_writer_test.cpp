#include "configs/document/yaml_node.hpp"

#include "tests/configs/support.hpp"
#include "tests/dice.hpp"

namespace collsim {
namespace {

bool same_tree(const YamlTree& a, const YamlTree& b) {
  return a->kind == b->kind && a->text == b->text &&
         std::ranges::equal(a->items, b->items, same_tree) &&
         std::ranges::equal(a->entries, b->entries, [](const auto& one, const auto& other) {
           return one.key == other.key && same_tree(one.value, other.value);
         });
}

std::string awkward_text(Dice& dice) {
  static const std::vector<std::string> pieces{
      "a",  "400 Gb/s", "null", "~",  " ",  "-", "- ",  ": ",     ":",      " #",    ",",
      "[",  "]",        "{",    "}",  "\"", "'", "\\",  "\n",     "\t",     "\r",    "&x",
      "*x", "!",        "|",    "? ", "%",  "µ", "---", "\u00A0", "\uFEFF", "g[0-7]"};
  std::string text;
  for (int count = dice.between(0, 3); count > 0; --count) text += dice.one_of(pieces);
  return text;
}

YamlTree random_tree(Dice& dice, YamlNode::Kind kind, int depth) {
  if (kind == YamlNode::Kind::scalar) return scalar_tree(awkward_text(dice), {});
  YamlNode node{.kind = kind};
  for (int count = dice.between(0, 4); count > 0; --count) {
    const auto inner = static_cast<YamlNode::Kind>(dice.between(0, depth > 0 ? 3 : 1));
    if (kind == YamlNode::Kind::list) node.items.push_back(random_tree(dice, inner, depth - 1));
    if (kind == YamlNode::Kind::mapping) {
      node.put({awkward_text(dice), {}, random_tree(dice, inner, depth - 1)});
    }
  }
  return as_tree(std::move(node));
}

TEST(YamlWriter, AnyTreeReadsBackTheSame) {
  const ScratchFolder folder;
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const auto tree = random_tree(dice, YamlNode::Kind::mapping, 3);
    const auto text = to_yaml(tree);
    ASSERT_TRUE(same_tree(Document::load(folder.write("s.yaml", text)).root(), tree))
        << "seed " << seed << '\n'
        << text;
  }
}

TEST(YamlWriter, KeepsTheOrderAndWritesAnIncludedClusterIn) {
  const ScratchFolder folder;
  (void)folder.write("pod.yaml", eight_gpus);
  const auto file = folder.write("s.yaml", "seed: 2\ncluster: pod.yaml\ncollective:\n  root: 1\n");
  EXPECT_EQ(to_yaml(Document::load(file).root()),
            "seed: 2\n" + eight_gpus + "collective: {root: 1}\n");
}

}  // namespace
}  // namespace collsim
