// Starts an agent for each simulated device, and runs the client against them all.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <system_error>

#include "tests/simulated/lab.h"

namespace {

using clbench::test::Arguments;

constexpr int kSignalled = 128;

// The client shares this program's terminal, so that it shows progress and fits its table.
int run_attached(Arguments command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t client = 0;
  if (const int error = posix_spawn(&client, words[0], nullptr, nullptr, words.data(), environ)) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  }
  // Ctrl-C reaches the client too. This program stays to stop the agents.
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(client, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
}

}  // namespace

int main(int count, char** arguments) try {
  const clbench::test::SimulatedLab lab;
  // Simulated figures stay out of the user's history, and the user's own hosts out of this lab.
  const clbench::test::Client client;
  client.home().write("config/clbench/client.toml", "");
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_STATE_HOME"}) {
    setenv(name, client.environment().at(name).c_str(), 1);
  }
  Arguments command = {clbench::test::program("clbench-client"), "--host", lab.addresses()};
  command.insert(command.end(), arguments + 1, arguments + count);
  if (count == 1) command.emplace_back("run");
  return run_attached(command);
} catch (const std::exception& error) {
  std::cerr << "clbench-simulated-lab: " << error.what() << '\n';
  return 1;
}
