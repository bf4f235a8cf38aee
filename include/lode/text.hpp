// Words, sparse features of documents, and search.
#pragma once

#include <lode/text/features.hpp>
#include <lode/text/inverted_index.hpp>
#include <lode/text/stop_words.hpp>
#include <lode/text/tokens.hpp>
