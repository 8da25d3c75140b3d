#include <fmt/format.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string on_a_switch(int ranks, const std::string& keys) {
  return fmt::format(
      "cluster: {{nodes: {}, network: {{type: single_switch, bandwidth: 1 GB/s, sharp: "
      "true}}}}\ncollective: {{{}}}\n",
      ranks, keys);
}

std::string npy(const std::string& type, const std::string& shape, const std::string& bytes,
                const char* by_columns = "False") {
  const std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, by_columns, shape);
  return std::string{"\x93NUMPY\1\0", 8} + char(header.size()) + '\0' + header + bytes;
}

std::string safetensors(const std::string& header, const std::string& bytes) {
  return char(header.size()) + std::string(7, '\0') + header + bytes;
}

TEST(Tensors, AreReadAsTheirFilesLayThemOut) {
  const ScratchFolder folder;
  const auto sum_of = [&](const std::string& name) {
    return json_of("run", on_a_switch(2, "op: all_reduce, data: '" + folder.path(name) + "'"),
                   {"--show-data"})["outputs"][0];
  };
  folder.write("rows.npy", npy("|u1", "2, 3", "\1\2\3\4\5\6"));
  folder.write("columns.npy", npy("|u1", "2, 3", "\1\4\2\5\3\6", "True"));
  folder.write("0.npy", npy(">f2", "3,", {"\x3c\0\x40\0\x42\0", 6}));
  folder.write("1.npy", npy("<f2", "3,", {"\0\x44\0\x45\0\x46", 6}));
  folder.write(
      "two.safetensors",
      safetensors(
          R"({"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},"b":{"dtype":"U8","shape":[2,3],"data_offsets":[1,7]}})",
          "\x09\1\2\3\4\5\6"));
  for (const char* name : {"rows.npy", "columns.npy", "{rank}.npy", "two.safetensors#b"})
    EXPECT_EQ(sum_of(name), json({5, 7, 9})) << name;
}

TEST(Tensors, ThatDoNotSuitAreRefusedByName) {
  const ScratchFolder folder;
  const auto complaint = [&](const std::string& bytes, const std::string& keys = "") {
    return call_on("run", on_a_switch(2, "op: all_reduce, " + keys +
                                             "data: " + folder.write("mine.npy", bytes)))
        .err;
  };
  EXPECT_THAT(complaint(npy("|u1", "2, 3", "\1\2\3")),
              HasSubstr("mine.npy: error: this file is cut short"));
  EXPECT_THAT(complaint(npy("|u1", "3, 1", "\1\2\3")),
              HasSubstr("its shape is [3, 1], and the collective has 2 ranks"));
  EXPECT_THAT(complaint(npy("|u1", "2,", "\1\2"), "dtype: bf16, "), HasSubstr("holds uint8"));
  EXPECT_THAT(complaint(npy("|b1", "2,", "\1\1")), HasSubstr("of the type 'b1'"));
}

TEST(Tensors, OutputsCanBeReadBackAsInputs) {
  const ScratchFolder folder;
  json_of("run", on_a_switch(2, "op: all_reduce, dtype: bf16, data: [[1, 2], [0.5, 4]]"),
          {"--outputs", folder.path("out.npy")});
  EXPECT_EQ(json_of("run", on_a_switch(2, "op: all_reduce, data: " + folder.path("out.npy")),
                    {"--show-data"})["outputs"][1],
            json({3, 12}));
}

TEST(Rounding, IsMeasuredAgainstTheInputsAsStored) {
  // bf16 has 8 bits, so 256 + 1 + 1 stays 256 unless the switch adds in fp32.
  const std::string sums = on_a_switch(
      3, "op: all_reduce, algorithm: sharp, dtype: bf16, data: [[256, 0], [1, 0], [1, 0]]");
  const auto check = json_of("run", sums)["check"];
  EXPECT_NEAR(check["relative_l2_error"], 2.0 / 258, 1e-12);
  EXPECT_NEAR(check["bias"], -2.0 / 258, 1e-12);
  EXPECT_EQ(
      json_of("run", sums, {"--set", "collective.accumulator=fp32"})["check"]["relative_l2_error"],
      0);
}

