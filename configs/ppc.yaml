# Chapter 5's five methods over its four learners, offline, on the built-in sets.
name: ppc
datasets: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare: {max_rows: 450}
splits: {repeats: 10}
learners:
  j48: {kind: c45}
  knn: {kind: knn}
  rf: {kind: forest}
  svm: {kind: svm, search: svm121, repeats: 5}
reductions: [multi, vpc, ht, wlw, ppc]
selection: [independent]
ties: random
metrics: [accuracy, rectified_brier]
