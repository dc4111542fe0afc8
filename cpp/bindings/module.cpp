#include "bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace randcore::bindings;
  register_simd(module.def_submodule("simd"));
  register_jobs(module.def_submodule("jobs"));
  register_random(module.def_submodule("random"));
  register_numpy_random(module.def_submodule("numpy_random"));
  register_r_random(module.def_submodule("r_random"));
  register_sequences(module.def_submodule("sequences"));
  register_segmentation(module.def_submodule("segmentation"));
  register_hmm(module.def_submodule("hmm"));
  register_motifs(module.def_submodule("motifs"));
  register_model(module.def_submodule("model"));
  register_sampling(module.def_submodule("sampling"));
  register_likelihood(module.def_submodule("likelihood"));
  register_optimize(module.def_submodule("optimize"));
  register_resampling(module.def_submodule("resampling"));
  register_simulate(module.def_submodule("simulate"));
}
