# Section 4.3.2 of Reid (2010): subproblems with linear and with sinusoidal boundaries.
name: chapter4-synthetic
datasets: [builtin:synthetic-linear, builtin:synthetic-sinusoidal]
prepare: {columns: plain, max_rows: 450}    # each repeat draws afresh from a large pool
splits: {repeats: 10, copies: apart}
search_ties: first
learners:
  svm: {kind: svm, params: {standardize: true}, search: svm121}
reductions: [ova, ova-hamming, all-pairs]
selection: [shared, independent]
ties: random
metrics: [accuracy]
