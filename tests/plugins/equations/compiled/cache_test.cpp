#include "compiled/cache.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "tests/support/support.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;
using equations::KernelCache;

class KernelCacheTest : public testing::Test {
 protected:
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(folder_), fs::directory_iterator()};
  }
  static void age(const fs::path& file, std::chrono::minutes by) {
    fs::last_write_time(file, fs::last_write_time(file) - by);
  }

  const TempFolder home_;
  const fs::path folder_ = home_ / "cache/kernels";
  const KernelCache cache_{folder_};
};

TEST_F(KernelCacheTest, GivesBackWhatWasStoredForThatRecipeAlone) {
  const std::string bytes("a\n\0b", 4);
  EXPECT_EQ(cache_.find("one\nrecipe"), std::nullopt);
  EXPECT_FALSE(fs::exists(folder_));
  cache_.store("one\nrecipe", bytes);
  EXPECT_EQ(cache_.find("one\nrecipe"), bytes);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);

  // As if two recipes had the same name.
  const fs::path first = entries().at(0);
  const std::string entry = file_contents(first);
  fs::remove(first);
  cache_.store("one\n", "other");
  std::ofstream(entries().at(0), std::ios::binary) << entry;
  EXPECT_EQ(cache_.find("one\n"), std::nullopt);
}

TEST_F(KernelCacheTest, PassesOverAnEntryWithAnyDamage) {
  cache_.store("recipe", "kernels");
  const fs::path file = entries().at(0);
  const std::string whole = file_contents(file);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string flipped = whole;
    flipped[place] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, place), whole + "more"}) {
      std::ofstream(file, std::ios::binary) << damaged;
      EXPECT_EQ(cache_.find("recipe"), std::nullopt) << damaged;
    }
  }
  cache_.store("recipe", "kernels");
  EXPECT_EQ(cache_.find("recipe"), "kernels");
}

TEST_F(KernelCacheTest, DropsWhatWasUsedLongestAgo) {
  const KernelCache small(folder_, 3500);
  for (const char* recipe : {"a", "b", "c"}) {
    small.store(recipe, std::string(1000, 'x'));
    for (const fs::path& file : entries()) age(file, std::chrono::minutes(1));
  }
  EXPECT_TRUE(small.find("a"));
  small.store("d", std::string(1000, 'x'));
  EXPECT_FALSE(small.find("b"));
  EXPECT_TRUE(small.find("a") && small.find("c") && small.find("d"));
}

TEST_F(KernelCacheTest, ClearsAwayOnlyWhatAKillLeftLongAgo) {
  const equations::WorkFolder abandoned = cache_.make_work_folder();
  const equations::WorkFolder in_use = cache_.make_work_folder();
  abandoned.write("rule.cpp", "left");
  const fs::path notes = home_.write("cache/kernels/notes.txt", "the user's");
  for (const fs::path& file : {abandoned.path(), notes}) age(file, std::chrono::minutes(90));
  cache_.store("recipe", "kernels");
  EXPECT_FALSE(fs::exists(abandoned.path()));
  EXPECT_TRUE(fs::exists(in_use.path()));
  EXPECT_TRUE(fs::exists(notes));
}

TEST_F(KernelCacheTest, TrustsNothingThatOthersCanWrite) {
  cache_.store("recipe", "kernels");
  for (const fs::path& opened : {entries().at(0), folder_}) {
    fs::permissions(opened, fs::perms::group_write, fs::perm_options::add);
    EXPECT_EQ(cache_.find("recipe"), std::nullopt);
    if (opened == folder_) cache_.store("another", "kernels");
    fs::permissions(opened, fs::perms::group_write, fs::perm_options::remove);
  }
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(KernelCacheTest, DoesWithoutAFolder) {
  for (const fs::path& folder : {home_.write("file", "") / "kernels", fs::path()}) {
    const KernelCache none(folder);
    const equations::Descriptor claim = none.claim("recipe", {});
    none.store("recipe", "kernels");
    EXPECT_EQ(none.find("recipe"), std::nullopt);
    EXPECT_TRUE(fs::is_directory(none.make_work_folder().path()));
  }
}

TEST_F(KernelCacheTest, ShowsNoHalfOfAnEntryWhileManyWriteAndTrim) {
  const KernelCache small(folder_, 50'000);
  std::atomic<int> hits = 0;
  std::vector<std::jthread> users;
  users.reserve(4);
  for (int user = 0; user < 4; ++user) {
    users.emplace_back([&, user] {
      for (int round = 0; round < 100; ++round) {
        const std::string recipe(1, static_cast<char>('a' + (round + user) % 4));
        small.store(recipe, std::string(20'000, recipe[0]));
        const std::optional<std::string> found = small.find(recipe);
        hits += found ? 1 : 0;
        EXPECT_TRUE(!found || found == std::string(20'000, recipe[0]));
      }
    });
  }
  users.clear();
  EXPECT_GT(hits, 0);
  EXPECT_LE(entries().size(), 2);
}

}  // namespace
}  // namespace tessera::test
