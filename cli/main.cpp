#include <iostream>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  return collsim::run_program({argv + 1, argv + argc}, std::cout, std::cerr);
}
