# AutoClassifier on sets that played no part in choosing its recipe.
# `make bench-auto` gives the same splits to AutoGluon and CatBoost.
#
# The catalogue's 14 sets from outside the thesis were halved by name: in sorted order they go to
# choosing and testing in turn, the two sets of leaves as one. The built-in sets are those that
# are not from the thesis and have no twin in it.
name: beyond-auto-peers
datasets:
  - thesis:car-evaluation
  - thesis:dermatology
  - thesis:leaves-margin
  - thesis:leaves-texture
  - thesis:micro-mass
  - thesis:semeion
  - thesis:theorem-proving
  - builtin:cylinder-bell-funnel
  - builtin:diabetes
  - builtin:friedman
  - builtin:hypercube
  - builtin:iris
  - builtin:led
  - builtin:nested-spheres
  - builtin:wine
  - builtin:xor
prepare: {max_rows: 1500, columns: plain}    # 1,000 to train on
splits: {repeats: 1, copies: apart}
metrics: [accuracy, rectified_brier, log_loss]
learners:
  auto: {kind: auto}
reductions: [multi]
