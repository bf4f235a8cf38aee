// File formats.
#pragma once

#include <lode/io/bif.hpp>
#include <lode/io/comparisons.hpp>
#include <lode/io/dimacs.hpp>
#include <lode/io/edge_list.hpp>
#include <lode/io/gml.hpp>
#include <lode/io/graph_file.hpp>
#include <lode/io/graph_formats.hpp>
#include <lode/io/graphviz.hpp>
#include <lode/io/idx.hpp>
#include <lode/io/ldac.hpp>
#include <lode/io/libsvm.hpp>
#include <lode/io/lines.hpp>
#include <lode/io/mash_json.hpp>
#include <lode/io/matrix_market.hpp>
#include <lode/io/metis.hpp>
#include <lode/io/newick.hpp>
#include <lode/io/npy.hpp>
#include <lode/io/npy_tensor.hpp>
#include <lode/io/pgm.hpp>
#include <lode/io/sequences.hpp>
#include <lode/io/sparse_matrix_market.hpp>
#include <lode/io/table.hpp>
#include <lode/io/table_reader.hpp>
#include <lode/io/uai.hpp>
