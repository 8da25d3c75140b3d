#include <gmock/gmock.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

TEST(Example, ListsEachWithItsFirstSentence) {
  EXPECT_THAT(call_program({"example"}).out,
              testing::HasSubstr("\nslow-host            One slow host in 1,024 GPUs\n"));
}

TEST(Example, EachIsWrittenWithAllThatItNeeds) {
  int written = 0;
  for (const auto& file : std::filesystem::directory_iterator{"configs/examples"}) {
    if (file.path().extension() != ".yaml") continue;
    const ScratchFolder folder;
    const auto copy = folder.path("mine.yaml");
    ASSERT_EQ(call_program({"example", file.path().stem(), "-o", copy}).status, 0);
    ParseContext context;
    const auto read = [&] {
      const Document document = Document::load(copy);
      const auto cluster = std::make_shared<const Cluster>(read_cluster(document, context));
      has_fleet(document) ? void(read_fleet(document, cluster, context))
                          : void(read_scenario(document, cluster, context));
    };
    EXPECT_EQ(complaint_of(read), "(accepted)");
    ++written;
  }
  EXPECT_GT(written, 0);
}

TEST(Example, LeavesAnEditedFileAlone) {
  const ScratchFolder folder;
  const auto outcome =
      call_program({"example", "superpod", "-o", folder.write("pod.yaml", "mine")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(folder.read("pod.yaml"), "mine");
}

TEST(Example, IsNotWrittenUnderTheNameOfAFileThatItNeeds) {
  const ScratchFolder folder;
  const auto outcome = call_program({"example", "slow-nic", "-o", folder.path("superpod.yaml")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("another file called 'superpod.yaml'"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("superpod.yaml")));
}

TEST(Example, SuggestsTheNearestName) {
  EXPECT_THAT(call_program({"example", "superpot"}).err, testing::HasSubstr("mean 'superpod'"));
}

}  // namespace
}  // namespace collsim
