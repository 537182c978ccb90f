// Some freedom cancels out: a singular vector's sign is free, and the pseudo-inverse that is built from it is not.
#pragma once

#include <functional>

#include "harness/diff/behavior.h"

namespace assay {

// Takes the marks off the elements that the first `count` values of RunOptions::choice all agree on. Returns those
// runs, or none if there is no such element.
std::vector<Behavior> closeWhatChoicesAgreeOn(Behavior& usual, const std::function<Behavior(uint64_t)>& runChoice,
                                              size_t count);

}  // namespace assay