TEST(Rounding, WarnsOfOverflowsAndUnderflows) {
  const auto result = json_of(
      "run",
      on_a_switch(
          2,
          "op: all_reduce, reduction: prod, dtype: fp16, data: [[300, 1e-4, 0], [300, 1e-4, 1]]"));
  EXPECT_EQ(result["check"]["overflows"], 2);
  EXPECT_EQ(result["check"]["underflows"], 2);
  EXPECT_EQ(result["warnings"].size(), 2);
}

TEST(Digest, DependsOnTheOutputsAlone) {
  const auto digest = [](const std::string& keys, const std::string& threads) {
    return json_of("run", on_a_switch(7, "op: all_reduce, dtype: int32, size: 12 MiB, " + keys),
                   {"--check", "full", "--threads", threads})["check"]["digest"];
  };
  EXPECT_EQ(digest("algorithm: ring", "1"), digest("algorithm: tree", "2"));
  EXPECT_NE(digest("algorithm: ring", "1"), digest("algorithm: ring, data: ones", "1"));
}

TEST(FlippedBit, SpoilsTheRanksThatItsValueReaches) {
  const auto corrupted = [](const std::string& keys, const std::string& place) {
    return json_of("run",
                   on_a_switch(4, "size: 1 MiB, data: ones, " + keys) +
                       "faults: [{flip_bit: 31, element: 1, " + place + "}]",
                   {"--check", "sample"})["check"]["corrupted"];
  };
  const auto of = [](int ranks, bool agree) {
    return json{{"ranks", ranks}, {"elements", ranks}, {"ranks_agree", agree}};
  };
  EXPECT_EQ(corrupted("op: all_reduce, algorithm: ring", "rank: 2"), of(4, true));
  EXPECT_EQ(corrupted("op: all_reduce, algorithm: sharp", "switch: leaf0"), of(4, true));
  EXPECT_EQ(
      corrupted("op: all_reduce, algorithm: sharp", "link: [leaf0, node2.gpu0], one_way: true"),
      of(1, false));
  EXPECT_EQ(corrupted("op: broadcast, algorithm: ring", "link: [node1.gpu0, leaf0], one_way: true"),
            of(2, false));
  EXPECT_EQ(corrupted("op: broadcast, algorithm: ring", "rank: 2"), of(0, true));
}

TEST(FlippedBit, ActsOnEachOfSeveralEqualSpines) {
  for (const std::string spine : {"spine0", "spine1"}) {
    EXPECT_GT(
        json_of(
            "run",
            R"(cluster: {nodes: 8, routing: spray, network: {type: fat_tree, switch_ports: 6, bandwidth: 1 GB/s}}
collective: {op: broadcast, size: 1 KiB, algorithm: naive}
faults: [{flip_bit: 31, element: 1, switch: )" +
                spine + "}]")["check"]["corrupted"]["ranks"],
        0)
        << spine;
  }
}

TEST(Rounding, AnIntegerOverflowsWhereItWraps) {
  const auto overflows = [](const std::string& keys) {
    return json_of("run",
                   on_a_switch(2, "op: all_reduce, dtype: int8, " + keys))["check"]["overflows"];
  };
  EXPECT_EQ(overflows("data: [[100, 1], [100, 1]]"), 2);
  EXPECT_EQ(overflows("data: [[0, 1], [1, 0]], reduction: mean"), 0);
}

TEST(Tensors, AreNeverReplacedWhereMessagesAreBundled) {
  const ScratchFolder folder;
  // 0x7b7b is 61,280 in fp16, so every sum overflows.
  const std::string file =
      folder.write("a.npy", npy("<f2", "65, 65", std::string(65UL * 65 * 2, '\x7b')));
  EXPECT_EQ(
      json_of(
          "run",
          "cluster: {nodes: 65, node: {gpu: h100}, network: {type: fat_tree, bandwidth: 1 GB/s}}\n"
          "collective: {op: reduce_scatter, algorithm: pat, data: " +
              file + "}")["check"]["overflows"],
      65);
}

}  // namespace
}  // namespace collsim
