// One figure of a comparison, in words.
#pragma once

#include <string>

#include "client/compare/change.h"
#include "client/render/grid.h"

namespace clbench::render {

// "crashed in the candidate: the worker died".
std::string obstacle_words(const compare::Obstacle& obstacle);

// "cannot_tell" and "cannot tell".
std::string verdict_key(v1::Verdict verdict);
std::string verdict_words(v1::Verdict verdict);

// Its title and size if it has one and that is asked for, else its metric and labels.
std::string change_name(const v1::Change& change, bool by_title);

// The unit, then both figures in it.
Fields figure_fields(const v1::Change& change);

// "×0.52" and "worse (0.50..0.54)", or "+0.40" and "cannot tell".
Fields outcome_fields(const v1::Change& change);

}  // namespace clbench::render
