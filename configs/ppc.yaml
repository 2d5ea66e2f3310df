# Chapter 5's five methods over its four learners, offline, on the built-in sets.
# These are all of them but synthetic-noiseless, which is synthetic-noisy with less noise.
name: ppc
datasets: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led, builtin:cylinder-bell-funnel,
  builtin:nested-spheres, builtin:friedman, builtin:xor, builtin:hypercube,
  builtin:synthetic-linear, builtin:synthetic-sinusoidal, builtin:synthetic-noisy]
prepare: {max_rows: 300}
splits: {repeats: 5}
search_ties: first
learners:
  j48: {kind: c45}
  knn: {kind: knn}
  rf: {kind: forest}
  svm: {kind: svm, params: {standardize: true}, search: svm121}
reductions: [multi, vpc, ht, wlw, ppc]
selection: [independent]
ties: random
metrics: [accuracy, rectified_brier]
